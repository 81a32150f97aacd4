#pragma once

#include <optional>

#include "plan/use.h"
#include "reference/render.h"
#include "reference/tree/cell.h"

// How generated programs came by one value, for saying which operation a device got wrong.
namespace tileproof::reference {

struct TraceStep {
  tree::Id node = 0;
  // Set where the node's block is entered, or the node is left behind: tree::marker_of.
  std::optional<uint32_t> block;
  std::vector<std::vector<Cell>> operands;  // Empty for a pointer.
  std::vector<Cell> result;
};

struct Account {
  // One invocation, and its steps.
  struct Run {
    const Program* program;
    std::vector<uint32_t> invocation;  // As tree::Tracing has it.
    size_t first_step = 0;
    size_t end_step = 0;
  };

  const Invocation* invocation = nullptr;  // Null if no generated program had a part.
  std::vector<Run> runs;                   // The provoking vertex comes before its fragment.
  std::vector<TraceStep> steps;
  Cell value;
};

// Of the last fragment that reaches a sample, for a channel of one of the images of the result.
Account account_of(const Request& request, size_t texel, int image, int channel);
Account account_of(const DispatchUse& use, std::span<const Contents> textures, size_t texel,
                   int channel);

}  // namespace tileproof::reference
