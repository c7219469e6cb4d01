#include <algorithm>

#include "control/cli/commands.h"
#include "control/cli/requests.h"
#include "control/kit/showing.h"

namespace tessera::cli {

int show(Words words) {
  const auto names_a_machine = [](std::string_view word) {
    const std::string_view option = word.substr(0, word.find('='));
    return option == "--machine" || option == "--config";
  };
  if (std::ranges::any_of(words, names_a_machine))
    kit::exec(kit::installed("libexec/tessera/tessera-show"), words);
  std::string machine;
  kit::Showing showing;
  kit::Arguments arguments("tessera show",
                           "Draw each partition, and say what is free and the largest job that fits now.",
                           "tessera show\ntessera show --machine sequoia");
  showing.offer(arguments)
      .option("--machine", "M", machine, "Draw this machine with no daemon; then --help lists more options")
      .state()
      .parse(words);
  protocol::Client client;
  showing.print(survey(client, showing.survey()));
  return kDone;
}

}  // namespace tessera::cli
