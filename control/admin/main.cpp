// tessera audit and tessera backup. They open the database themselves, so they work with or without a daemon,
// and only for those who may read every user's script anyway.
#include <fcntl.h>
#include <google/protobuf/struct.pb.h>

#include <filesystem>

#include "control/kit/output.h"
#include "control/kit/program.h"
#include "control/protocol/state_folder.h"
#include "control/scheduler/audit.h"
#include "db/reader.h"
#include "hw/text/words.h"

namespace tessera::admin {
namespace {

db::Reader open_database(const std::string& path) {
  checked(::access(path.c_str(), R_OK), path);
  try {
    return db::Reader(path);
  } catch (const std::exception& problem) {
    throw Refusal(kFailed, "the database {}: {}", path, problem.what());
  }
}

int audit(kit::Words words) {
  std::string file;
  bool json = false;
  kit::Arguments("tessera audit", "Check the stored state against the rules. Exits with 1 if it breaks any.",
                 "tessera audit\ntessera audit backup.db")
      .operand("FILE", file, "A database (default: the state folder's)", kit::Arguments::kOptional)
      .json(json)
      .state()
      .parse(words);
  const db::Reader reader = open_database(file.empty() ? StateFolder::for_client().database() : file);
  std::vector<std::string> faults;
  db::Snapshot stored;
  try {
    faults = reader.faults();
    stored = reader.snapshot();
    std::ranges::move(scheduler::audit(*site::load_site(reader.site_files()), stored),
                      std::back_inserter(faults));
  } catch (const std::exception& problem) {
    faults.push_back(fmt::format("the database cannot be read: {}", problem.what()));
  }
  for (std::string& fault : faults) fault = printable(fault);
  if (json) {
    google::protobuf::Struct report;
    kit::add_facts(
        {{"faults", faults}, {"jobs", std::ssize(stored.jobs)}, {"blocks", std::ssize(stored.blocks)}},
        report);
    kit::print_json(report);
  } else if (faults.empty()) {
    fmt::print("no faults: {} and {} checked\n", counted(std::ssize(stored.jobs), "live job"),
               counted(std::ssize(stored.blocks), "block"));
  } else {
    fmt::print("{}\n", join(faults, "\n"));
  }
  return faults.empty() ? kDone : kFailed;
}

int backup(kit::Words words) {
  std::string path;
  kit::Arguments("tessera backup", "Copy the database as of one moment, also while the daemon runs.",
                 "tessera backup tessera-monday.db")
      .operand("FILE", path, "A new file; if it is a folder, tessera.db in it")
      .state()
      .parse(words);
  const db::Reader reader = open_database(StateFolder::for_client().database());
  if (std::filesystem::is_directory(path)) path += "/tessera.db";
  if (std::filesystem::exists(path)) throw BadInput("{} exists already; a backup overwrites nothing", path);
  // Under another name until it is whole.
  std::string partial = std::filesystem::absolute(path + ".partial-XXXXXX");
  const Descriptor file(checked(::mkstemp(partial.data()), path));
  try {
    reader.copy_to(partial);
    checked(::renameat2(AT_FDCWD, partial.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE), path);
  } catch (...) {
    ::unlink(partial.c_str());
    throw;
  }
  return kDone;
}

}  // namespace
}  // namespace tessera::admin

int main(int argc, char** argv) {
  using namespace tessera;
  return kit::run_program("tessera", argc, argv,
                          kit::called_as(argv) == "tessera-backup" ? admin::backup : admin::audit);
}
