#include "hw/cluster/toruses.h"

#include <algorithm>

#include "hw/cluster/keys.h"
#include "hw/text/words.h"

namespace tessera::hw {
namespace {

using Vector3 = Torus3d::Vector;

constexpr std::array<std::string_view, 3> kAxisNames{"x", "y", "z"};

int volume_of(const Vector3& dims) { return dims[0] * dims[1] * dims[2]; }
std::string dims_text(const Vector3& dims) { return fmt::format("{}x{}x{}", dims[0], dims[1], dims[2]); }

// `lengths` are from 1 to `within`, and offsets from 0 to below it. An axis that is left out takes its
// value from `otherwise`, if there is one.
enum class Measure : std::uint8_t { offsets, lengths };
Vector3 read_vector(const Yaml& map, Measure measure, const Vector3& within,
                    std::optional<Vector3> otherwise = {}) {
  map.allow({"x", "y", "z"});
  const int least = measure == Measure::lengths ? 1 : 0;
  Vector3 vector = otherwise.value_or(Vector3{});
  for (std::size_t d = 0; d < vector.size(); ++d) {
    if (otherwise && (!map[kAxisNames[d]] || map[kAxisNames[d]].text() == "0")) continue;
    vector[d] = static_cast<int>(map.required(kAxisNames[d]).integer(least, within[d] - 1 + least));
  }
  return vector;
}

Torus3d::Box read_box(const Yaml& entry, const Vector3& torus) {
  refuse_mistaken_keys(entry, {"dims", "anchor_spacing", "anchor_seed"});
  const Vector3 dims = read_vector(entry.required("dims"), Measure::lengths, torus);
  return {dims, read_vector(entry["anchor_spacing"], Measure::lengths, torus, dims),
          read_vector(entry["anchor_seed"], Measure::offsets, torus, Vector3{})};
}

}  // namespace

Toruses::Toruses(std::string name, Names& nodes, const Yaml& toruses)
    : Grouped(std::move(name), nodes, "torus", "toruses") {
  for (const Yaml& entry : toruses.items()) add_torus(nodes, entry);
}

void Toruses::add_torus(Names& nodes, const Yaml& entry) {
  refuse_mistaken_keys(entry, {"name", "dims", "nodes", "regions", "placements"});
  constexpr int kLongest = Torus3d::kLongest;
  Torus3d& torus = toruses_.emplace_back();
  torus.dims = read_vector(entry.required("dims"), Measure::lengths, {kLongest, kLongest, kLongest});
  cell_count_ += volume_of(torus.dims);
  if (cell_count_ > Names::kMost) entry.line().fail("the toruses pass the limit of {} cells", Names::kMost);
  torus.cells.assign(volume_of(torus.dims), Torus3d::kHole);

  if (!entry["nodes"] == !entry["regions"]) entry.line().fail("a torus needs either 'nodes' or 'regions'");
  Things members = entry["nodes"] ? fill(nodes, entry, {}, torus.dims) : Things();
  const Yaml regions = entry["regions"];
  for (const Yaml& region : regions.items()) {
    refuse_mistaken_keys(region, {"anchor", "dims", "nodes"});
    const Vector3 anchor = read_vector(region["anchor"], Measure::offsets, torus.dims, Vector3{});
    members.add(
        fill(nodes, region, anchor, read_vector(region.required("dims"), Measure::lengths, torus.dims)));
  }
  add_group(entry.line(), entry.required("name").text(), members);

  const Yaml placements = entry["placements"];
  for (const Yaml& box : placements.items()) torus.placements.push_back(read_box(box, torus.dims));
}

Things Toruses::fill(Names& nodes, const Yaml& region, const Vector3& anchor, const Vector3& dims) {
  Torus3d& torus = toruses_.back();
  const Yaml list = region.required("nodes");
  const std::string hostlist = hostlist_in(list);
  Things members = list.line().blame([&] { return nodes.add_list(hostlist); });
  if (std::cmp_not_equal(members.size(), volume_of(dims))) {
    list.line().fail("{} takes {}, not {}", dims_text(dims), counted(volume_of(dims), "node"),
                     members.size());
  }
  for (std::size_t d = 0; d < dims.size(); ++d) {
    if (anchor[d] + dims[d] > torus.dims[d])
      region.line().fail("the region wraps around in {}", kAxisNames[d]);
  }
  coordinates_.resize(nodes.size());
  int i = 0;
  for (const Thing node : members) {
    coordinates_[node] = {anchor[0] + i % dims[0], anchor[1] + i / dims[0] % dims[1],
                          anchor[2] + i / dims[0] / dims[1]};
    Thing& cell = torus.cells[torus.cell_at(coordinates_[node])];
    if (cell != Torus3d::kHole)
      region.line().fail("regions overlap: {} and {} share a cell", nodes[cell], nodes[node]);
    cell = node;
    ++i;
  }
  return members;
}

Layout Toruses::layout(const Placement& placement) const {
  std::vector<Axis> axes(kAxisNames.size(), {Axis::Kind::torus});
  for (const std::uint32_t torus : groups_used(placement.units)) {
    for (std::size_t d = 0; d < axes.size(); ++d)
      axes[d].extent = std::max(axes[d].extent, toruses_[torus].dims[d]);
  }
  return layout_by_group(placement.units, std::move(axes), [&](Thing node, std::vector<int>& coordinates) {
    coordinates.insert(coordinates.end(), coordinates_[node].begin(), coordinates_[node].end());
  });
}

// A cell is a line along x.
Floor Toruses::floor() const {
  Floor floor;
  for (const Torus3d& torus : toruses_) {
    Floor::Panel panel{fmt::format("{} {}", group_name(floor.panels.size()), dims_text(torus.dims))};
    for (int z = 0; z < torus.dims[2]; ++z) {
      for (int y = 0; y < torus.dims[1]; ++y) {
        Floor::Cell line{fmt::format("y{}z{}", y, z), z, y};
        for (const Thing node : std::span(torus.cells).subspan(torus.cell_at({0, y, z}), torus.dims[0])) {
          if (node != Torus3d::kHole) line.units.add(node);
        }
        if (!line.units.empty()) panel.cells.push_back(std::move(line));
      }
    }
    floor.panels.push_back(std::move(panel));
  }
  return floor;
}

Facts Toruses::describe() const {
  std::vector<std::string> dims(toruses_.size());
  std::ranges::transform(toruses_, dims.begin(), dims_text, &Torus3d::dims);
  Facts facts = describe_groups(whole().units.size());
  facts.push_back({"dims", std::move(dims)});
  return facts;
}

std::vector<std::string> Toruses::listing() const {
  std::vector<std::string> lines;
  for (std::uint32_t i = 0; i < toruses_.size(); ++i) {
    lines.push_back(fmt::format("TorusName={} Dims={} Nodes={}", group_name(i), dims_text(toruses_[i].dims),
                                nodes().spell(groups()[i])));
    for (const auto& [dims, spacing, seed] : toruses_[i].placements) {
      lines.push_back(fmt::format("  Placement={} AnchorSpacing={} AnchorSeed={},{},{}", dims_text(dims),
                                  dims_text(spacing), seed[0], seed[1], seed[2]));
    }
  }
  return lines;
}

void Toruses::situate(Thing node, Item& item) const {
  if (group_of(node) == kNoGroup) return;
  const auto& [x, y, z] = coordinates_[node];
  item.parent = group_name(group_of(node));
  item.position = fmt::format("{},{},{}", x, y, z);
}

}  // namespace tessera::hw
