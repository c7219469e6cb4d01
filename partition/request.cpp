// The grammar is one table. Each row reads an option into a request and writes it back, and everything
// else here is a loop over the rows, so a new option is one more row.

#include "partition/request.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "hw/text/duration.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::partition {
namespace {

constexpr std::int64_t kLargestCount = 1 << 30;
constexpr std::size_t kMostRanges = 1024;
constexpr int kLongestSide = 1024;
constexpr std::uint32_t kForever = std::numeric_limits<std::uint32_t>::max();

using Written = std::optional<std::string>;  // nothing if the request does not give the option

template <class T>
struct Spelling {
  std::string_view word;
  T meaning;
};

// The first spelling of a meaning is the one that is written.
constexpr Spelling<Connectivity> kConnectivities[] = {{"Mesh", Connectivity::mesh},
                                                      {"Torus", Connectivity::torus},
                                                      {"Either", Connectivity::either},
                                                      {"prefer_torus", Connectivity::either}};
constexpr Spelling<Method> kMethods[] = {{"best", Method::best},
                                         {"default", Method::best},
                                         {"baseline", Method::baseline},
                                         {"first-fit", Method::baseline},
                                         {"hilbert", Method::baseline},
                                         {"slurm", Method::baseline},
                                         {"least-blocking", Method::least_blocking},
                                         {"cobalt", Method::least_blocking}};

template <class T, std::size_t N>
std::optional<T> meaning_of(std::string_view word, const Spelling<T> (&spellings)[N]) {
  for (const Spelling<T>& spelling : spellings) {
    if (same_word(word, spelling.word)) return spelling.meaning;
  }
  return std::nullopt;
}

template <class T, std::size_t N>
std::string word_for(T meaning, const Spelling<T> (&spellings)[N]) {
  return std::string(std::ranges::find(spellings, meaning, &Spelling<T>::meaning)->word);
}

// The text before the first separator, and what follows it if there is one.
std::pair<std::string_view, std::optional<std::string_view>> cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}

// A count, in which k multiplies by 1,024 and m by 1,048,576.
std::uint32_t read_count(std::string_view text, std::string_view what, std::int64_t least = 1) {
  text = trim(text);
  const int suffix = text.empty() ? 0 : text.back() | ('a' - 'A');
  const int shift = suffix == 'k' ? 10 : suffix == 'm' ? 20 : 0;
  const auto count = to_integer(text.substr(0, text.size() - (shift != 0 ? 1 : 0)));
  if (count && *count >= least && *count <= kLargestCount >> shift) return *count << shift;
  throw BadInput("{} must be a whole number from {} to {}, not '{}'", what, least, kLargestCount, text);
}

Counts read_range(std::string_view text, std::string_view what) {
  const auto [bounds, step] = cut(text, ':');
  const auto [least, most] = cut(bounds, '-');
  if (least.empty() || (step && !most)) {
    throw BadInput("{} takes positive counts such as 4, 2-8, 2,6 or 1-15:4, not '{}'", what, text);
  }
  const Counts counts{read_count(least, what), read_count(most.value_or(least), what),
                      step ? read_count(*step, what) : 1};
  if (counts.most < counts.least) throw BadInput("{} {} ends below its start", what, text);
  return counts.least == counts.most ? Counts{counts.least, counts.most} : counts;
}

void read_nodes(Request& request, std::string_view value, std::string_view what) {
  std::vector<Counts> nodes;
  for (const std::string_view range : split(value, ",")) nodes.push_back(read_range(range, what));
  if (nodes.empty() || nodes.size() > kMostRanges) {
    throw BadInput("{} takes from 1 to {} counts or ranges", what, kMostRanges);
  }
  request.nodes = std::move(nodes);
}

Written write_nodes(const Request& request) {
  Written text;
  for (const Counts& counts : request.nodes) {
    (text ? * text += ',' : text.emplace()) += std::to_string(counts.least);
    if (counts.most != counts.least) *text += '-' + std::to_string(counts.most);
    if (counts.step != 1) *text += ':' + std::to_string(counts.step);
  }
  return text;
}

void read_shape(Request& request, std::string_view value, std::string_view what) {
  const std::vector<int> lengths = parse_lengths(value, what);
  if (lengths.size() != 4) {
    throw BadInput("{} is four lengths in midplanes, AxBxCxD, not '{}'; ask for a small block by its size",
                   what, value);
  }
  if (std::ranges::max(lengths) > kLongestSide) {
    throw BadInput("{} {} has a length above {}", what, value, kLongestSide);
  }
  std::ranges::copy(lengths, request.bg_shape.emplace().begin());
}

Written write_shape(const Request& request) {
  if (!request.bg_shape) return std::nullopt;
  const auto [a, b, c, d] = *request.bg_shape;
  return fmt::format("{}x{}x{}x{}", a, b, c, d);
}

void read_rotate(Request& request, std::string_view value, std::string_view what) {
  request.bg_rotate = parse_bool(value, what);
}

Written write_rotate(const Request& request) {
  return request.bg_rotate ? Written(*request.bg_rotate ? "true" : "false") : std::nullopt;
}

void read_connectivity(Request& request, std::string_view value, std::string_view what) {
  const std::vector<std::string_view> words = split(value, ", \t");
  std::array<Connectivity, 4> connectivity{};
  for (std::size_t d = 0; d < connectivity.size(); ++d) {
    const bool complete = words.size() == 1 || words.size() == connectivity.size();
    const auto meaning = complete ? meaning_of(words[d % words.size()], kConnectivities) : std::nullopt;
    if (!meaning) {
      throw BadInput("{} is Torus, Mesh or Either, or four such words for A to D, not '{}'", what, value);
    }
    connectivity[d] = *meaning;
  }
  request.bg_connectivity = connectivity;
}

Written write_connectivity(const Request& request) {
  if (!request.bg_connectivity) return std::nullopt;
  std::string text = connectivity_text(*request.bg_connectivity);
  std::ranges::replace(text, ' ', ',');
  return text;
}

void read_exclusive(Request& request, std::string_view value, std::string_view what) {
  // Slurm's "user" and "mcs" share a node among some jobs. A whole node keeps their promise too.
  const bool nodes = value.empty() || same_word(value, "user") || same_word(value, "mcs");
  if (!nodes && !same_word(value, "topo")) throw BadInput("{} takes no value or topo, not '{}'", what, value);
  (nodes ? request.exclusive : request.exclusive_topo) = true;
}

Written write_exclusive_topo(const Request& request) {
  return request.exclusive_topo ? Written("topo") : std::nullopt;
}

void read_switches(Request& request, std::string_view value, std::string_view what) {
  const auto [count, wait] = cut(value, '@');
  request.switches = read_count(count, what, 0);
  request.switches_wait.reset();
  if (wait) request.switches_wait = parse_slurm_seconds(*wait).value_or(kForever);
  if (request.switches == 0) request.switches_wait.reset();
}

Written write_switches(const Request& request) {
  if (request.switches == 0) return std::nullopt;
  const auto wait = request.switches_wait;
  return std::to_string(request.switches) + (!wait               ? ""
                                             : *wait == kForever ? "@unlimited"
                                                                 : '@' + duration_text(*wait));
}

void read_method(Request& request, std::string_view value, std::string_view what) {
  const auto method = meaning_of(value, kMethods);
  if (!method) throw BadInput("{} is best, baseline or least-blocking, not '{}'", what, value);
  request.method = method;
}

Written write_method(const Request& request) {
  return request.method ? Written(word_for(*request.method, kMethods)) : std::nullopt;
}

struct Codec {
  void (*read)(Request&, std::string_view value, std::string_view what);
  Written (*write)(const Request&);
};

template <auto kField, int kLeast = 1>
constexpr Codec kCount{
    [](Request& r, std::string_view value, std::string_view what) {
      r.*kField = read_count(value, what, kLeast);
    },
    [](const Request& r) { return r.*kField != 0 ? Written(std::to_string(r.*kField)) : std::nullopt; }};

template <auto kField, bool kCapitals = false>
constexpr Codec kText{
    [](Request& r, std::string_view value, std::string_view) {
      r.*kField = kCapitals ? upper(value) : value;
    },
    [](const Request& r) { return (r.*kField).empty() ? std::nullopt : Written(r.*kField); }};

template <auto kField>
constexpr Codec kFlag{[](Request& r, std::string_view value, std::string_view what) {
                        r.*kField = value.empty() || parse_bool(value, what);
                      },
                      [](const Request& r) { return r.*kField ? Written("") : std::nullopt; }};

struct Rule {
  std::string_view spelling;  // with dashes, for messages
  char letter;
  RequestOption::Value value;
  Codec codec;
  std::string_view placeholder;
  std::string_view help;  // none for a row that only writes a second form of the row above

  std::string_view name() const { return spelling.substr(2); }
  Written write(const Request& request) const { return codec.write ? codec.write(request) : std::nullopt; }
};

using enum RequestOption::Value;

constexpr Rule kRules[] = {
    {"--partition", 'p', required, kText<&Request::partition>, "NAME", "The partition or topology to run in"},
    {"--bg-size", 0, required, kCount<&Request::bg_size>, "NODES", "Blue Gene nodes, rounded up to a block"},
    {"--bg-shape", 0, required, {read_shape, write_shape}, "AxBxCxD", "Blue Gene shape, in midplanes"},
    {"--bg-rotate",
     0,
     required,
     {read_rotate, write_rotate},
     "true|false",
     "Whether the shape may be rotated (default: true)"},
    {"--bg-connectivity",
     0,
     required,
     {read_connectivity, write_connectivity},
     "WIRING",
     "Torus, Mesh (default) or Either, or four such words for A to D"},
    {"--corner", 0, required, kText<&Request::corner, true>, "LOCATION",
     "The block's first midplane or node board"},
    {"--bg-pattern", 0, required, kText<&Request::bg_pattern, true>, "A,B,C,D",
     "Exact wiring from the corner, such as T,M101,T1100,T"},
    {"--nodes",
     'N',
     required,
     {read_nodes, write_nodes},
     "COUNT",
     "Nodes: 4, 2-8, 2,6 or 1-15:4; the largest count that fits wins"},
    {"--ntasks", 'n', required, kCount<&Request::tasks>, "COUNT", "Tasks"},
    {"--cpus-per-task", 'c', required, kCount<&Request::cores_per_task>, "COUNT", "Cores for each task"},
    {"--ntasks-per-node", 0, required, kCount<&Request::tasks_per_node>, "COUNT", "Tasks on each node"},
    {"--nodelist", 'w', required, kText<&Request::nodelist>, "NODES",
     "Nodes that the job must have or, if more than it takes, may choose from"},
    {"--exclude", 'x', required, kText<&Request::exclude>, "NODES", "Nodes that the job must not have"},
    {"--segment", 0, required, kCount<&Request::segment, 0>, "NODES",
     "Place the job in pieces of this size, each well connected on its own"},
    {"--consolidate-segments", 0, none, kFlag<&Request::consolidate_segments>, "",
     "Keep all segments in one group of blocks"},
    {"--spread-segments", 0, none, kFlag<&Request::spread_segments>, "",
     "Give no two segments the same block"},
    {"--exclusive",
     0,
     optional,
     {read_exclusive, kFlag<&Request::exclusive>.write},
     "topo",
     "Whole nodes; with =topo, whole blocks or rings"},
    {"--exclusive", 0, optional, {read_exclusive, write_exclusive_topo}},
    {"--switches",
     0,
     required,
     {read_switches, write_switches},
     "COUNT[@TIME]",
     "At most this many leaf switches, and how long to wait for that"},
    {"--resources", 0, required, kText<&Request::resources>, "NAME[:AMOUNT],...", "Hierarchical resources"},
    {"--licenses",
     'L',
     required,
     {kText<&Request::resources>.read, nullptr},
     "NAME[:AMOUNT],...",
     "The same as --resources"},
    {"--method",
     0,
     required,
     {read_method, write_method},
     "METHOD",
     "How to choose the place: best (default), baseline or least-blocking"},
};

const Rule& rule_named(std::string_view name) {
  const Rule* rule = std::ranges::find(kRules, name, &Rule::name);
  if (rule == std::end(kRules)) throw BadInput("--{} is not an option of a request", name);
  return *rule;
}

// The rule for a word of a command line, and the value that is attached to the word.
std::pair<const Rule*, std::optional<std::string_view>> read_word(std::string_view word) {
  if (word.starts_with("--")) {
    const auto [name, value] = cut(word.substr(2), '=');
    return {&rule_named(name), value};
  }
  const bool lettered = word.size() >= 2 && word[0] == '-' && word[1] != 0;
  const Rule* rule = lettered ? std::ranges::find(kRules, word[1], &Rule::letter) : std::end(kRules);
  if (rule == std::end(kRules)) throw BadInput("'{}' is not an option of a request", word);
  return {rule, word.size() > 2 ? std::optional(word.substr(2)) : std::nullopt};
}

void refuse_together(bool first, std::string_view first_name, bool second, std::string_view second_name) {
  if (first && second) throw BadInput("{} and {} exclude each other; give one", first_name, second_name);
}

}  // namespace

void Request::set(std::string_view option, std::string_view value) {
  const Rule& rule = rule_named(option);
  rule.codec.read(*this, trim(value), rule.spelling);
}

void Request::overlay(const Request& other) {
  for (const Rule& rule : kRules) {
    if (const Written value = rule.write(other)) rule.codec.read(*this, *value, rule.spelling);
  }
}

void Request::validate() const {
  refuse_together(bg_size != 0, "bg_size", bg_shape.has_value(), "bg_shape");
  refuse_together(bg_size != 0, "bg_size", !nodes.empty(), "-N");
  refuse_together(bg_shape.has_value(), "bg_shape", !nodes.empty(), "-N");
}

std::string Request::text() const {
  std::string line;
  for (const Rule& rule : kRules) {
    const Written value = rule.write(*this);
    if (!value) continue;
    if (!line.empty()) line += ' ';
    if (rule.letter != 0) {
      line.append({'-', rule.letter, ' '});
    } else {
      line.append(rule.spelling).append(value->empty() ? "" : "=");
    }
    if (!value->empty()) line += shell_quoted(*value);
  }
  return line;
}

Request Request::parse(std::string_view text) {
  Request request;
  const std::vector<std::string> words = shell_words(text);
  for (auto word = words.begin(); word != words.end(); ++word) {
    auto [rule, value] = read_word(*word);
    if (!value && rule->value == required) {
      if (++word == words.end()) throw BadInput("{} needs a value: {}", rule->spelling, rule->placeholder);
      value = *word;
    }
    rule->codec.read(request, trim(value.value_or("")), rule->spelling);
  }
  return request;
}

std::span<const RequestOption> request_options() {
  static const std::vector<RequestOption> options = [] {
    std::vector<RequestOption> all;
    for (const Rule& rule : kRules) {
      if (!rule.help.empty())
        all.push_back({rule.name(), rule.letter, rule.value, rule.placeholder, rule.help});
    }
    return all;
  }();
  return options;
}

std::string connectivity_text(const std::array<Connectivity, 4>& connectivity) {
  std::string text = word_for(connectivity[0], kConnectivities);
  if (std::ranges::count(connectivity, connectivity[0]) == std::ssize(connectivity)) return text;
  for (const Connectivity one : std::span(connectivity).subspan(1))
    text += ' ' + word_for(one, kConnectivities);
  return text;
}

}  // namespace tessera::partition
