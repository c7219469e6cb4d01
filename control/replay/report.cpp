#include "control/replay/report.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "control/replay/chart.h"
#include "hw/text/words.h"

namespace tessera::replay {
namespace {

using chart::Series;

constexpr int kPoints = 160;
constexpr std::uint32_t kMostRows = 96;
constexpr std::array<std::string_view, kContenders.size()> kPolicyColours{"#0072b2", "#d55e00", "#009e73",
                                                                          "#999999"};
constexpr std::array<std::string_view, 5> kSizeColours{"#f0c93d", "#7ac36a", "#2a9d9f", "#3b5ba5", "#46135e"};

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1060px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; margin-bottom: 0; overflow-wrap: anywhere } h2 { font-size: 1.15em; margin: 1.6em 0 0 } h3 { font-size: 1em; margin: .6em 0 0 }
p { margin: .3em 0; color: #4b5666 }
.wide { overflow-x: auto } table { border-collapse: collapse; margin: 1em 0; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: right; padding: .3em .7em; border-bottom: 1px solid #dde2e8; white-space: nowrap } th:first-child, td:first-child { text-align: left }
svg { width: 100%; font-size: 12px } text { fill: #4b5666 } .grid { stroke: #e4e8ed }
polyline { fill: none; stroke-width: 1.5; stroke-linejoin: round }
.legend span { margin-right: 1.3em; display: inline-block } .legend i { display: inline-block; width: .8em; height: .8em; margin-right: .4em }
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    html +=
        std::string_view("<>&\"'").find(c) == text.npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  }
  return html;
}

std::string table_row(std::string_view tag, const std::vector<std::string>& cells) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) html += fmt::format("<{0}>{1}</{0}>", tag, cell);
  return html + "</tr>\n";
}

class Page {
 public:
  Page(const Scenario& scenario, std::span<const Outcome> outcomes)
      : scenario_(scenario), outcomes_(outcomes), first_(scenario.trace.jobs.front().submit) {
    for (const Outcome& outcome : outcomes) span_ = std::max(span_, outcome.summary.makespan);
    time_ = span_ > 4 * 86400 ? chart::Axis{span_ / 86400.0, "days"} : chart::Axis{span_ / 3600.0, "hours"};
  }

  std::string figures() const {
    std::string html = "<div class=\"wide\"><table>\n" + table_row("th", summary_headings());
    std::string notes;
    for (const Outcome& outcome : outcomes_) {
      const Schedule& schedule = outcome.schedule;
      html += table_row("td", summary_cells(outcome));
      notes += fmt::format("<p><b>{}</b>: {}.", schedule.contender->name, schedule.contender->summary);
      if (!schedule.never.empty())
        notes += fmt::format(" {} could never run.", counted(schedule.never.size(), "job"));
      if (const auto count = outcome.summary.interrupted)
        notes += fmt::format(" Failures ended {}.", counted(count, "run"));
      notes += "</p>\n";
    }
    return html + "</table></div>\n" + notes;
  }

  std::string utilization() const {
    return over_time("Utilization", "% of nodes", [&](const Run& run, std::vector<double>& points) {
      spread(run.start, run.end, 100.0 * run.node_count / scenario_.node_count(), points);
    });
  }

  std::string queue_length() const {
    return over_time("Queue length", "waiting jobs", [&](const Run& run, std::vector<double>& points) {
      spread(run.queued, run.start, 1, points);
    });
  }

  // By the size in the log, which is the same under every policy.
  std::string waits_by_size() const {
    std::map<std::uint32_t, std::size_t> groups;  // by the power of two above
    for (const Outcome& outcome : outcomes_) {
      for (const Run& run : outcome.schedule.runs) groups[std::bit_ceil(run.job->nodes)];
    }
    std::vector<std::string> labels;
    for (auto& [most, index] : groups) {
      index = labels.size();
      labels.push_back(fmt::format("&le;{}", std::min(most, scenario_.node_count())));
    }
    const std::vector<Series> series = by_policy([&](const Schedule& schedule) {
      std::vector<double> means(labels.size());
      std::vector<double> counts(labels.size());
      for (const auto& [run, wait] : finished_jobs(schedule)) {
        const std::size_t group = groups.at(std::bit_ceil(run->job->nodes));
        means[group] += (wait / 3600.0 - means[group]) / ++counts[group];
      }
      return means;
    });
    return "<h2>Mean wait by job size, in nodes</h2>\n" + chart::legend(series) +
           chart::bars("Mean wait by job size", labels, "hours", series);
  }

  std::string machines() const {
    const std::vector<Series> sizes{{"up to 1/128 of the machine", kSizeColours[0]},
                                    {"1/32", kSizeColours[1]},
                                    {"1/8", kSizeColours[2]},
                                    {"1/2", kSizeColours[3]},
                                    {"more", kSizeColours[4]}};
    std::string html =
        "<h2>The machine over time</h2>\n<p>Each row is a place in the machine, coloured by the size "
        "of the job that holds it. White is idle.</p>\n" +
        chart::legend(sizes);
    for (const Outcome& outcome : outcomes_) {
      const std::string_view name = outcome.schedule.contender->name;
      html += fmt::format("<h3>{}</h3>\n", name) +
              chart::raster(fmt::format("The machine under {}", name), time_,
                            {1.0 * scenario_.node_count(), "node"}, samples(outcome.schedule), kSizeColours);
    }
    return html;
  }

 private:
  std::vector<Series> by_policy(const auto& values_of) const {
    std::vector<Series> series;
    for (const Outcome& outcome : outcomes_) {
      const Contender* contender = outcome.schedule.contender;
      series.push_back(
          {contender->name, kPolicyColours[contender - kContenders.data()], values_of(outcome.schedule)});
    }
    return series;
  }

  std::string over_time(std::string_view title, std::string_view unit, const auto& add) const {
    const std::vector<Series> series = by_policy([&](const Schedule& schedule) {
      std::vector<double> points(kPoints);
      for (const Run& run : schedule.runs) add(run, points);
      return points;
    });
    return fmt::format("<h2>{}</h2>\n", title) + chart::legend(series) +
           chart::lines(title, time_, unit, series);
  }

  double position(db::Time time, int width) const {
    return static_cast<double>(time - first_) * width / span_;
  }

  // Each point is the mean over its stretch of time.
  void spread(db::Time from, db::Time to, double value, std::vector<double>& points) const {
    const double left = position(from, kPoints);
    const double right = std::min<double>(position(to, kPoints), kPoints);
    for (int i = static_cast<int>(left); i < right; ++i) {
      points[i] += value * (std::min<double>(right, i + 1) - std::max<double>(left, i));
    }
  }

  // A cell shows one unit at one moment.
  std::vector<std::vector<int>> samples(const Schedule& schedule) const {
    const hw::Things units = scenario_.topology().whole().units;
    std::vector<hw::Thing> all(units.begin(), units.end());
    std::ranges::sort(all);
    std::vector<hw::Thing> shown(std::min(units.size(), kMostRows));
    for (std::size_t row = 0; row < shown.size(); ++row) shown[row] = all[row * all.size() / shown.size()];
    std::vector rows(shown.size(), std::vector(chart::kWidth, -1));
    const auto column = [&](db::Time time) { return std::lround(position(time, chart::kWidth)); };
    for (const Run& run : schedule.runs) {
      int size = kSizeColours.size() - 1;
      for (double part = 0.5; size > 0 && run.node_count <= part * scenario_.node_count(); part /= 4) --size;
      for (const hw::Run piece : run.placement.units.runs()) {
        for (auto unit = std::ranges::lower_bound(shown, piece.first);
             unit != shown.end() && *unit < piece.end(); ++unit) {
          std::vector<int>& row = rows[unit - shown.begin()];
          std::fill(row.begin() + column(run.start), row.begin() + column(run.end), size);
        }
      }
    }
    return rows;
  }

  const Scenario& scenario_;
  std::span<const Outcome> outcomes_;
  db::Time first_;
  db::Time span_ = 1;
  chart::Axis time_;
};

}  // namespace

std::string report_page(const std::string& title, const Scenario& scenario,
                        std::span<const Outcome> outcomes) {
  const Page page(scenario, outcomes);
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<p>{2} on {3}, replayed by "
      "Tessera.</p>\n{4}{5}{6}{7}{8}</html>\n",
      escaped(title), kStyle, counted(scenario.trace.jobs.size(), "job"),
      counted(scenario.node_count(), "node"), page.figures(), page.utilization(), page.queue_length(),
      page.waits_by_size(), page.machines());
}

}  // namespace tessera::replay
