#include "base/heap.h"

#include <malloc.h>

#include <algorithm>

#include "base/shortage.h"

namespace tileproof {

// Left alone, glibc learns to keep freed images of up to 32 MB, in each thread's own heap.
void return_large_blocks_when_freed() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

void return_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

// Each thread's own heap takes 64 MB of addresses, used or not, and `ulimit -v` counts them all.
void fit_heaps_to_memory_limit() {
#ifdef __GLIBC__
  if (const std::optional<uint64_t> limit = memory_limit()) {
    mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<uint64_t>(*limit >> 30, 1, 64)));
  }
#endif
}

}  // namespace tileproof
