#pragma once

#include "program/tree/declarations.h"

namespace tileproof::tree {

spv::Op core_opcode_of(Op op);

// Writes the nodes that lie within one basic block, with every variable in memory.
class Instructions {
 public:
  Instructions(const Tree& tree, const Interface& interface, Read read);

  // Appends an instruction with a result to the code, and gives that.
  uint32_t result(spv::Op op, uint32_t type, Words operands, uint16_t marks = 0);
  uint32_t result(spv::Op op, const Type& type, Words operands, uint16_t marks = 0) {
    return result(op, module.type_of(type), std::move(operands), marks);
  }
  void decorate(uint32_t id, uint16_t marks);
  // A node's inputs, and then its literals.
  Words operands_of(const Node& node);
  // One for a value or a pointer, and two for a texture and its sampler.
  Words types_of_parameter(const Node& parameter);
  void write(Id id);

  ModuleWriter module;
  Declarations declarations;
  std::vector<Emitted> emitted;  // By node.
  Words code;

 private:
  uint32_t address_of(Id pointer);
  uint32_t load(const Node& node);
  uint32_t without_layout(uint32_t id, const Type& type, const BlockLayout& layout);
  uint32_t select(const Node& node);
  uint32_t image_alone(Id image);
  uint32_t storage_image();
  uint32_t on_texture(const Node& node);
  uint32_t read_attachment(const Node& node);
  uint32_t atomic(const Node& node);
  void need_demotion();
  uint32_t value_of(const Node& node);

  const Tree& tree_;
  const Interface& interface_;
  Read read_;
};

}  // namespace tileproof::tree
