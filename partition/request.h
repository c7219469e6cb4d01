#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::partition {

enum class Connectivity : std::uint8_t { mesh, torus, either };

// How to choose among the legal placements.
enum class Method : std::uint8_t {
  best,            // Tessera's own
  baseline,        // the peer's on this topology: IBM's first fit, Slurm's, or the GHC plugin's
  least_blocking,  // Cobalt's; the same as `best` where it has no meaning
};

// The node counts that a job accepts: least, least + step, ... up to most.
struct Counts {
  std::uint32_t least = 1;
  std::uint32_t most = 1;
  std::uint32_t step = 1;

  bool operator==(const Counts&) const = default;
};

// What a job asks for, as its user wrote it: names are not looked up yet, and zero or empty means unsaid.
// The command line, job files, the protocol and the store all use this one grammar.
struct Request {
  std::string partition;  // -p; the engine ignores it

  std::uint32_t bg_size = 0;
  std::optional<std::array<int, 4>> bg_shape;
  std::optional<bool> bg_rotate;                               // true if unsaid
  std::optional<std::array<Connectivity, 4>> bg_connectivity;  // Mesh if unsaid
  std::string corner;
  std::string bg_pattern;  // exact wiring from the corner, for A to D: "T,M101,T1100,T"

  std::vector<Counts> nodes;  // -N
  std::uint32_t tasks = 0;    // -n
  std::uint32_t cores_per_task = 0;
  std::uint32_t tasks_per_node = 0;
  std::string nodelist;  // -w
  std::string exclude;   // -x

  std::uint32_t segment = 0;
  bool consolidate_segments = false;
  bool spread_segments = false;
  bool exclusive = false;       // whole nodes, also where the partition shares them
  bool exclusive_topo = false;  // whole blocks or rings
  std::uint32_t switches = 0;
  std::optional<std::uint32_t> switches_wait;  // seconds; then the scheduler drops `switches`

  std::string resources;  // "power:1000,sharp"
  std::optional<Method> method;

  // Sets one option by its long name, without dashes. A flag's value is empty. Throws BadInput.
  void set(std::string_view option, std::string_view value);
  // Takes every option that `other` gives.
  void overlay(const Request& other);
  // Throws BadInput if two options contradict each other on any machine. Engine::prepare() calls it.
  void validate() const;

  // As command-line options, in one fixed order and spelling, so that equal requests have equal texts.
  std::string text() const;
  // Reads text(), or any spelling that the command line takes. Throws BadInput.
  static Request parse(std::string_view text);

  bool operator==(const Request&) const = default;
};

// An option of the grammar, for the programs that offer it.
struct RequestOption {
  enum class Value : std::uint8_t { none, required, optional };  // an optional value needs "="

  std::string_view name;  // long, without dashes
  char letter = 0;        // short, if it has one
  Value value = Value::required;
  std::string_view placeholder;
  std::string_view help;
};

std::span<const RequestOption> request_options();

// "Mesh", or a word for each dimension where they differ: "Torus Mesh Torus Torus".
std::string connectivity_text(const std::array<Connectivity, 4>& connectivity);

}  // namespace tessera::partition
