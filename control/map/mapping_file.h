#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "control/map/destination.h"
#include "hw/text/source.h"
#include "runjob/mapping/mapping.h"

// Mappings as launchers take them. All of these throw BadInput.
namespace tessera::map {

enum class Format : std::uint8_t {
  nodes,     // each rank's node, by its index
  bgq,       // "A B C D E T"
  rankfile,  // Open MPI's
  slurm,     // SLURM_HOSTFILE
  mpich,     // MPICH_RANK_ORDER: the ranks in the order of the slots
};
Format parse_format(std::string_view word);

// Narrows the target to what the format can say, or throws if that is nothing.
void fit_to_format(Destination& destination, Format format, int ranks);

std::string mapping_text(const mapping::Mapping& mapping, const Destination& destination, Format format);

// Without a format, the text must tell. The mapping is valid for the target.
mapping::Mapping read_mapping(const Source& source, std::optional<Format> format,
                              const Destination& destination, int ranks);

}  // namespace tessera::map
