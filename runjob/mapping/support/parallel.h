#pragma once

#include <functional>

// Compiles a hot loop twice on x86-64, and picks the AVX2 version at load time where the host has it.
// Arm's baseline already has vector instructions. TSan is not ready at load time.
#if defined(__x86_64__) && !defined(__clang__) && !defined(_GLIBCXX_TSAN)
#define TESSERA_VECTORIZED [[gnu::target_clones("avx2", "default")]]
#else
#define TESSERA_VECTORIZED
#endif

namespace tessera::mapping {

// Runs task(0) to task(count - 1) on up to `threads` threads, or on every core that this process may use
// if that is 0. Tasks must not depend on each other. The first exception is thrown again here.
// A call from inside a task runs on that task's thread, unless the task is the only one.
void in_parallel(int threads, int count, const std::function<void(int)>& task);

// The same for many small items: each task gets a range of them, whose bounds depend on `items` alone.
inline constexpr int kRanges = 64;
void in_ranges(int threads, int items, const std::function<void(int range, int begin, int end)>& task);

}  // namespace tessera::mapping
