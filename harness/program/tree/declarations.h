#pragma once

#include "program/program.h"
#include "program/tree/module_writer.h"

namespace tileproof::tree {

// What a node has become in SPIR-V.
struct Emitted {
  uint32_t id = 0;       // Of a value, or of the variable that a pointer leads into.
  Words indices;         // From there.
  uint32_t sampler = 0;  // Of a texture whose sampler is apart.
};

// Writes a tree's modes and globals, and knows the types that follow from its interface.
class Declarations {
 public:
  Declarations(const Tree& tree, const Interface& interface, Read read, ModuleWriter& module);

  // Any global but a function or an operation on specialized constants.
  Emitted declare(const Node& node, const std::vector<Emitted>& earlier);
  uint32_t built_in(BuiltIn which, const Type& type, Storage storage = Storage::input);
  uint32_t storage_image() const { return storage_image_; }
  uint32_t storage_image_type() const { return storage_image_type_; }

  spv::StorageClass class_of(Storage storage) const;
  uint32_t image_type_of(const Type& image);
  // The same, or that with a sampler: what the image's variable holds.
  uint32_t held_type_of(const Type& image);
  bool has_sampler_apart(const Type& image) const {
    return image.kind == Kind::texture && interface_.separate_samplers;
  }
  uint32_t sampler_type() { return module_.declared(spv::Op::OpTypeSampler, {}); }

 private:
  void add_stage_modes();
  void add_float_control();
  void add_storage_image(Format format);
  uint32_t add_resource(uint32_t type, spv::StorageClass storage, uint32_t binding);
  Emitted declare_image(const Node& node);
  uint32_t declare_specialized(const Node& node);
  uint32_t declare_block(const Node& node);
  uint32_t declare_varying(const Node& node);
  Emitted declare_position(const Node& node);
  bool is_written(const Node& block) const;

  const Tree& tree_;
  const Interface& interface_;
  Read read_;
  ModuleWriter& module_;
  std::map<std::pair<BuiltIn, Storage>, uint32_t> built_ins_;
  uint32_t storage_image_ = 0;
  uint32_t storage_image_type_ = 0;
};

}  // namespace tileproof::tree
