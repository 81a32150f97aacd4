#pragma once

#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>

#include "program/tree/tree.h"

namespace tileproof::tree {

using Words = std::vector<uint32_t>;

template <class Enum>
constexpr uint32_t word(Enum value) {
  return static_cast<uint32_t>(value);
}

void append(Words& section, spv::Op op, const Words& operands);

// A module's sections before its functions. Each type and constant is declared once.
class ModuleWriter {
 public:
  explicit ModuleWriter(int minor_version) : version(minor_version) {}

  uint32_t new_id() { return next_id_++; }
  void need(spv::Capability capability) { capabilities_.insert(capability); }
  // Unless it is core in this version.
  void need(const char* extension, int core_since = INT32_MAX);
  void add_mode(spv::ExecutionMode mode, const Words& operands = {}, bool takes_ids = false);
  void decorate(uint32_t id, spv::Decoration decoration, const Words& operands = {});
  void decorate_member(uint32_t id, uint32_t member, spv::Decoration decoration,
                       const Words& operands = {});

  // A type with these operands, or a constant if it has a `type`.
  uint32_t declared(spv::Op op, const Words& operands, uint32_t type = 0);
  uint32_t declare_anew(spv::Op op, const Words& operands, uint32_t type = 0);
  // With a layout, an array or a structure is a type of its own that has offsets and strides.
  uint32_t type_of(const Type& type, const BlockLayout* layout = nullptr);
  uint32_t block_of(const Type& type, const BlockLayout& layout);
  uint32_t pointer_to(uint32_t type, spv::StorageClass storage);
  uint32_t constant(const Type& type, std::span<const uint32_t> words);
  uint32_t integer(uint32_t number) { return constant(uint(), std::array{number}); }
  uint32_t undefined(const Type& type) { return declared(spv::Op::OpUndef, {}, type_of(type)); }
  uint32_t add_variable(uint32_t type, spv::StorageClass storage, uint32_t initializer = 0);

  Words finish(spv::ExecutionModel model, const Words& functions) const;

  static constexpr uint32_t kEntryPoint = 1;
  static constexpr uint32_t kGlsl = 2;
  const int version;

 private:
  uint32_t scalar_type_of(const Type& type);
  void lay_out(uint32_t id, const Type& type, const BlockLayout& layout);
  Words members_of(const Type& type, const BlockLayout* layout);

  uint32_t next_id_ = kGlsl + 1;
  std::set<spv::Capability> capabilities_{spv::Capability::Shader};
  std::set<std::string> extensions_;
  Words interface_;
  Words modes_;
  Words decorations_;
  Words globals_;
  std::map<Words, uint32_t> known_;
};

}  // namespace tileproof::tree
