#include <algorithm>
#include <set>

#include "hw/cluster/groups.h"
#include "hw/cluster/tree.h"
#include "hw/hostlist.h"

namespace tessera::hw {

// Checks a tree's records, and grows a true tree from each root.
class Tree::Builder {
 public:
  Builder(Tree& tree, std::span<const Record> records) : tree_(tree), records_(records) {}

  void build(Names& nodes) {
    for (const Record& record : records_) declare(tree_.names_, record.line, record.name, "switch");
    tree_.switches_.resize(records_.size());
    for (std::uint32_t id = 0; id < records_.size(); ++id)
      records_[id].line.blame([&] { connect(id, nodes); });
    marks_.assign(records_.size(), Mark::unseen);
    for (std::uint32_t id = 0; id < records_.size(); ++id) measure(id, 0);

    switch_root_.assign(records_.size(), kNone);
    node_root_.assign(nodes.size(), kNone);
    tree_.leaves_.assign(nodes.size(), kNone);
    for (std::uint32_t id = 0; id < records_.size(); ++id) {
      if (tree_.switches_[id].parent == kNone) records_[id].line.blame([&] { plant(id); });
    }
  }

 private:
  enum class Mark : std::uint8_t { unseen, open, measured };
  static constexpr std::size_t kMostLinks = std::size_t{1} << 26;
  static constexpr std::size_t kMostBranches = std::size_t{1} << 21;

  void spend(std::size_t links) {
    links_ += links;
    if (links_ > kMostLinks)
      throw BadInput("the tree passes the limit of {} links, counted below each root", kMostLinks);
  }

  void connect(std::uint32_t id, Names& nodes) {
    const Record& record = records_[id];
    if (!record.nodes.empty() && !record.switches.empty()) {
      throw BadInput("switch {} has both nodes and children; a tree's switch has one or the other",
                     record.name);
    }
    Switch& self = tree_.switches_[id];
    self.link_speed = record.link_speed;
    self.nodes = nodes.add_list(record.nodes);
    each_host(record.switches, [&](std::string_view name) {
      const auto child = tree_.names_.find(name);
      if (!child) throw BadInput("switch {} has the child {}, which is not declared", record.name, name);
      self.children.add(*child);
      if (tree_.switches_[*child].parent == kNone) tree_.switches_[*child].parent = id;
    });
    // Reading a name costs about as much as following sixteen links later.
    spend(std::size_t{16} * (self.nodes.size() + self.children.size()));
  }

  int measure(std::uint32_t id, int depth) {
    const Record& record = records_[id];
    Switch& self = tree_.switches_[id];
    if (marks_[id] == Mark::open) record.line.fail("switch {} is below itself", record.name);
    if (depth + self.level >= kMostLevels)
      record.line.fail("the tree is deeper than the limit of {} levels", kMostLevels);
    if (marks_[id] == Mark::measured) return self.level;
    marks_[id] = Mark::open;
    for (const std::uint32_t child : self.children)
      self.level = std::max(self.level, 1 + measure(child, depth + 1));
    marks_[id] = Mark::measured;
    return self.level;
  }

  void plant(std::uint32_t root) {
    std::vector<Branch>& branches = tree_.branches_;
    const std::uint32_t first = branches.size();
    if (!grow(root, root, kNone, outlines_.size())) return;
    if (!outlines_.insert(outline(first)).second) return branches.resize(first);
    if (branches.size() > kMostBranches)
      throw BadInput("the roots together have more than {} switches below them", kMostBranches);
    for (std::uint32_t branch = first; branch < branches.size(); ++branch) {
      for (const Thing node : branches[branch].nodes)
        tree_.leaves_[node] = std::min(tree_.leaves_[node], branch);
    }
  }

  // False if no node is below it that this root has not reached yet.
  bool grow(std::uint32_t id, std::uint32_t root, std::uint32_t parent, std::uint32_t rank) {
    if (std::exchange(switch_root_[id], root) == root) return false;
    std::vector<Branch>& branches = tree_.branches_;
    const Switch& self = tree_.switches_[id];
    spend(self.nodes.size() + self.children.size());
    const std::uint32_t index = branches.size();
    branches.push_back({.id = id, .parent = parent, .rank = rank});
    for (const Thing node : self.nodes) {
      if (std::exchange(node_root_[node], root) != root) branches[index].nodes.add(node);
    }
    std::uint32_t grown = 0;
    for (const std::uint32_t child : self.children) grown += grow(child, root, index, grown) ? 1 : 0;
    branches[index].end = branches.size();
    if (grown == 0 && branches[index].nodes.empty()) branches.pop_back();
    return branches.size() > index;
  }

  // The shape and the leaves of the last tree, without the names of its upper switches.
  std::vector<std::uint32_t> outline(std::uint32_t first) const {
    std::vector<std::uint32_t> numbers;
    for (const Branch& branch : tree_.branches().subspan(first)) {
      numbers.push_back(branch.end - first);
      numbers.push_back(branch.nodes.empty() ? kNone : branch.id);
    }
    return numbers;
  }

  Tree& tree_;
  std::span<const Record> records_;
  std::size_t links_ = 0;
  std::vector<Mark> marks_;
  std::vector<std::uint32_t> switch_root_;  // the last root that reached it
  std::vector<std::uint32_t> node_root_;
  std::set<std::vector<std::uint32_t>> outlines_;
};

Tree::Tree(std::string name, Names& nodes, std::span<const Record> records) : Fabric(std::move(name), nodes) {
  Builder(*this, records).build(nodes);
}

}  // namespace tessera::hw
