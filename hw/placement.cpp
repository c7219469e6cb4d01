#include "hw/placement.h"

#include <algorithm>

#include "hw/text/words.h"

namespace tessera::hw {

std::string Shape::lengths_text() const {
  std::string text;
  for (const std::uint16_t length : lengths) {
    if (length != 0) text += (text.empty() ? "" : "x") + std::to_string(length);
  }
  return text;
}

std::string Shape::torus_text() const {
  std::string text;
  for (int d = 0; d < axes; ++d) text += (wraps >> d & 1) != 0 ? '1' : '0';
  return text;
}

Shape Shape::from_text(std::string_view lengths, std::string_view torus) {
  Shape shape;
  if (!lengths.empty()) {
    const std::vector<int> parsed = parse_lengths(lengths, "a shape");
    std::copy_n(parsed.begin(), std::min<std::size_t>(parsed.size(), kMostAxes), shape.lengths.begin());
  }
  for (const char bit : torus.substr(0, kMostAxes)) shape.wraps |= (bit == '1' ? 1 : 0) << shape.axes++;
  return shape;
}

}  // namespace tessera::hw
