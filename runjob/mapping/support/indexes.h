#pragma once

// Lists of small numbers, such as ranks and nodes, that index each other.

#include <span>
#include <vector>

namespace tessera::mapping {

// 0, 1, ..., count - 1.
std::vector<int> first_numbers(std::size_t count);

// Items sorted by a small key, such as ranks by their node. Items whose key is -1 are left out.
class Buckets {
 public:
  Buckets(std::span<const int> key_of, int keys);

  std::span<const int> operator[](int key) const {
    return {items_.data() + first_[key], items_.data() + first_[key + 1]};
  }
  const std::vector<int>& items() const { return items_; }

 private:
  std::vector<int> first_;
  std::vector<int> items_;
};

// Where each of the numbers below `size` stands in `order`, or -1.
std::vector<int> positions_in(std::span<const int> order, std::size_t size);
// The values at these indexes.
std::vector<int> picked(std::span<const int> values, std::span<const int> indexes);

}  // namespace tessera::mapping
