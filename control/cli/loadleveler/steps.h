#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "control/protocol/tessera.pb.h"

// Job steps in the words and layouts that scripts expect of llq.
namespace tessera::cli::loadleveler {

struct State {
  std::string_view code;  // "R"
  std::string_view name;  // "Running"
};

State state_of(const protocol::Job& job);
std::string step_id(const protocol::Job& job, const std::string& host);

// In LoadLeveler a list runs on to the next option, as in "-u alice bob". Moves the operands that are no job
// ids to the end of `list`, if that option was given.
void continue_list(std::vector<std::string>& operands, std::vector<std::string>& list);

// `fields` are as -f takes them: "%id". A raw table has no heading, and "!" between its fields.
void print_table(const protocol::Jobs& jobs, const std::string& host, std::span<const std::string> fields,
                 bool raw);
void print_long(const protocol::Job& job, const std::string& host);

// "Key: value" lines with the colons aligned. Scripts expect the empty ones too.
void print_keys(std::span<const std::pair<std::string, std::string>> fields);

}  // namespace tessera::cli::loadleveler
