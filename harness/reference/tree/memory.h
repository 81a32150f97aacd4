#pragma once

#include <map>

#include "base/bytes.h"
#include "reference/tree/cell.h"

namespace tileproof::reference {

// The variables that invocations share: a plan's blocks, and a workgroup's own.
class SharedMemory {
 public:
  struct Extent {
    size_t first = 0;
    size_t count = 0;
    std::vector<uint32_t> places;  // Of a block's scalars, in bytes.
    // The types of its fixed scalars, and of one element of an array that runs to its end.
    std::vector<tree::Type> fixed;
    std::vector<tree::Type> repeated;

    const tree::Type& type_of(size_t index) const {
      return index < fixed.size() ? fixed[index]
                                  : repeated[(index - fixed.size()) % repeated.size()];
    }
  };

  // Throws InvalidPlan for a block that does not fit its bytes.
  SharedMemory(const tree::Tree& tree, Bytes buffer, Bytes constants);

  const Extent& extent_of(tree::Id variable) const { return extents_.at(variable); }
  void begin_workgroup();

  std::vector<Cell> cells;
  // For each cell of a dispatch, the invocation after the last that wrote it, or else 0.
  std::vector<uint32_t> writers;

 private:
  void add_block(const tree::Node& node, Bytes bytes, Extent& extent);

  const tree::Tree& tree_;
  std::map<tree::Id, Extent> extents_;
};

}  // namespace tileproof::reference
