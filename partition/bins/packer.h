#pragma once

#include <cstdint>
#include <vector>

#include "partition/bins/flow.h"
#include "partition/bins/stock.h"

namespace tessera::partition::bins {

// Of several attempts, the greatest counts.
enum class Outcome : std::uint8_t { no_room, gave_up, placed };

// The exact search, for when a greedy choice has failed and might be wrong.
//
// Equal pieces are to be cut from sites, each piece from a few sites of one group. That is bin covering, and
// NP-hard, so the search is bounded. It branches only on which sites a piece may use. How many nodes come
// from each is left to a maximum flow, from the pieces through the sites and the quota's layers; branching on
// the amounts as well would multiply every step by the size of a block. Counting settles most questions
// before any search, and the groups are searched one by one before they are searched together.
class Packer {
 public:
  struct Pieces {
    std::uint32_t count = 1;
    std::uint32_t size = 1;
    std::uint32_t sites = 1;  // the most that a piece may use
    std::uint32_t zones = 0;  // with `spread`, the most that those sites may lie in; 0 for any number
    bool spread = false;      // no site serves two pieces
  };

  Packer(Stock& stock, std::uint32_t bin_count, std::uint32_t unit_count);

  void begin(const Pieces& pieces);
  // A forced site is one of the sites of a sole piece, whether it gives a node or not.
  void add_site(hw::Run bins, std::uint32_t zone = 0, bool forced = false);
  // The sites since the last call are a group.
  void end_group();
  // If they are placed, the pieces are picked in the stock.
  Outcome pack();

 private:
  struct Site {
    hw::Run bins;
    std::uint32_t supply;
    std::uint32_t zone;
    bool forced;
    std::uint32_t users = 0;
  };
  struct Group {
    std::uint32_t first, end;  // its sites: the forced ones, then by falling supply
    std::uint32_t most;        // pieces, at the very most
    std::uint32_t later = 0;   // likewise, in the groups after it that are searched with it
  };
  // A piece under construction.
  struct Draft {
    std::uint32_t group;
    std::uint32_t before;     // pieces already in the group
    std::uint32_t first = 0;  // site
    std::uint32_t sites = 0;
    std::uint32_t zones = 0;
    std::uint32_t got = 0;
  };

  std::uint32_t most_pieces(std::span<const Site> sites) const;
  Quota::Layer common_layer(const Group& group) const;
  bool may_fit();
  void build_network();
  bool find_most(std::uint32_t group);
  void pick_nodes();

  bool start_piece(std::uint32_t group, std::uint32_t before, std::uint32_t from);
  bool add_to_piece(const Draft& draft, std::uint32_t from);
  bool try_site(Draft draft, std::uint32_t site);
  bool hopeless(const Draft& draft, std::uint32_t site, std::uint64_t onward) const;
  bool redundant(std::uint32_t group, std::uint32_t site) const;
  bool opens_zone(const Draft& draft, std::uint32_t site) const;
  bool sites_are_alike() const { return !stock_.quota().binds() && pieces_.zones == 0; }

  Flow::Vertex layer_vertex(Quota::Layer layer) const { return layer + 1; }  // kNone gives the sink
  Flow::Vertex site_vertex(std::uint32_t site) const { return 1 + stock_.quota().left.size() + site; }
  Flow::Vertex piece_vertex(std::uint32_t piece) const { return site_vertex(sites_.size()) + piece; }

  Stock& stock_;
  Flow flow_;
  Pieces pieces_;
  std::vector<Site> sites_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> through_layer_;
  std::vector<std::uint32_t> chosen_;  // the sites of all pieces so far

  std::uint32_t done_ = 0;    // pieces
  std::uint32_t target_ = 0;  // rises with each success, up to `enough_`
  std::uint32_t enough_ = 0;
  std::int64_t steps_ = 0;  // left
};

}  // namespace tessera::partition::bins
