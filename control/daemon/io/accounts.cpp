#include "control/daemon/io/accounts.h"

#include <grp.h>
#include <pwd.h>
#include <sys/socket.h>

#include <vector>

#include "hw/descriptor.h"
#include "hw/text/words.h"

namespace tessera::daemon {
namespace {

std::vector<gid_t> groups_of_peer(int socket) {
  socklen_t size = 0;
  ::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &size);  // fails, and says how much room it needs
  std::vector<gid_t> groups(size / sizeof(gid_t));
  if (!groups.empty())
    checked(::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size), "SO_PEERGROUPS");
  return groups;
}

}  // namespace

std::pair<scheduler::Caller, int> Accounts::identify(int socket) {
  if (const auto now = std::chrono::steady_clock::now(); now > stale_) {
    users_.clear();
    groups_.clear();
    stale_ = now + std::chrono::minutes(1);
  }
  ucred peer{};
  socklen_t size = sizeof peer;
  checked(::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size), "SO_PEERCRED");
  scheduler::Caller caller{{peer.uid, user_name(peer.uid)}, peer.gid, {group_name(peer.gid)}};
  for (const gid_t gid : groups_of_peer(socket)) caller.groups.push_back(group_name(gid));
  return {std::move(caller), peer.pid};
}

const std::string& Accounts::user_name(std::uint32_t uid) {
  std::string& name = users_[uid];
  if (name.empty()) {
    const passwd* account = ::getpwuid(uid);
    name = account != nullptr ? printable(account->pw_name) : std::to_string(uid);
  }
  return name;
}

const std::string& Accounts::group_name(std::uint32_t gid) {
  std::string& name = groups_[gid];
  if (name.empty()) {
    const group* entry = ::getgrgid(gid);
    name = entry != nullptr ? printable(entry->gr_name) : std::to_string(gid);
  }
  return name;
}

}  // namespace tessera::daemon
