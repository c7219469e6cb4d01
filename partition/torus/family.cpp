#include "partition/torus/family.h"

#include <algorithm>
#include <any>
#include <cstdlib>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "partition/torus/check.h"
#include "partition/torus/first_fit.h"
#include "partition/torus/large.h"
#include "partition/torus/plan.h"
#include "partition/torus/small.h"

namespace tessera::partition::torus {
namespace {

// Accepts anything, for the family's questions to itself.
class Probe final : public Proposals {
 public:
  Goal goal() const override { return Goal::any; }
  bool wants(Cost /*cost*/) const override { return !found_; }
  Claim& draft() override { return claim_ = {}; }
  bool submit(Cost /*cost*/) override { return found_ = true; }
  bool found() const override { return found_; }
  void give_up() override {}

 private:
  Claim claim_;
  bool found_ = false;
};

const Plan& plan_of(const Demand& demand) { return *std::any_cast<Plan>(&demand.plan); }

class BlueGeneFamily final : public Family {
 public:
  explicit BlueGeneFamily(const Hardware& hardware)
      : hardware_(hardware),
        planner_(hardware),
        small_(hardware),
        large_(LargeBlocks::make(hardware, small_)) {}

  void prepare(Demand& demand) const override { planner_.prepare(demand); }

  void propose(const Search& search, Proposals& proposals) override {
    const Plan& plan = plan_of(search.demand);
    const Request& request = search.demand.request;
    const bool small = search.count < kMidplaneNodes;
    if (!small && plan.board.value_or(0) != 0) return;
    if (request.method == Method::baseline && request.bg_pattern.empty()) {
      return small ? small_.propose_first_fit(search, proposals)
                   : propose_first_fit(hardware_, search, plan, proposals);
    }
    if (small) small_.propose_in_split(search, proposals);
    if (!small || !proposals.found()) large_->propose(search, plan, proposals);
  }

  std::optional<std::string> check(const Demand& demand, const Claim& claim) const override {
    return check_block(hardware_, demand.request, claim);
  }

  std::string shortfall(const Search& search) override {
    const Request& request = search.demand.request;
    Request complete = request;
    complete.method.reset();
    if (request.method == Method::baseline && fits(complete, search.count, search.usable, search)) {
      return "first fit finds no block, since it neither wraps round a ring nor passes through midplanes";
    }
    if (!search.demand.required.empty())
      return fmt::format("no free block of {} nodes contains all of -w", search.count);
    const std::string where = request.corner.empty() ? "" : " at " + upper(trim(request.corner));
    if (search.count < kMidplaneNodes) {
      return fmt::format("no block of {} nodes with a live I/O link is free{}", search.count, where);
    }
    const int wanted = static_cast<int>(search.count) / kMidplaneNodes;
    const int free = free_midplanes(search);
    if (free < wanted) return fmt::format("it needs {}, and {} free", counted(wanted, "midplane"), are(free));
    hw::Mask cabled = search.usable;
    cabled.set(
        hw::Run{hardware_.cable(0, 0), hardware_.passage(hardware_.midplanes()) - hardware_.cable(0, 0)});
    if (fits(request, search.count, cabled, search)) {
      return fmt::format(
          "the midplanes for it are free{}, but not the cables and pass-through that would join them", where);
    }
    return fmt::format("{} free, but no block of {} that would serve{}", are(free),
                       counted(wanted, "midplane"), where);
  }

  // First the same size with a looser wish, and then the same wishes at the nearest sizes.
  std::vector<Request> alternatives(const Search& search) override {
    const Request& asked = search.demand.request;
    std::vector<Request> near;
    const auto change = [&](auto&& edit) { edit(near.emplace_back(asked)); };
    if (asked.method == Method::baseline) change([](Request& request) { request.method.reset(); });
    if (!asked.bg_pattern.empty()) change([](Request& request) { request.bg_pattern.clear(); });
    if (asked.bg_rotate == false) change([](Request& request) { request.bg_rotate.reset(); });
    if (asked.bg_connectivity)
      change([](Request& request) { request.bg_connectivity->fill(Connectivity::mesh); });
    if (!asked.corner.empty()) change([](Request& request) { request.corner.clear(); });
    std::vector<std::uint32_t> sizes = planner_.sizes();
    std::ranges::stable_sort(sizes, {}, [&](std::int64_t size) { return std::abs(size - search.count); });
    for (const std::uint32_t size : sizes) {
      if (size != search.count || asked.bg_shape) change([&](Request& request) { resize(request, size); });
    }
    return near;
  }

  std::uint32_t largest(const Search& search) override {
    const std::uint32_t most = std::max(free_midplanes(search), 1) * kMidplaneNodes;
    const std::vector<std::uint32_t>& sizes = planner_.sizes();
    const auto found = std::find_if(sizes.rbegin(), sizes.rend(), [&](std::uint32_t size) {
      return size <= most && fits({}, size, search.usable, search);
    });
    return found == sizes.rend() ? 0 : *found;
  }

 private:
  static std::string are(int midplanes) {
    return counted(midplanes, "midplane") + (midplanes == 1 ? " is" : " are");
  }

  static void resize(Request& request, std::uint32_t nodes) {
    request.bg_shape.reset();
    request.bg_rotate.reset();
    request.bg_pattern.clear();
    request.nodes.clear();
    request.bg_size = nodes;
  }

  bool fits(const Request& request, std::uint32_t nodes, const hw::Mask& usable, const Search& search) {
    Demand demand{.request = request, .counts = {nodes}, .required = search.demand.required};
    prepare(demand);
    Probe probe;
    if (demand.refusal.empty()) propose({demand, nodes, usable, search.state, {}}, probe);
    return probe.found();
  }

  int free_midplanes(const Search& search) const {
    int free = 0;
    for (int midplane = 0; midplane < hardware_.midplanes(); ++midplane) {
      free += search.usable.all(hw::Run{Hardware::board(midplane), kBoards}) &&
              search.usable.test(hardware_.io_service(midplane, 0, kBoards));
    }
    return free;
  }

  const Hardware& hardware_;
  Planner planner_;
  SmallBlocks small_;
  std::unique_ptr<LargeBlocks> large_;
};

}  // namespace

std::unique_ptr<Family> make_family(const hw::bgq::Torus& torus) {
  return std::make_unique<BlueGeneFamily>(torus.hardware());
}

}  // namespace tessera::partition::torus
