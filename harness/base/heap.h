#pragma once

// Keeps the C library from hoarding freed memory. Only glibc needs telling.
namespace tileproof {

void return_large_blocks_when_freed();
void return_free_memory();
// Before the first thread starts.
void fit_heaps_to_memory_limit();

}  // namespace tileproof
