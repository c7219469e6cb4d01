#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hw/cluster/rings.h"
#include "hw/cluster/toruses.h"
#include "hw/mask.h"

namespace tessera::partition::pieces {

// A place for a whole job or one of its segments: a stretch of a ring, or a box of a torus.
struct Piece {
  std::uint32_t group = 0;   // the ring or torus
  std::uint32_t form = 0;    // the stretch's length, or the index of the torus's placement
  std::uint32_t anchor = 0;  // the position or cell at which it starts
  std::uint32_t order = 0;   // breaks ties in cost
  std::int64_t cost = 0;     // among the pieces of its group; less is better
};

// One question to a topology: pieces of `size` nodes among the free ones.
struct Query {
  const hw::Mask& free;
  std::uint32_t size = 1;
  bool as_slurm = false;
  bool by_name = false;  // the job has one node in all, which Slurm takes by name on rings
  std::int64_t budget =
      0;  // about one for each node looked at; the answers are incomplete once it is negative
};

// Where one topology has pieces. It is all that differs between Slurm's ring and torus3d.
class Sites {
 public:
  virtual ~Sites() = default;

  // The sizes that a piece can have, ascending.
  virtual std::span<const std::uint32_t> sizes() const = 0;
  virtual std::string size_rule(std::uint32_t size) const = 0;
  // On rings a group carries one segment of a job at most, --exclusive=topo takes whole groups, and -w must
  // name all of a job's nodes.
  virtual bool are_rings() const = 0;
  // No fewer than list() could add for all groups, whatever the size.
  virtual std::size_t most_pieces() const = 0;

  // Groups are tried in this order, least first. Nothing if the group cannot have a piece.
  virtual std::optional<std::int64_t> rank(std::uint32_t group, const Query& query) const = 0;
  // Adds a group's free pieces. It stays within the list's capacity, or else spends the budget.
  virtual void list(std::uint32_t group, Query& query, std::vector<Piece>& pieces) = 0;
  // Sets the costs of what list() has just added for one group.
  virtual void score(std::span<Piece> pieces, const Query& query) = 0;
  virtual void add_nodes(const Piece& piece, hw::Things& nodes) const = 0;
  virtual hw::Shape shape_of(const Piece& /*piece*/) const { return {}; }

  // For the checker: whether these nodes, all of one group, make a piece. Slow and obvious.
  virtual bool is_piece(std::uint32_t group, std::span<const hw::Thing> nodes) const = 0;

 protected:
  static void append(const Piece& piece, Query& query, std::vector<Piece>& pieces) {
    if (pieces.size() < pieces.capacity()) {
      pieces.push_back(piece);
    } else {
      query.budget = -1;
    }
  }
};

std::unique_ptr<Sites> sites_of(const hw::Rings& rings);
std::unique_ptr<Sites> sites_of(const hw::Toruses& toruses);

}  // namespace tessera::partition::pieces
