#include "runjob/mapping/support/indexes.h"

#include <numeric>

namespace tessera::mapping {

std::vector<int> first_numbers(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Buckets::Buckets(std::span<const int> key_of, int keys) : first_(keys + 2) {
  for (const int key : key_of) {
    if (key >= 0) ++first_[key + 2];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  items_.resize(first_.back());
  for (std::size_t item = 0; item < key_of.size(); ++item) {
    if (key_of[item] >= 0) items_[first_[key_of[item] + 1]++] = static_cast<int>(item);
  }
}

std::vector<int> positions_in(std::span<const int> order, std::size_t size) {
  std::vector<int> positions(size, -1);
  for (std::size_t at = 0; at < order.size(); ++at) positions[order[at]] = static_cast<int>(at);
  return positions;
}

std::vector<int> picked(std::span<const int> values, std::span<const int> indexes) {
  std::vector<int> result(indexes.size());
  for (std::size_t at = 0; at < indexes.size(); ++at) result[at] = values[indexes[at]];
  return result;
}

}  // namespace tessera::mapping
