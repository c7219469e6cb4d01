#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Slurm's hostlists, such as "r[1-2]n[01-18],login". Order and repeats survive in both directions.
namespace tessera::hw {

inline constexpr std::size_t kMostHosts = std::size_t{1} << 20;  // in one list
inline constexpr std::size_t kLongestHost = 255;

// Calls `visit` with each name, which lasts for that call only. Throws BadInput for a malformed list, and
// for one past the limits before it expands the item that passes them.
void each_host(std::string_view list, const std::function<void(std::string_view)>& visit);
std::vector<std::string> expand_hostlist(std::string_view list);

// The pieces between the commas and blanks that stand outside brackets and braces, unexpanded.
std::vector<std::string_view> hostlist_items(std::string_view list);

// Folds names as they come. As in Slurm, only a trailing number folds.
class HostlistFolder {
 public:
  void add(std::string_view name);
  std::string finish() &&;

 private:
  void close_range();
  void close_item();

  std::string text_;
  std::string prefix_;
  std::string ranges_;     // the closed ranges of the open item
  std::size_t names_ = 0;  // in the open item
  std::size_t width_ = 0;  // of the open range's low bound
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

std::string fold_hostlist(std::span<const std::string> names);

// Orders names as people count: n2 before n10.
bool natural_less(std::string_view a, std::string_view b);

}  // namespace tessera::hw
