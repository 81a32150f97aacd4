#include "program/tree/module_writer.h"

#include <cstring>

namespace tileproof::tree {
namespace {

Words with_string(Words words, std::string_view letters) {
  const size_t start = words.size();
  words.resize(start + letters.size() / 4 + 1);
  std::memcpy(&words[start], letters.data(), letters.size());
  return words;
}

Words followed_by(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

void append(Words& section, spv::Op op, const Words& operands) {
  section.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | word(op));
  section.insert(section.end(), operands.begin(), operands.end());
}

void ModuleWriter::need(const char* extension, int core_since) {
  if (version < core_since) extensions_.insert(extension);
}

void ModuleWriter::add_mode(spv::ExecutionMode mode, const Words& operands, bool takes_ids) {
  append(modes_, takes_ids ? spv::Op::OpExecutionModeId : spv::Op::OpExecutionMode,
         followed_by({kEntryPoint, word(mode)}, operands));
}

void ModuleWriter::decorate(uint32_t id, spv::Decoration decoration, const Words& operands) {
  append(decorations_, spv::Op::OpDecorate, followed_by({id, word(decoration)}, operands));
}

void ModuleWriter::decorate_member(uint32_t id, uint32_t member, spv::Decoration decoration,
                                   const Words& operands) {
  append(decorations_, spv::Op::OpMemberDecorate,
         followed_by({id, member, word(decoration)}, operands));
}

uint32_t ModuleWriter::declare_anew(spv::Op op, const Words& operands, uint32_t type) {
  const uint32_t id = new_id();
  append(globals_, op, followed_by(type ? Words{type, id} : Words{id}, operands));
  return id;
}

uint32_t ModuleWriter::declared(spv::Op op, const Words& operands, uint32_t type) {
  uint32_t& id = known_[followed_by({word(op), type}, operands)];
  if (id == 0) id = declare_anew(op, operands, type);
  return id;
}

uint32_t ModuleWriter::scalar_type_of(const Type& type) {
  if (type.kind == Kind::boolean) return declared(spv::Op::OpTypeBool, {});
  const bool is_real = type.kind == Kind::real;
  if (type.bits == 16) need(is_real ? spv::Capability::Float16 : spv::Capability::Int16);
  return is_real ? declared(spv::Op::OpTypeFloat, {type.bits})
                 : declared(spv::Op::OpTypeInt, {type.bits, type.kind == Kind::sint});
}

Words ModuleWriter::members_of(const Type& type, const BlockLayout* layout) {
  Words operands;
  for (const Type& member : type.members) operands.push_back(type_of(member, layout));
  if (type.length > 0) operands.push_back(integer(type.length));
  return operands;
}

void ModuleWriter::lay_out(uint32_t id, const Type& type, const BlockLayout& layout) {
  using spv::Decoration;
  if (type.kind == Kind::array)
    return decorate(id, Decoration::ArrayStride, {layout.stride_of(type)});
  const std::vector<uint32_t> offsets = layout.offsets_in(type);
  for (uint32_t i = 0; i < offsets.size(); ++i) {
    decorate_member(id, i, Decoration::Offset, {offsets[i]});
    const Type* inner = &type.members[i];
    while (inner->kind == Kind::array) inner = inner->members.data();
    if (!inner->is_matrix()) continue;
    decorate_member(id, i, layout.is_row_major ? Decoration::RowMajor : Decoration::ColMajor);
    decorate_member(id, i, Decoration::MatrixStride, {layout.matrix_stride_of(*inner)});
  }
}

uint32_t ModuleWriter::type_of(const Type& type, const BlockLayout* layout) {
  using enum spv::Op;
  if (type.kind == Kind::nothing) return declared(OpTypeVoid, {});
  if (type.is_basic()) {
    // A key that no instruction has spares the lookups of its parts.
    uint32_t& id = known_[{0, word(type.kind), type.rows, type.columns, type.bits}];
    if (id != 0) return id;
    if (type.is_scalar()) return id = scalar_type_of(type);
    return id = declared(type.is_matrix() ? OpTypeMatrix : OpTypeVector,
                         {type_of(type.part(0)), type.part_count()});
  }
  const spv::Op op = type.kind == Kind::structure ? OpTypeStruct
                     : type.length > 0            ? OpTypeArray
                                                  : OpTypeRuntimeArray;
  const Words operands = members_of(type, layout);
  if (!layout) return declared(op, operands);
  uint32_t& id = known_[followed_by({word(op), UINT32_MAX, layout->is_std140, layout->is_row_major},
                                    operands)];
  if (id == 0) lay_out(id = declare_anew(op, operands), type, *layout);
  return id;
}

uint32_t ModuleWriter::block_of(const Type& type, const BlockLayout& layout) {
  const uint32_t id = declare_anew(spv::Op::OpTypeStruct, members_of(type, &layout));
  lay_out(id, type, layout);
  return id;
}

uint32_t ModuleWriter::pointer_to(uint32_t type, spv::StorageClass storage) {
  return declared(spv::Op::OpTypePointer, {word(storage), type});
}

uint32_t ModuleWriter::constant(const Type& type, std::span<const uint32_t> words) {
  using enum spv::Op;
  const uint32_t type_id = type_of(type);
  if (type == boolean()) return declared(words[0] ? OpConstantTrue : OpConstantFalse, {}, type_id);
  if (type.is_scalar()) {
    // A short signed number repeats its sign through its word.
    const bool extends = type.kind == Kind::sint && type.bits == 16 && words[0] >= 0x8000;
    return declared(OpConstant, {extends ? words[0] | 0xffff0000 : words[0]}, type_id);
  }
  if (!type.is_basic() && std::ranges::count(words, 0U) == std::ssize(words))
    return declared(OpConstantNull, {}, type_id);
  Words parts;
  for (uint32_t i = 0; i < type.part_count(); ++i)
    parts.push_back(
        constant(type.part(i), words.subspan(type.scalars_before(i), type.part(i).size())));
  return declared(OpConstantComposite, parts, type_id);
}

uint32_t ModuleWriter::add_variable(uint32_t type, spv::StorageClass storage,
                                    uint32_t initializer) {
  const uint32_t id = declare_anew(
      spv::Op::OpVariable, initializer ? Words{word(storage), initializer} : Words{word(storage)},
      pointer_to(type, storage));
  if (version >= 4 || storage == spv::StorageClass::Input || storage == spv::StorageClass::Output)
    interface_.push_back(id);
  return id;
}

Words ModuleWriter::finish(spv::ExecutionModel model, const Words& functions) const {
  using enum spv::Op;
  Words all{spv::MagicNumber, 0x10000U | version << 8, 0, next_id_, 0};
  for (const spv::Capability each : capabilities_) append(all, OpCapability, {word(each)});
  for (const std::string& each : extensions_) append(all, OpExtension, with_string({}, each));
  append(all, OpExtInstImport, with_string({kGlsl}, "GLSL.std.450"));
  append(all, OpMemoryModel,
         {word(spv::AddressingModel::Logical), word(spv::MemoryModel::GLSL450)});
  append(all, OpEntryPoint,
         followed_by(with_string({word(model), kEntryPoint}, "main"), interface_));
  for (const Words* section : {&modes_, &decorations_, &globals_, &functions})
    all.insert(all.end(), section->begin(), section->end());
  return all;
}

}  // namespace tileproof::tree
