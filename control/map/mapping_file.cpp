#include "control/map/mapping_file.h"

#include <fmt/format.h>

#include <array>

#include "control/map/naming.h"
#include "hw/hostlist.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/mapping/graph.h"
#include "runjob/mapping/traffic.h"
#include "runjob/order/map_file.h"

namespace tessera::map {
namespace {

using mapping::Mapping;

constexpr std::array<std::string_view, 5> kFormats{"nodes", "bgq", "rankfile", "slurm", "mpich"};

// A grid of fewer than five dimensions has the length 1 in the rest.
runjob::Point grid_extents(const mapping::Target& target) {
  const std::vector<hw::Axis>& axes = target.layout().axes;
  if (!target.is_grid() || axes.size() > runjob::kT)
    throw BadInput("a Blue Gene map file needs a whole torus or mesh of up to five dimensions");
  runjob::Point extents{1, 1, 1, 1, 1, target.most_slots()};
  std::ranges::transform(axes, extents.begin(), &hw::Axis::extent);
  return extents;
}

int core_of(const Mapping& mapping, const Destination& destination, std::size_t rank) {
  if (destination.is_one_host) return mapping.node[rank];
  const mapping::Target* cores = destination.target.cores();
  return cores != nullptr ? mapping.slot[rank] % cores->nodes() : mapping.slot[rank];
}

Format guess_format(std::span<const Line> lines) {
  const auto first =
      std::ranges::find_if(lines, [](const Line& line) { return !uncommented(line.text).empty(); });
  if (first == lines.end()) return Format::nodes;
  const std::string_view text = uncommented(first->text);
  const std::vector<std::string_view> words = split(text);
  if (same_word(words[0], "rank")) return Format::rankfile;
  if (text.find_first_not_of("0123456789-, \t") != std::string_view::npos) return Format::slurm;
  if (text.find(',') != std::string_view::npos)
    first->fail(
        "these may be nodes by rank or ranks by slot; say which with --format nodes or --format mpich");
  const bool more =
      std::any_of(first + 1, lines.end(), [](const Line& line) { return !uncommented(line.text).empty(); });
  return words.size() == runjob::kLetters.size() && more ? Format::bgq : Format::nodes;
}

class MappingReader {
 public:
  MappingReader(const Destination& destination, int ranks)
      : destination_(destination),
        target_(destination.target),
        finder_(destination),
        mapping_{std::vector(ranks, -1), std::vector(ranks, 0)},
        taken_(target_.nodes()) {}

  void read(std::string_view text, Format format) {
    if (format == Format::rankfile) return read_rank(text);
    for (const std::string_view item : hw::hostlist_items(text)) {
      if (format == Format::nodes)
        put(placed_, finder_.at(parse_integer(item, "a node's index", 0, target_.nodes() - 1)));
      if (format == Format::slurm) read_hosts(item);
      if (format == Format::mpich) read_ranks(item);
    }
  }

  void put(std::int64_t rank, int node, std::optional<int> slot = {}) {
    if (rank >= std::ssize(mapping_.node))
      throw BadInput("the traffic has only {}", counted(std::ssize(mapping_.node), "rank"));
    if (mapping_.node[rank] >= 0) throw BadInput("rank {} is placed twice", rank);
    if (taken_[node] == target_.slots()[node]) {
      throw BadInput("rank {} is one too many for {}, which takes {}; see --ranks-per-node", rank,
                     destination_.name(node), taken_[node]);
    }
    mapping_.node[rank] = node;
    mapping_.slot[rank] = slot.value_or(taken_[node]);
    ++taken_[node], ++placed_;
  }

  Mapping finish() && {
    if (placed_ < std::ssize(mapping_.node))
      throw BadInput("the file places {} of the {} ranks", placed_, mapping_.node.size());
    return std::move(mapping_);
  }

 private:
  // Open MPI's "+n2" is the third node.
  int node_named(std::string_view host) {
    if (host.starts_with("+n"))
      return static_cast<int>(parse_integer(host.substr(2), "a relative node", 0, target_.nodes() - 1));
    const std::vector<int>& named = finder_.named(host);
    if (named.empty()) throw BadInput("the target has no node {}", host);
    return named.front();
  }

  // Of a socket or a range of cores, only the node matters to the scores.
  void read_rank(std::string_view text) {
    const std::vector<std::string_view> words = split(text, " \t=");
    if (words.size() < 3 || !same_word(words[0], "rank") ||
        (words.size() > 3 && !same_word(words[3], "slot")))
      throw BadInput("expected a line such as 'rank 5=node07 slot=3'");
    const std::int64_t rank = parse_integer(words[1], "the rank");
    const std::string_view core = words.size() > 4 ? words[4] : "";
    if (destination_.is_one_host)
      return put(rank, static_cast<int>(parse_integer(core, "the slot", 0, target_.nodes() - 1)));
    put(rank, node_named(words[2]), to_integer(core));
  }

  void read_hosts(std::string_view item) {
    const std::size_t star = item.find('*');
    const std::int64_t repeats =
        star == std::string_view::npos ? 1 : parse_integer(item.substr(star + 1), "a repeat", 1);
    hw::each_host(item.substr(0, star), [&](std::string_view host) {
      for (std::int64_t repeat = 0; repeat < repeats; ++repeat) put(placed_, node_named(host));
    });
  }

  // One rank, or a range such as 4-7.
  void read_ranks(std::string_view item) {
    const auto [first, last] = NumberRange(item, "a rank");
    for (std::int64_t rank = first; rank <= last; ++rank) {
      while (filling_ + 1 < target_.nodes() && taken_[filling_] == target_.slots()[filling_]) ++filling_;
      put(rank, filling_);
    }
  }

  const Destination& destination_;
  const mapping::Target& target_;
  NodeFinder finder_;
  Mapping mapping_;
  std::vector<int> taken_;
  int placed_ = 0;
  int filling_ = 0;  // the node that MPICH's next rank gets
};

}  // namespace

Format parse_format(std::string_view word) {
  const auto* found = std::ranges::find(kFormats, lower(word));
  if (found == kFormats.end()) throw BadInput("--format '{}' is none of {}", word, fmt::join(kFormats, ", "));
  return static_cast<Format>(found - kFormats.begin());
}

void fit_to_format(Destination& destination, Format format, int ranks) {
  mapping::Target& target = destination.target;
  if (format == Format::bgq) grid_extents(target);
  if (format == Format::slurm && destination.is_one_host)
    throw BadInput("a Slurm hostfile cannot name cores; use --format rankfile");
  // MPICH fills the slots in order, and can leave none out.
  if (format == Format::mpich) target = mapping::occupied(target, mapping::identity(ranks, target));
}

std::string mapping_text(const Mapping& mapping, const Destination& destination, Format format) {
  if (format == Format::mpich) return fmt::format("{}\n", fmt::join(mapping::in_slot_order(mapping), ","));
  fmt::memory_buffer text;
  const fmt::appender out(text);
  for (std::size_t rank = 0; rank < mapping.node.size(); ++rank) {
    const int node = mapping.node[rank];
    if (format == Format::nodes) {
      text.append(std::to_string(destination.indexes[node]));
    } else if (format == Format::slurm) {
      text.append(destination.name(node));
    } else if (format == Format::rankfile) {
      fmt::format_to(out, "rank {}={} slot={}", rank, destination.name(node),
                     core_of(mapping, destination, rank));
    } else {
      runjob::Point point{0, 0, 0, 0, 0, mapping.slot[rank]};
      std::ranges::copy(destination.target.place(node), point.begin());
      fmt::format_to(out, "{}", fmt::join(point, " "));
    }
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

Mapping read_mapping(const Source& source, std::optional<Format> format, const Destination& destination,
                     int ranks) {
  const std::vector<Line> lines = lines_of(source);
  const Line end{source.name, std::max<std::size_t>(1, lines.size())};
  if (!format) format = guess_format(lines);
  MappingReader reader(destination, ranks);
  if (format == Format::bgq) {
    const runjob::Slots slots = runjob::parse_map_file(source, grid_extents(destination.target), ranks).slots;
    end.blame([&] {
      for (int rank = 0; const auto [node, t] : slots) reader.put(rank++, static_cast<int>(node), t);
    });
  }
  for (const Line& line : lines) {
    if (format != Format::bgq && !uncommented(line.text).empty())
      line.blame([&] { reader.read(uncommented(line.text), *format); });
  }
  return end.blame([&] { return std::move(reader).finish(); });
}

}  // namespace tessera::map
