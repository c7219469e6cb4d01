#pragma once

#include "control/cli/requests.h"

// What `tessera reserve` shares with llmkres, llqres, llbind and llrmres.
namespace tessera::cli {

protocol::Reservations make_reservation(protocol::Reserve wanted);
// Those of these names, or all. Throws BadInput for a name that none has.
protocol::Reservations list_reservations(const std::vector<std::string>& names = {});
// Removes none if one of the names is unknown.
void remove_reservations(const std::vector<std::string>& names);
// To none if the name is empty.
protocol::Lines bind_jobs(const std::vector<std::string>& ids, const std::string& reservation);

// A duration as Slurm spells a time limit, in seconds.
std::uint32_t parse_reservation_length(std::string_view text);

}  // namespace tessera::cli
