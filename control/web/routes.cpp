#include "control/web/routes.h"

#include <algorithm>
#include <charconv>

#include "control/kit/output.h"
#include "control/web/metrics.h"
#include "control/web/site_view.h"
#include "control/web/subjects.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::web {
namespace {

using Parameters = std::map<std::string, std::string>;

constexpr int kPageJobs = 50;

std::string url_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i] == '+' ? ' ' : text[i];
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
        throw BadInput("'%{}' is no escape", digits);
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return printable(plain);
}

Parameters parameters_of(std::string_view query) {
  Parameters parameters;
  for (const std::string_view pair : split(query, "&")) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos)
      parameters[url_decoded(pair.substr(0, equals))] = url_decoded(pair.substr(equals + 1));
  }
  return parameters;
}

view::Queue view_queue(Questions& ask, Parameters& given) {
  protocol::ListJobs wanted;
  if (!given["user"].empty()) wanted.add_users(given["user"]);
  if (!given["partition"].empty()) {
    wanted.add_partitions(given["partition"]);
    wanted.add_partitions("");  // the front end has no floor of its own
  }
  if (given["list"] == "ended") {
    wanted.set_which(protocol::ListJobs::ENDED);
    wanted.set_last(kPageJobs);
  } else {
    for (const std::string_view state :
         split(given["list"] == "running" ? "running" : "queued held deferred"))
      wanted.add_states(std::string(state));
    wanted.set_from(given["from"]);
    wanted.set_first(kPageJobs + 1);
  }
  protocol::Jobs listed = ask.jobs(wanted);
  view::Queue queue;
  if (listed.jobs_size() > kPageJobs) {
    queue.set_next(selector_of(listed.jobs(kPageJobs)));
    listed.mutable_jobs()->RemoveLast();
  }
  *queue.mutable_reasons() = ask.why(listed).jobs();
  queue.mutable_jobs()->Swap(listed.mutable_jobs());
  return queue;
}

Response json(const google::protobuf::Message& message) {
  return {.type = "application/json", .body = kit::to_json(message)};
}

Response page_file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> kTypes{{".html", "text/html; charset=utf-8"},
                                                                   {".css", "text/css; charset=utf-8"},
                                                                   {".js", "text/javascript; charset=utf-8"},
                                                                   {".svg", "image/svg+xml"}};
  for (const auto& [name, text] : page_files()) {
    if (path.starts_with('/') && name == (path == "/" ? "index.html" : path.substr(1)))
      return {.type = kTypes.at(name.substr(name.rfind('.'))), .body = std::string(text)};
  }
  return {.status = 404, .body = "there is no such page\n"};
}

Response route(Atlas& atlas, std::string_view path, Parameters given) {
  if (path == "/metrics") return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics()};
  Questions ask;
  if (path == "/api/site") return json(view_site(ask, atlas, given["partition"], given["resource"]));
  if (path == "/api/queue") return json(view_queue(ask, given));
  Subjects subjects(ask, atlas);
  const std::string& name = given["name"];
  if (path == "/api/job") return json(subjects.job(name));
  if (path == "/api/block") return json(subjects.block(name));
  if (path == "/api/reservation") return json(subjects.reservation(name));
  if (path == "/api/hardware") return json(subjects.hardware(given["partition"], name));
  if (path == "/api/layer") return json(subjects.layer(given["partition"], parse_integer(name, "a layer")));
  return page_file(path);
}

Response failure(int status, const std::exception& problem) {
  return {.status = status, .body = printable(problem.what()) + '\n'};
}

}  // namespace

Response respond(Atlas& atlas, std::string_view target) {
  const std::size_t mark = std::min(target.find('?'), target.size());
  try {
    return route(atlas, target.substr(0, mark),
                 parameters_of(target.substr(std::min(mark + 1, target.size()))));
  } catch (const BadInput& problem) {
    return failure(400, problem);
  } catch (const Refusal& refusal) {
    return failure(refusal.status == kBadInput ? 400 : 503, refusal);
  } catch (const std::exception& problem) {
    return failure(500, problem);
  }
}

}  // namespace tessera::web
