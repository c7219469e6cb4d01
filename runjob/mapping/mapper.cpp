#include "runjob/mapping/mapper.h"

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "runjob/mapping/score.h"

namespace tessera::mapping {

Effort parse_effort(std::string_view word) {
  if (same_word(word, "fast")) return Effort::fast;
  if (same_word(word, "normal")) return Effort::normal;
  if (same_word(word, "best")) return Effort::best;
  throw BadInput("effort '{}' is none of fast, normal and best", printable(word));
}

Result map(const Traffic& traffic, const Target& target, const Options& options) {
  Result result{identity(traffic.ranks(), target), 0, "identity"};
  result.sum_com = sum_com(traffic, target, result.mapping.node, options.threads);
  result.attempts.push_back({result.method, result.sum_com});
  return result;
}

}  // namespace tessera::mapping
