#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

// A fork copies one thread. If a preloaded library has started others, a forked child would wait
// for them for ever. It then runs the program anew instead, and the library starts again with it.
namespace tileproof {

// Memory that outlives a fresh start. No descriptor where a fork is enough.
Descriptor memory_for_a_fresh_start(size_t bytes);

// Runs this process's own command line, which hands it these. That is also right for a program
// that the dynamic loader was told to run. Returns if it cannot be done, as under an emulator.
void start_afresh(const std::vector<int>& descriptors, const std::string& orders);

struct FreshStart {
  std::vector<Descriptor> descriptors;
  std::string orders;
};

// What start_afresh handed to this process, if that began it.
std::optional<FreshStart> take_fresh_start();

}  // namespace tileproof
