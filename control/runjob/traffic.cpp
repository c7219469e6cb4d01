#include "control/runjob/traffic.h"

#include <cstring>
#include <filesystem>

#include "runjob/mapping/formats/traffic_file.h"
#include "runjob/mapping/mapper.h"

namespace tessera::runjob {

RankTable map_by_traffic(hw::Layout block, const Options& options,
                         const std::function<void(std::size_t)>& admit) {
  const mapping::Effort effort = mapping::parse_effort(options.effort);
  Placing placing = options.placing;
  placing.mapping = kLetters;
  RankTable table = place_ranks(std::move(block), placing);
  const mapping::Traffic traffic = mapping::read_traffic(options.traffic, table.size());
  const std::size_t ranks = traffic.ranks();
  if (ranks > table.size() || (placing.ranks != 0 && ranks != placing.ranks)) {
    throw BadInput("--traffic {} has {} ranks, but {} {}", options.traffic, ranks,
                   placing.ranks != 0 ? "--np is" : "with this --ranks-per-node the nodes take",
                   table.size());
  }
  admit(ranks);
  const mapping::Result result =
      mapping::map(traffic, mapping::Target(table.region.layout, table.ranks_per_node), {.effort = effort});
  table.mapping.slots.resize(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    table.mapping.slots[rank] = {static_cast<std::uint32_t>(result.mapping.node[rank]),
                                 static_cast<std::uint32_t>(result.mapping.slot[rank])};
  }
  return table;
}

Profile::Profile(const std::string& path)
    : path_(std::filesystem::absolute(path)), folder_(path_ + ".XXXXXX") {
  if (std::filesystem::is_directory(path_)) throw BadInput("--profile {}: this is a folder", path);
  if (::mkdtemp(folder_.data()) == nullptr) throw BadInput("--profile {}: {}", path, std::strerror(errno));
}

Profile::~Profile() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::vector<std::string> Profile::environment() const {
  return {"OMPI_MCA_pml=ob1,monitoring", "OMPI_MCA_pml_monitoring_enable=2",
          "OMPI_MCA_pml_monitoring_enable_output=3", "OMPI_MCA_pml_monitoring_filename=" + prefix()};
}

bool Profile::write(std::size_t ranks) const {
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    if (!std::filesystem::exists(fmt::format("{}.{}.prof", prefix(), rank))) return false;
  }
  mapping::write_matrix_market(mapping::read_traffic(prefix()), path_);
  return true;
}

}  // namespace tessera::runjob
