#include "runjob/launch/rendezvous.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <sys/random.h>

#include <algorithm>
#include <array>

#include "hw/text/words.h"
#include "runjob/launch/job.h"

namespace tessera::launch {
namespace {

constexpr std::chrono::seconds kLongestCall{60};
constexpr std::size_t kMostStrangers = 64;
constexpr int kSilence = 20;  // seconds, after which a host counts as lost
constexpr const char* kLoopback = "127.0.0.1";

void set_option(const Descriptor& socket, int level, int option, int value) {
  checked(::setsockopt(socket.get(), level, option, &value, sizeof value), "setsockopt");
}

// Accepted connections inherit these options.
Descriptor tcp_socket() {
  Descriptor socket(checked(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "socket"));
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  // Small buffers bound the output that is still on its way when a job is killed.
  set_option(socket, SOL_SOCKET, SO_SNDBUF, 2 * kChunk);
  set_option(socket, SOL_SOCKET, SO_RCVBUF, 2 * kChunk);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, kSilence / 4);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, kSilence / 4);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
  return socket;
}

sockaddr_in socket_address(const std::string& host, std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {::inet_addr(host.c_str())}};
}

Strings own_addresses() {
  ifaddrs* interfaces = nullptr;
  checked(::getifaddrs(&interfaces), "getifaddrs");
  Strings addresses;
  for (const ifaddrs* one = interfaces; one != nullptr; one = one->ifa_next) {
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != AF_INET) continue;
    if ((one->ifa_flags & IFF_UP) == 0) continue;
    addresses.emplace_back(::inet_ntoa(reinterpret_cast<const sockaddr_in*>(one->ifa_addr)->sin_addr));
  }
  ::freeifaddrs(interfaces);
  return addresses;
}

// An address that both hosts have, such as a container bridge's, would not lead to the launcher. If they
// share all, they are one host.
Strings addresses_to_try(Strings offered) {
  if (!offered.empty()) {
    const Strings own = own_addresses();
    std::erase_if(offered, [&](const std::string& address) { return std::ranges::count(own, address) != 0; });
  }
  return offered.empty() ? Strings{kLoopback} : offered;
}

// Tries all the addresses at once, since a firewall may swallow a call without a word.
Descriptor connect_to_any(const Strings& hosts, std::uint16_t port, Clock::time_point deadline) {
  std::vector<Descriptor> calls;
  for (const std::string& host : hosts) {
    const sockaddr_in address = socket_address(host, port);
    Descriptor call = tcp_socket();
    const int result = ::connect(call.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
    if (result == 0 || errno == EINPROGRESS) calls.push_back(std::move(call));
  }
  Descriptor answered;
  while (!answered && !calls.empty() && Clock::now() < deadline) {
    Poller poller;
    for (Descriptor& call : calls) {
      poller.on_writable(call.get(), [&] {
        Descriptor settled = std::move(call);
        if (::send(settled.get(), "", 0, MSG_NOSIGNAL) == 0) answered = std::move(settled);
      });
    }
    poller.wait(deadline);
    std::erase_if(calls, [](const Descriptor& call) { return !call; });
  }
  return answered;
}

}  // namespace

std::string random_word() {
  std::array<std::uint64_t, 2> bits{};
  checked(::getrandom(bits.data(), sizeof bits, 0), "getrandom");
  return std::to_string(bits[0]) + std::to_string(bits[1]);
}

Reception::Reception(std::size_t ranks, bool from_other_hosts)
    : listener_(tcp_socket()), channels_(ranks), awaited_(ranks) {
  // Only at this end, because a keeper always reads, while the launcher may wait long for its own reader.
  set_option(listener_, IPPROTO_TCP, TCP_USER_TIMEOUT, kSilence * 1000);
  sockaddr_in address = socket_address(from_other_hosts ? "0.0.0.0" : kLoopback, 0);
  socklen_t size = sizeof address;
  checked(::bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(::listen(listener_.get(), SOMAXCONN), "listen");
  checked(::getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  ticket_ = keeper_password_ + ',' + launcher_password_ + ',' + std::to_string(ntohs(address.sin_port));
  if (from_other_hosts) ticket_ += ',' + join(own_addresses(), ",");
}

void Reception::watch(Poller& poller) {
  callers_.remove_if([](const Channel& caller) { return !caller.is_open(); });
  while (callers_.size() > awaited_ + kMostStrangers) callers_.pop_front();
  poller.on_readable(listener_.get(), [this] { accept(); });
  for (Channel& caller : callers_) caller.watch_reading(poller, [&] { greet(caller); });
}

void Reception::accept() {
  while (Descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    callers_.emplace_back(std::move(socket));
  }
}

void Reception::greet(Channel& caller) {
  const std::optional<Message> hello = caller.next();
  if (!hello) return;
  const bool known = hello->say == Say::hello && hello->text.starts_with(keeper_password_);
  const std::size_t rank = known ? to_integer(hello->text.substr(keeper_password_.size())).value_or(-1) : -1;
  Channel channel = std::exchange(caller, Channel());
  if (rank >= channels_.size() || channels_[rank].is_open()) return;
  channel.send(Say::hello, launcher_password_);
  channels_[rank] = std::move(channel);
  if (--awaited_ == 0) listener_ = Descriptor();
}

Channel call_launcher(std::string_view ticket, std::string_view rank) {
  const std::vector<std::string_view> fields = split(ticket, ",");
  if (fields.size() < 3) throw std::runtime_error("only runjob and srun start this program");
  const Clock::time_point deadline = Clock::now() + kLongestCall;
  const Strings hosts = addresses_to_try({fields.begin() + 3, fields.end()});
  Channel channel(connect_to_any(hosts, parse_integer(fields[2], "the port"), deadline));
  channel.send(Say::hello, std::string(fields[0]).append(rank));
  std::optional<Message> reply;
  while (!reply && channel.is_open() && Clock::now() < deadline) {
    Poller poller;
    channel.watch_reading(poller, [&] { reply = channel.next(); });
    poller.wait(deadline);
  }
  if (reply && reply->text == fields[1]) return channel;
  throw std::runtime_error("the launcher does not answer at " + join(hosts, " or "));
}

}  // namespace tessera::launch
