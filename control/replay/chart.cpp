#include "control/replay/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tessera::replay::chart {
namespace {

constexpr int kHeight = 192;

// 1, 2 or 5 times a power of ten, so that there are about so many ticks.
double tick_step(double most, int ticks) {
  const double power = std::pow(10, std::floor(std::log10(most / ticks)));
  for (const int factor : {1, 2, 5}) {
    if (most / ticks <= factor * power) return factor * power;
  }
  return 10 * power;
}

Axis axis_for(std::span<const Series> series, std::string_view unit) {
  double most = 0;
  for (const Series& each : series) {
    for (const double value : each.values) most = std::max(most, value);
  }
  if (most == 0) return {1, unit};
  const double step = tick_step(most, 5);
  return {std::ceil(most / step - 1e-6) * step, unit};
}

double height_of(double value, const Axis& y) { return kHeight * (1 - value / y.most); }

std::string x_ticks(const Axis& x) {
  std::string svg;
  const double step = tick_step(x.most, 12);
  for (int tick = 0; tick * step <= x.most; ++tick) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:g}</text>)",
                       kWidth * tick * step / x.most, kHeight + 16, tick * step);
  }
  return svg + fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", kWidth / 2, kHeight + 33,
                           x.unit);
}

std::string framed(std::string_view title, const Axis& y, const std::string& plot) {
  std::string svg = fmt::format(R"(<svg role="img" aria-label="{}" viewBox="-66 -10 {} {}">)", title,
                                kWidth + 84, kHeight + 50);
  const double step = tick_step(y.most, 5);
  for (int tick = 0; tick * step <= y.most * (1 + 1e-6); ++tick) {
    svg += fmt::format(
        R"(<path class="grid" d="M0 {0:.1f}h{1}"/><text x="-6" y="{0:.1f}" dy="4" text-anchor="end">{2:g}</text>)",
        height_of(tick * step, y), kWidth, tick * step);
  }
  svg += fmt::format(R"svg(<text transform="rotate(-90)" x="{}" y="-54" text-anchor="middle">{}</text>)svg",
                     -kHeight / 2, y.unit);
  return svg + plot + "</svg>\n";
}

}  // namespace

std::string lines(std::string_view title, const Axis& x, std::string_view y_unit,
                  std::span<const Series> series) {
  const Axis y = axis_for(series, y_unit);
  std::string plot = x_ticks(x);
  for (auto each = series.rbegin(); each != series.rend(); ++each) {  // the first on top
    plot += fmt::format(R"(<polyline stroke="{}" points=")", each->colour);
    for (std::size_t i = 0; i < each->values.size(); ++i) {
      plot += fmt::format("{:.1f},{:.1f} ", kWidth * (i + 0.5) / each->values.size(),
                          height_of(each->values[i], y));
    }
    plot += "\"/>";
  }
  return framed(title, y, plot);
}

std::string bars(std::string_view title, std::span<const std::string> labels, std::string_view y_unit,
                 std::span<const Series> series) {
  const Axis y = axis_for(series, y_unit);
  std::string plot;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const double group = static_cast<double>(kWidth) / labels.size();
    const double width = std::min(group / (series.size() + 1), 48.0);
    double left = group * (i + 0.5) - width * series.size() / 2;
    plot += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", group * (i + 0.5),
                        kHeight + 16, labels[i]);
    for (const Series& each : series) {
      const double top = height_of(each.values[i], y);
      plot += fmt::format(
          R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"><title>{}: {:.2f} {}</title></rect>)",
          left, top, width - 1, kHeight - top, each.colour, each.name, each.values[i], y_unit);
      left += width;
    }
  }
  return framed(title, y, plot);
}

// One path for each colour, with a stroke for each stretch of a row.
std::string raster(std::string_view title, const Axis& x, const Axis& y,
                   std::span<const std::vector<int>> rows, std::span<const std::string_view> colours) {
  std::vector<std::string> paths(colours.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (auto first = rows[row].begin(); first != rows[row].end();) {
      const auto end = std::find_if(first, rows[row].end(), [&](int cell) { return cell != *first; });
      if (*first >= 0) paths[*first] += fmt::format("M{} {}h{}", first - rows[row].begin(), row, end - first);
      first = end;
    }
  }
  const double row_height = static_cast<double>(kHeight) / rows.size();
  std::string plot =
      x_ticks(x) +
      fmt::format(R"svg(<g shape-rendering="crispEdges" transform="translate(0 {:.3f}) scale(1 {:.4f})">)svg",
                  kHeight - row_height / 2, -row_height);
  for (std::size_t i = 0; i < paths.size(); ++i)
    plot += fmt::format(R"(<path stroke="{}" d="{}"/>)", colours[i], paths[i]);
  return framed(title, y, plot + "</g>");
}

std::string legend(std::span<const Series> series) {
  std::string html = R"(<p class="legend">)";
  for (const Series& each : series)
    html += fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", each.colour, each.name);
  return html + "</p>\n";
}

}  // namespace tessera::replay::chart
