#include "control/cli/loadleveler/steps.h"

#include <algorithm>
#include <ctime>

#include "control/cli/requests.h"
#include "control/jobfile/loadleveler/variables.h"
#include "control/kit/output.h"
#include "control/protocol/facts.h"
#include "hw/text/words.h"

namespace tessera::cli::loadleveler {
namespace {

using protocol::Job;
using Host = const std::string&;

// " 7/18 17:21"
std::string short_date(std::int64_t time) {
  if (time == 0) return "";
  std::tm local{};
  ::localtime_r(&time, &local);
  return fmt::format("{:>2}/{:<2} {:02}:{:02}", local.tm_mon + 1, local.tm_mday, local.tm_hour, local.tm_min);
}

std::string long_date(std::int64_t time) {
  return time == 0 ? "" : kit::time_text(time, "%a %d %b %Y %H:%M:%S %Z");
}

std::string limit_text(std::uint32_t seconds) {
  if (seconds == 0) return "unlimited";
  return fmt::format("{:02}:{:02}:{:02} ({} seconds)", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     seconds);
}

std::string name_of(const Job& job, Host host) { return jobfile::loadleveler::job_name({job, host}); }

std::string type_of(const Job& job, Host) {
  if (job.partition().empty()) return "Serial";
  return job.request().find("--bg-") != std::string::npos ? "Blue Gene" : "General Parallel";
}

struct Column {
  std::string_view field;
  std::string_view heading;
  std::size_t width;
  std::string (*value)(const Job&, Host);
};

constexpr Column kColumns[] = {
    {"%id", "Id", 24, step_id},
    {"%o", "Owner", 10, [](const Job& job, Host) { return job.user(); }},
    {"%dq", "Submitted", 11, [](const Job& job, Host) { return short_date(job.submit_time()); }},
    {"%dd", "Disp. Date", 11, [](const Job& job, Host) { return short_date(job.start_time()); }},
    {"%dc", "Completed", 11, [](const Job& job, Host) { return short_date(job.end_time()); }},
    {"%st", "ST", 2, [](const Job& job, Host) { return std::string(state_of(job).code); }},
    {"%p", "PRI", 3, [](const Job&, Host) { return std::string("50"); }},  // user_priority has no effect
    {"%c", "Class", 12,
     [](const Job& job, Host) { return job.class_().empty() ? "No_Class" : job.class_(); }},
    {"%h", "Running On", 11, [](const Job& job, Host host) { return job.state() == "running" ? host : ""; }},
    {"%jn", "Job Name", 20, name_of},
    {"%sn", "Step Name", 12, [](const Job& job, Host) { return job.step_name(); }},
    {"%jt", "Type", 9, type_of},
    {"%cc", "Completion Code", 15, [](const Job& job, Host) { return exit_of(job); }},
    {"%nh", "NM", 6, [](const Job& job, Host) { return std::to_string(job.node_count()); }},
    {"%BB", "Block", 16, [](const Job& job, Host) { return job.block(); }},
    {"%BS", "Size", 6, [](const Job& job, Host) { return std::to_string(job.node_count()); }},
    {"%BH", "Shape", 10, [](const Job& job, Host) { return job.shape(); }},
    {"%BT", "Torus", 5, [](const Job& job, Host) { return job.torus(); }}};

const Column* column_of(std::string_view field) {
  const Column* column = std::ranges::find(kColumns, field, &Column::field);
  if (column != std::end(kColumns)) return column;
  std::string known;
  for (const Column& each : kColumns) known.append(" ").append(each.field);
  throw BadInput("the field {} is not supported; these are:{}", field, known);
}

template <class Cell>
void add_row(std::string& text, std::span<const Column* const> columns, bool raw, Cell cell) {
  for (const Column* const& column : columns) {
    const std::string value = printable(cell(*column));
    text += value;
    if (&column == &columns.back()) break;
    text.append(raw ? 0 : column->width - std::min(column->width, value.size()), ' ') += raw ? '!' : ' ';
  }
  text += '\n';
}

Fields blue_gene_keys(const Job& job) {
  const partition::Request asked = partition::Request::parse(job.request());
  const auto& shape = asked.bg_shape;
  const bool placed = !job.block().empty();
  return {{"BG Size Requested", std::to_string(asked.bg_size != 0 ? asked.bg_size : job.node_count())},
          {"BG Size Allocated", placed ? std::to_string(job.node_count()) : ""},
          {"BG Shape Requested",
           shape ? fmt::format("{}x{}x{}x{}", (*shape)[0], (*shape)[1], (*shape)[2], (*shape)[3]) : ""},
          {"BG Shape Allocated", job.shape()},
          {"BG Connectivity Requested",
           asked.bg_connectivity ? partition::connectivity_text(*asked.bg_connectivity) : "Mesh"},
          {"BG Connectivity Allocated", fact(job.facts(), "connectivity")},
          {"BG Block Requested", job.block().starts_with("job-") ? "" : job.block()},
          {"BG Block Allocated", job.start_time() != 0 ? job.block() : ""},
          {"BG Rotate", asked.bg_rotate.value_or(true) ? "True" : "False"},
          {"BG Block Status", job.state() == "running" ? "Initialized" : ""},
          {"BG Midplane List", fact(job.facts(), "midplanes")},
          {"BG Node Board List", fact(job.facts(), "node_boards")},
          {"BG Error Text", job.state() == "node_fail" ? job.reason() : ""}};
}

}  // namespace

State state_of(const Job& job) {
  const std::string& state = job.state();
  if (state == "running") return {"R", "Running"};
  if (state == "queued") return {"I", "Idle"};
  if (state == "held" && job.user_hold() && job.system_hold()) return {"HS", "System and User Hold"};
  if (state == "held") return job.user_hold() ? State{"H", "User Hold"} : State{"S", "System Hold"};
  if (state == "deferred")
    return job.dependency().empty() ? State{"D", "Deferred"} : State{"NQ", "Not Queued"};
  if (state == "completed" || state == "failed") return {"C", "Completed"};
  if (state == "cancelled") return {"CA", "Canceled"};
  return state == "not_run" ? State{"NR", "Not Run"} : State{"RM", "Removed"};
}

std::string step_id(const Job& job, Host host) { return fmt::format("{}.{}.{}", host, job.id(), job.step()); }

void continue_list(std::vector<std::string>& operands, std::vector<std::string>& list) {
  if (list.empty()) return;
  std::erase_if(operands, [&](const std::string& word) {
    if (to_integer(word.substr(word.rfind('.') + 1))) return false;
    list.push_back(word);
    return true;
  });
}

void print_table(const protocol::Jobs& jobs, Host host, std::span<const std::string> fields, bool raw) {
  std::vector<const Column*> columns;
  for (const std::string& field : fields) columns.push_back(column_of(field));
  std::string text;
  if (!raw) {
    add_row(text, columns, raw, [](const Column& column) { return column.heading; });
    add_row(text, columns, raw, [](const Column& column) { return std::string(column.width, '-'); });
  }
  for (const Job& job : jobs.jobs()) {
    add_row(text, columns, raw, [&](const Column& column) { return column.value(job, host); });
  }
  fmt::print("{}", text);
}

void print_long(const Job& job, Host host) {
  Fields fields{{"Job Step Id", step_id(job, host)},
                {"Job Name", name_of(job, host)},
                {"Step Name", job.step_name()},
                {"Owner", job.user()},
                {"Queue Date", long_date(job.submit_time())},
                {"Status", std::string(state_of(job).name)},
                {"Reservation ID", job.reservation()},
                {"Dispatch Time", long_date(job.start_time())},
                {"Completion Date", long_date(job.end_time())},
                {"Completion Code", exit_of(job)},
                {"Step Type", type_of(job, host)},
                {"Class", job.class_()},
                {"Dependency", job.dependency()},
                {"Comment", job.comment()},
                {"Wall Clk Hard Limit", limit_text(job.time_limit())}};
  if (!job.partition().empty()) std::ranges::move(blue_gene_keys(job), std::back_inserter(fields));
  fmt::print("===== Job Step {} =====\n", step_id(job, host));
  print_keys(fields);
}

void print_keys(std::span<const std::pair<std::string, std::string>> fields) {
  for (const auto& [key, value] : fields) fmt::print("{:>25}: {}\n", printable(key), printable(value));
  fmt::print("\n");
}

}  // namespace tessera::cli::loadleveler
