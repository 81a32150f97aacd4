#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "base/names.h"

// Whether the machine has left this process short of something. A driver that is refused memory or
// a thread may crash, hang or draw wrongly, and none of that says anything about the driver.
namespace tileproof {

TILEPROOF_ENUM(Shortage, none, memory, threads, files, file_size)

// Such as "the machine ran out of memory".
std::string sentence(Shortage shortage);

// What the exception itself says was lacking.
Shortage shortage_behind(const std::exception& error);

// These four are safe in a signal handler.

// The lower of `ulimit -v` and `ulimit -d`, in bytes.
std::optional<uint64_t> memory_limit();
// At some time since the process began, it was so near that limit that a request may have failed.
bool has_neared_memory_limit();
bool can_start_a_thread();
// By the two above, by the thread's errno, and by whether a file can be opened.
Shortage shortage_so_far();

// Drivers keep memory in files, and touching what such a limit cut off raises SIGBUS.
bool has_file_size_limit();

// So little is left, under the limit or in the machine, that a large request may fail.
bool memory_is_scarce();

}  // namespace tileproof
