#pragma once

// Keeps the C library from hoarding freed memory. Only glibc needs telling.
namespace tileproof {

void return_large_blocks_when_freed();
void return_free_memory();

}  // namespace tileproof
