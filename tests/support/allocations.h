#pragma once

#include <cstddef>

namespace tessera {

// How often this thread has called operator new. Link test_allocations to use it.
std::size_t allocations();

}  // namespace tessera
