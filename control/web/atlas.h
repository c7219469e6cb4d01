#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "control/web/questions.h"
#include "control/web/view.pb.h"
#include "hw/machine.h"

namespace tessera::web {

// Where things are on one machine. The daemon names them; this turns the names into units and cable ends.
class Chart {
 public:
  explicit Chart(const protocol::Site::Machine& machine);

  const std::string& text() const { return text_; }
  const hw::Machine& machine() const { return *machine_; }

  void add_units(std::string_view list, view::Subject& to) const;
  // Adds nothing, and says so, if the name is not a cable's.
  bool add_cable(std::string_view name, view::Subject& to) const;

 private:
  std::string text_;
  std::shared_ptr<const hw::Machine> machine_;
  std::map<std::string, view::Subject::Cable, std::less<>> cables_;
};

// The charts of the daemon's machines, each kept until a reload changes its description.
class Atlas {
 public:
  // Lasts until the next call. Throws BadInput.
  const Chart& chart(Questions& ask, const std::string& machine);

 private:
  std::map<std::string, Chart> charts_;
};

}  // namespace tessera::web
