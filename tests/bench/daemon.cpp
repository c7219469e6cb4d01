// Durable submissions over the socket, beside bare SQLite on the same disk in the same run.
#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "control/protocol/client.h"

namespace tessera {
namespace {

constexpr int kRounds = 7;
constexpr int kPipelines = 2;

template <class Work>
double rate_of(int count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work(count);
  return count / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// WAL, a full sync, and one prepared insert of 300 bytes for each row.
class BareSqlite {
 public:
  explicit BareSqlite(const std::string& path)
      : database_(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE) {
    database_.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (text)");
  }

  void write(int rows, int per_commit) {
    SQLite::Statement insert(database_, "INSERT INTO rows VALUES (?)");
    insert.bind(1, std::string(300, 'x'));
    for (int done = 0; done < rows; done += per_commit) {
      if (per_commit > 1) database_.exec("BEGIN");
      for (int row = 0; row < per_commit; ++row) {
        insert.exec();
        insert.reset();
      }
      if (per_commit > 1) database_.exec("COMMIT");
    }
  }

 private:
  SQLite::Database database_;
};

protocol::Request held_job() {
  protocol::Request request;
  request.mutable_submit()->set_name("bench");
  protocol::Step& step = *request.mutable_submit()->add_steps();
  step.set_request("--bg-size 512");
  step.set_hold(true);
  step.mutable_launch()->set_script("#!/bin/sh\nrunjob --np 512 : ./a.out\n");
  step.mutable_launch()->set_directory("/home/user");
  step.mutable_launch()->add_environment("PATH=/usr/bin:/bin");
  return request;
}

// Keeps up to two windows of requests in flight, each with a token, so that it could be retried.
void submit_pipelined(const StateFolder& folder, int count, std::uint64_t token) {
  constexpr int kWindow = 256;
  const StateFolder::Address address = folder.address();
  sockaddr_un name{.sun_family = AF_UNIX};
  address.path.copy(name.sun_path, sizeof name.sun_path - 1);
  const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM, 0));
  checked(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name), "connect");
  protocol::Request request = held_job();
  protocol::FrameReader frames(protocol::kLargestReply);
  protocol::Reply reply;
  for (int sent = 0, answered = 0; answered < count;) {
    std::string bytes;
    for (; sent < std::min(count, answered + 2 * kWindow); ++sent) {
      request.set_token(++token);
      protocol::append_frame(request, bytes);
    }
    checked(::write(socket.get(), bytes.data(), bytes.size()), "write");
    const std::span<char> room = frames.room();
    frames.filled(checked(::read(socket.get(), room.data(), room.size()), "read"));
    for (; const auto frame = frames.next(); ++answered) {
      if (!reply.ParseFromArray(frame->data(), frame->size()) || !reply.has_submitted()) std::abort();
    }
  }
}

void report(std::string_view what, std::vector<std::pair<double, double>> rates, std::string_view bare) {
  std::ranges::sort(rates, {}, [](const auto& pair) { return pair.first / pair.second; });
  const auto [ours, theirs] = rates[rates.size() / 2];
  fmt::print("{:<28} {:>8.0f}/s   bare SQLite, {:<18} {:>8.0f}/s   ratio {:.2f}\n", what, ours, bare, theirs,
             ours / theirs);
}

void compare(const StateFolder& folder) {
  BareSqlite bare(folder.path() + "/bare.db");
  protocol::Client client(folder);
  const protocol::Request job = held_job();
  std::vector<std::pair<double, double>> alone;
  std::vector<std::pair<double, double>> pipelined;
  for (std::uint64_t round = 0; round < kRounds; ++round) {
    const auto one_at_a_time = [&](int count) {
      for (int i = 0; i < count; ++i) client.call(job);
    };
    const auto side_by_side = [&](int count) {
      std::vector<std::jthread> clients(kPipelines);
      for (std::uint64_t i = 0; i < kPipelines; ++i)
        clients[i] =
            std::jthread(submit_pipelined, folder, count / kPipelines, (round * kPipelines + i) << 32);
    };
    alone.emplace_back(rate_of(2000, one_at_a_time), rate_of(2000, [&](int rows) { bare.write(rows, 1); }));
    pipelined.emplace_back(rate_of(51'200, side_by_side),
                           rate_of(51'200, [&](int rows) { bare.write(rows, 256); }));
  }
  fmt::print("The median of {} rounds, with SQLite {}:\n", kRounds, SQLite::getLibVersion());
  report("one client, one at a time", alone, "1 row a commit");
  report("two clients, pipelined", pipelined, "256 rows a commit");
}

}  // namespace
}  // namespace tessera

int main() try {
  std::string scratch = std::filesystem::temp_directory_path() / "tessera-bench-XXXXXX";
  if (::mkdtemp(scratch.data()) == nullptr) return 1;
  ::setenv("TESSERA_STATE", scratch.c_str(), 1);
  if (std::system("'" TESSERA_COMMAND "' up --machine sequoia") != 0) return 1;
  tessera::compare(tessera::StateFolder(scratch));
  const int status = std::system("'" TESSERA_COMMAND "' down");
  std::filesystem::remove_all(scratch);
  return status;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
