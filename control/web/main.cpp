// `tessera web`: the live page and the metrics. It is a client of the daemon, and keeps none of its state.
#include "control/kit/program.h"
#include "control/web/metrics.h"
#include "control/web/routes.h"
#include "hw/text/words.h"

namespace tessera::web {
namespace {

constexpr int kUsualPort = 8377;

int run(kit::Words words) {
  std::uint16_t port = kUsualPort;
  bool only_metrics = false;
  kit::Arguments("tessera web",
                 "Serve a live, read-only page of the machines and the queue, on this host only.",
                 "tessera web\ntessera web --port 0\ntessera web --metrics")
      .option(
          "--port", "N",
          [&port](const std::string& text) { port = parse_integer(text, "--port", 0, UINT16_MAX); },
          fmt::format("On 127.0.0.1; 0 is any free one (default: {})", kUsualPort))
      .flag("--metrics", only_metrics, "Print what /metrics would answer, and exit")
      .state()
      .parse(words);
  if (only_metrics) {
    fmt::print("{}", metrics());
    return kDone;
  }
  Atlas atlas;
  Server server(port, [&atlas](std::string_view target) { return respond(atlas, target); });
  fmt::print("http://127.0.0.1:{}/\n", server.port());
  std::fflush(stdout);
  if (protocol::Client client; !client.connect())
    fmt::print(stderr, "tessera web: no daemon answers in {} yet\n", printable(client.folder().path()));
  server.run();
  return kDone;
}

}  // namespace
}  // namespace tessera::web

int main(int argc, char** argv) {
  return tessera::kit::run_program("tessera web", argc, argv, tessera::web::run);
}
