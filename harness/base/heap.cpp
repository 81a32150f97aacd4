#include "base/heap.h"

#include <malloc.h>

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

}  // namespace tileproof
