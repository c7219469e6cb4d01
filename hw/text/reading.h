#pragma once

// What the readers of users' files and options share.

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "hw/text/error.h"

namespace tessera {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// Opens a file, or standard input for "-". Throws BadInput.
File open_input(const std::string& path);
// What messages call it.
std::string input_name(const std::string& path);

// Of the environment; empty if it is not set.
std::string variable(const char* name);

// What stands before a '#', trimmed.
std::string_view uncommented(std::string_view text);

// The start of a user's text, fit to stand in a message.
std::string excerpt(std::string_view text, std::size_t longest = 40);

}  // namespace tessera
