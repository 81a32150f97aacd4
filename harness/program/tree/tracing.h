#pragma once

#include <set>

#include "program/program.h"
#include "program/tree/tree.h"

// A twin of a program, which writes down what one invocation computes.
namespace tileproof::tree {

struct Tracing {
  std::set<Id> nodes;         // Those to write down.
  uint32_t first_entry = 0;   // In the program's buffer.
  uint32_t most_entries = 0;  // One more follows them, for what all other invocations write.
  // The invocation: a pixel and any sample, the bits of a vertex's position and its material, or a
  // global ID.
  std::vector<uint32_t> invocation;
};

// Whether the node has a value that a trace holds: an entry with a word for each lane.
bool has_traced_value(const Node& node);
// The entry for entering one of a node's blocks, or for getting past the node.
std::array<uint32_t, 4> marker_of(Id node, uint32_t block = kNoBlock);

Program traced(const Program& program, const Tracing& tracing);

}  // namespace tileproof::tree
