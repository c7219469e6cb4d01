#include "runjob/mapping/formats/traffic_file.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "hw/text/error.h"
#include "hw/text/reading.h"
#include "runjob/mapping/formats/matrix.h"
#include "runjob/mapping/formats/monitoring.h"
#include "runjob/mapping/formats/patterns.h"

namespace tessera::mapping {

Traffic read_traffic(const std::string& spec, int ranks) {
  struct stat status {};
  const bool exists = spec == "-" || stat(spec.c_str(), &status) == 0;
  if (!exists && is_pattern(spec) && spec.find(':') != std::string::npos) return pattern_traffic(spec, ranks);
  if (auto profile = read_monitoring(spec)) return std::move(*profile);
  if (S_ISDIR(status.st_mode))
    throw BadInput("{}: the folder has no monitoring files, PREFIX.RANK.prof", spec);
  if (!exists && (is_pattern(spec) || spec.find(':') != std::string::npos))
    return pattern_traffic(spec, ranks);
  return read_matrix(spec);
}

void write_matrix_market(const Traffic& traffic, std::FILE* file) {
  const bool whole = traffic.scale() == 1;
  std::size_t entries = 0;
  traffic.each_sender([&](int, std::span<const Edge> sent) { entries += sent.size(); });
  fmt::print(file, "%%MatrixMarket matrix coordinate {0} general\n% bytes, row = sender\n{1} {1} {2}\n",
             whole ? "integer" : "real", traffic.ranks(), entries);
  traffic.each_sender([&](int rank, std::span<const Edge> sent) {
    for (const auto& [peer, bytes] : sent) {
      if (whole) {
        fmt::print(file, "{} {} {}\n", rank + 1, peer + 1, bytes);
      } else {
        fmt::print(file, "{} {} {}\n", rank + 1, peer + 1, static_cast<double>(bytes) / traffic.scale());
      }
    }
  });
  if (std::fflush(file) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the matrix");
}

void write_matrix_market(const Traffic& traffic, const std::string& path) {
  const File file(std::fopen(path.c_str(), "we"), std::fclose);
  if (!file) throw BadInput("{}: {}", path, std::strerror(errno));
  write_matrix_market(traffic, file.get());
}

}  // namespace tessera::mapping
