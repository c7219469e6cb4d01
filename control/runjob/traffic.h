#pragma once

#include <functional>
#include <string>
#include <vector>

#include "control/runjob/options.h"

namespace tessera::runjob {

// For --mapping auto. Without --np, the traffic says how many ranks there are. `admit` may refuse that number
// before the search begins. Throws BadInput.
RankTable map_by_traffic(hw::Layout block, const Options& options,
                         const std::function<void(std::size_t)>& admit);

// Records a job's MPI traffic through Open MPI's monitoring. Each rank leaves a file in a scratch folder
// beside the profile, which real hosts must therefore share.
class Profile {
 public:
  explicit Profile(const std::string& path);  // throws BadInput if it could not be written
  Profile(const Profile&) = delete;
  ~Profile();

  std::vector<std::string> environment() const;
  // False, with any earlier profile untouched, unless every rank has left its file.
  bool write(std::size_t ranks) const;

 private:
  std::string prefix() const { return folder_ + "/rank"; }

  std::string path_;
  std::string folder_;
};

}  // namespace tessera::runjob
