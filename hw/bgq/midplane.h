#pragma once

#include <array>
#include <string>

// What is the same in every Blue Gene/Q: the inside of a midplane, and the small blocks that it can be cut
// into.
namespace tessera::hw::bgq {

inline constexpr int kDimensions = 4;  // A to D are cabled; E stays inside a node board
inline constexpr int kBoards = 16;     // node boards in a midplane
inline constexpr int kBoardNodes = 32;
inline constexpr int kMidplaneNodes = kBoards * kBoardNodes;
inline constexpr int kNodeCores = 16;
inline constexpr int kMostMidplanes = 512;
inline constexpr int kLongestRing = 16;

using Coordinates = std::array<int, kDimensions>;  // or lengths, in midplanes
using NodeCoordinates = std::array<int, kDimensions + 1>;

inline constexpr NodeCoordinates kMidplaneShape{4, 4, 4, 4, 2};

constexpr char letter(int dimension) { return static_cast<char>('A' + dimension); }
constexpr int volume(const Coordinates& lengths) { return lengths[0] * lengths[1] * lengths[2] * lengths[3]; }
inline std::string lengths_text(const Coordinates& lengths) {
  std::string text;
  for (const int length : lengths) text += (text.empty() ? "" : "x") + std::to_string(length);
  return text;
}

// The bit of a board's number that says which half of a dimension it is in.
inline constexpr Coordinates kBoardBit{4, 8, 1, 2};

constexpr int board_at(const NodeCoordinates& node) {
  int board = 0;
  for (int d = 0; d < kDimensions; ++d) board += node[d] / 2 * kBoardBit[d];
  return board;
}

// A board in the upper half of a dimension is mirrored in it, and N08 to N15 are mirrored in E as well.
constexpr int card_at(const NodeCoordinates& node) {
  constexpr Coordinates kCardBits{29, 3, 1, 12};
  int card = 7 * (node[4] ^ node[1] / 2);
  for (int d = 0; d < kDimensions; ++d) card ^= node[d] == 1 || node[d] == 2 ? kCardBits[d] : 0;
  return card;
}

// The lowest node of a board.
constexpr NodeCoordinates corner_of(int board) {
  NodeCoordinates corner{};
  for (int d = 0; d < kDimensions; ++d) corner[d] = (board & kBoardBit[d]) != 0 ? 2 : 0;
  return corner;
}

// The shape, in nodes, of 1, 2, 4, 8 or 16 aligned boards. A dimension wraps where it is as long as the
// midplane.
constexpr NodeCoordinates shape_of_boards(int boards) {
  NodeCoordinates shape = corner_of(boards - 1);
  for (int& length : shape) length += 2;
  return shape;
}

// Calls `visit` for each point of a box, in row-major order.
template <std::size_t N>
constexpr void each_point(const std::array<int, N>& lengths, auto&& visit) {
  std::array<int, N> point{};
  for (std::size_t d = N; d > 0;) {
    visit(static_cast<const std::array<int, N>&>(point));
    for (d = N; d > 0 && ++point[d - 1] == lengths[d - 1]; --d) point[d - 1] = 0;
  }
}

}  // namespace tessera::hw::bgq
