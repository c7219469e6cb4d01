#include "hw/cluster/names.h"

#include "hw/hostlist.h"
#include "hw/text/error.h"

namespace tessera::hw {

std::size_t Names::slot_of(std::string_view name) const {
  const std::size_t last = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(name) & last;
  while (slots_[slot] != kVacant && (*this)[slots_[slot]] != name) slot = (slot + 1) & last;
  return slot;
}

std::optional<std::uint32_t> Names::find(std::string_view name) const {
  const std::uint32_t number = slots_[slot_of(name)];
  return number == kVacant ? std::nullopt : std::optional(number);
}

std::uint32_t Names::add(std::string_view name) {
  std::uint32_t& slot = slots_[slot_of(name)];
  if (slot != kVacant) return slot;
  if (size() == kMost) throw BadInput("more nodes or switches than the limit of {}", kMost);
  slot = size();
  starts_.push_back(text_.append(name).size());
  if (size() > slots_.size() / 4) {
    slots_.assign(slots_.size() * 2, kVacant);
    for (std::uint32_t number = 0; number < size(); ++number) slots_[slot_of((*this)[number])] = number;
  }
  return size() - 1;
}

Things Names::add_list(std::string_view hostlist) {
  Things numbers;
  each_host(hostlist, [&](std::string_view name) { numbers.add(add(name)); });
  return numbers;
}

std::string Names::spell(const Things& numbers) const {
  HostlistFolder folder;
  for (const Thing number : numbers) folder.add((*this)[number]);
  return std::move(folder).finish();
}

}  // namespace tessera::hw
