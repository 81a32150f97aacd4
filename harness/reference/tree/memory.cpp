#include "reference/tree/memory.h"

#include <cstring>

#include "plan/validate.h"

namespace tileproof::reference {

SharedMemory::SharedMemory(const tree::Tree& tree, Bytes buffer, Bytes constants) : tree_(tree) {
  for (const tree::Id id : tree.globals) {
    const tree::Node& node = tree[id];
    if (!node.is_block() && node.storage != tree::Storage::workgroup) continue;
    Extent& extent = extents_[id] = {cells.size(), node.type.size()};
    if (node.storage == tree::Storage::uniform) {
      add_block(node, buffer.first(std::min(buffer.size(), kUniformBytes)), extent);
    } else if (node.is_block()) {
      add_block(node, node.storage == tree::Storage::pushed ? constants : buffer, extent);
    }
    cells.resize(extent.first + extent.count);
  }
}

void SharedMemory::add_block(const tree::Node& node, Bytes bytes, Extent& extent) {
  extent.places = node.layout().places_in(node.type, bytes.size());
  extent.count = extent.places.size();
  extent.fixed = scalars_of(node.type);
  if (extent.count > extent.fixed.size()) {
    const tree::Type* endless = &node.type;
    while (endless->kind == tree::Kind::structure) endless = &endless->members.back();
    extent.repeated = scalars_of(endless->part(0));
  }
  cells.reserve(extent.first + extent.count);
  for (size_t i = 0; i < extent.count; ++i) {
    const tree::Type& type = extent.type_of(i);
    if (extent.places[i] + type.bits / 8U > bytes.size())
      throw InvalidPlan("a block of its program is larger than what the plan gives it");
    uint32_t word = 0;
    std::memcpy(&word, &bytes[extent.places[i]], type.bits / 8);
    cells.push_back(cell_of(type, word, tree_.manner));
  }
}

void SharedMemory::begin_workgroup() {
  for (const auto& [id, extent] : extents_) {
    if (!tree_[id].is_block()) std::fill_n(cells.begin() + extent.first, extent.count, Cell{});
  }
}

}  // namespace tileproof::reference
