#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Charts as inline SVG. Labels are trusted: they are numbers, or have been escaped.
namespace tessera::replay::chart {

inline constexpr int kWidth = 960;  // of the plot, without its margins

// Values run from 0 to `most`, and are labelled as so many `unit`.
struct Axis {
  double most = 1;
  std::string_view unit;
};

struct Series {
  std::string_view name;
  std::string_view colour;
  std::vector<double> values;
};

// The values are evenly spaced along x.
std::string lines(std::string_view title, const Axis& x, std::string_view y_unit,
                  std::span<const Series> series);
// A group of bars for each label.
std::string bars(std::string_view title, std::span<const std::string> labels, std::string_view y_unit,
                 std::span<const Series> series);
// Rows of kWidth cells, from the bottom up. A cell is an index into `colours`, or negative if blank.
std::string raster(std::string_view title, const Axis& x, const Axis& y,
                   std::span<const std::vector<int>> rows, std::span<const std::string_view> colours);

std::string legend(std::span<const Series> series);

}  // namespace tessera::replay::chart
