#include "program/tree/instructions.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "program/module_words.h"
#include "program/tree/emit.h"

namespace tileproof::tree {
namespace {

uint32_t extended_number_of(Op op) {
#define TILEPROOF_OP(name, ...) GLSLstd450##name,
  static constexpr GLSLstd450 kAll[]{TILEPROOF_GLSL_OPS(TILEPROOF_OP)};
#undef TILEPROOF_OP
  return kAll[word(op) - word(Op::SAbs)];
}

}  // namespace

spv::Op core_opcode_of(Op op) {
#define TILEPROOF_OP(name, ...) spv::Op::Op##name,
#define TILEPROOF_EXTENDED(...) spv::Op::OpExtInst,
  static constexpr spv::Op kAll[]{TILEPROOF_CORE_OPS(TILEPROOF_OP) TILEPROOF_GLSL_OPS(
      TILEPROOF_EXTENDED) TILEPROOF_TEXTURE_OPS(TILEPROOF_OP) TILEPROOF_ATOMIC_OPS(TILEPROOF_OP)};
#undef TILEPROOF_OP
#undef TILEPROOF_EXTENDED
  return kAll[word(op)];
}

bool has_instruction(std::span<const uint32_t> module, Op op) {
  static const std::map<Op, spv::Op> kOwn{{Op::branch, spv::Op::OpBranchConditional},
                                          {Op::loop, spv::Op::OpLoopMerge},
                                          {Op::choice, spv::Op::OpSwitch},
                                          {Op::call, spv::Op::OpFunctionCall},
                                          {Op::kill, spv::Op::OpKill}};
  if (op >= Op::constant && !kOwn.contains(op)) return false;
  const uint32_t wanted = word(op < Op::constant ? core_opcode_of(op) : kOwn.at(op));
  for (const auto words : InstructionsOf(module)) {
    if ((words[0] & spv::OpCodeMask) != wanted) continue;
    if (!is_extended(op) || (words.size() > 4 && words[4] == extended_number_of(op))) return true;
  }
  return false;
}

Instructions::Instructions(const Tree& tree, const Interface& interface, Read read)
    : module(tree.manner.version),
      declarations(tree, interface, read, module),
      emitted(tree.nodes.size()),
      tree_(tree),
      interface_(interface),
      read_(read) {}

void Instructions::decorate(uint32_t id, uint16_t marks) {
  if (marks & kRelaxed) module.decorate(id, spv::Decoration::RelaxedPrecision);
  // A default for fast math rules this decoration out, and says as much itself.
  if ((marks & kPrecise) && tree_.manner.control != FloatControl::strict)
    module.decorate(id, spv::Decoration::NoContraction);
}

uint32_t Instructions::result(spv::Op op, uint32_t type, Words operands, uint16_t marks) {
  const uint32_t id = module.new_id();
  operands.insert(operands.begin(), {type, id});
  append(code, op, operands);
  decorate(id, marks);
  return id;
}

// GLSL's compilers write one chain with all the indices, and others a chain for each.
uint32_t Instructions::address_of(Id pointer) {
  const Emitted& own = emitted[pointer];
  if (own.indices.empty()) return own.id;
  const Node& root = tree_[tree_.root_of(pointer)];
  const BlockLayout layout = root.layout();
  const uint32_t pointee = module.type_of(tree_[pointer].type, root.is_block() ? &layout : nullptr);
  Words operands = own.indices;
  operands.insert(operands.begin(), own.id);
  if (tree_.manner.version % 2 == 0 && tree_[pointer].op == Op::chain)
    operands = {address_of(tree_[pointer].inputs[0]), own.indices.back()};
  return result(spv::Op::OpAccessChain,
                module.pointer_to(pointee, declarations.class_of(root.storage)), operands);
}

Words Instructions::operands_of(const Node& node) {
  Words operands;
  for (const Id input : node.inputs) {
    operands.push_back(address_of(input));
    if (emitted[input].sampler) operands.push_back(emitted[input].sampler);
  }
  operands.insert(operands.end(), node.literals.begin(), node.literals.end());
  return operands;
}

Words Instructions::types_of_parameter(const Node& parameter) {
  const Type& type = parameter.type;
  const spv::StorageClass storage = declarations.class_of(parameter.storage);
  if (!type.is_image()) {
    const uint32_t own = module.type_of(type);
    return {parameter.is_pointer() ? module.pointer_to(own, storage) : own};
  }
  Words types{module.pointer_to(declarations.held_type_of(type), storage)};
  if (declarations.has_sampler_apart(type))
    types.push_back(module.pointer_to(declarations.sampler_type(), storage));
  return types;
}

uint32_t Instructions::without_layout(uint32_t id, const Type& type, const BlockLayout& layout) {
  if (type.is_basic()) return id;
  if (module.version >= 4) return result(spv::Op::OpCopyLogical, type, {id});
  Words parts;
  for (uint32_t i = 0; i < type.part_count(); ++i) {
    const Type part = type.part(i);
    parts.push_back(without_layout(
        result(spv::Op::OpCompositeExtract, module.type_of(part, &layout), {id, i}), part, layout));
  }
  return result(spv::Op::OpCompositeConstruct, type, parts);
}

uint32_t Instructions::load(const Node& node) {
  const Node& root = tree_[tree_.root_of(node.inputs[0])];
  if (!root.is_block()) return result(spv::Op::OpLoad, node.type, operands_of(node), node.marks);
  const BlockLayout layout = root.layout();
  return without_layout(
      result(spv::Op::OpLoad, module.type_of(node.type, &layout), operands_of(node), node.marks),
      node.type, layout);
}

uint32_t Instructions::select(const Node& node) {
  Words operands = operands_of(node);
  const int rows = node.type.rows;
  if (module.version < 4 && tree_[node.inputs[0]].type.rows != rows)
    operands[0] = result(spv::Op::OpCompositeConstruct, boolean(rows), Words(rows, operands[0]));
  return result(spv::Op::OpSelect, node.type, operands, node.marks);
}

uint32_t Instructions::image_alone(Id image) {
  const uint32_t held = declarations.held_type_of(tree_[image].type);
  const uint32_t alone = declarations.image_type_of(tree_[image].type);
  const uint32_t loaded = result(spv::Op::OpLoad, held, {emitted[image].id});
  return held == alone ? loaded : result(spv::Op::OpImage, alone, {loaded});
}

uint32_t Instructions::storage_image() {
  return result(spv::Op::OpLoad, declarations.storage_image_type(), {declarations.storage_image()});
}

uint32_t Instructions::on_texture(const Node& node) {
  using enum spv::Op;
  const Id texture = node.inputs[0];
  const Type& type = tree_[texture].type;
  Words operands;
  if (!takes_sampler(node.op)) {
    operands = {image_alone(texture)};
  } else if (const uint32_t sampler = emitted[texture].sampler) {
    operands = {result(
        OpSampledImage, module.declared(OpTypeSampledImage, {declarations.image_type_of(type)}),
        {image_alone(texture), result(OpLoad, declarations.sampler_type(), {sampler})})};
  } else {
    operands = {result(OpLoad, declarations.held_type_of(type), {emitted[texture].id})};
  }
  for (size_t i = 1; i < node.inputs.size(); ++i) {
    if (std::cmp_equal(i, signature_of(node.op).operands)) operands.push_back(node.literals[0]);
    operands.push_back(emitted[node.inputs[i]].id);
  }
  if (node.op == Op::ImageQueryLod || node.op > Op::ImageFetch)
    module.need(spv::Capability::ImageQuery);
  return result(core_opcode_of(node.op), node.type, operands, node.marks);
}

uint32_t Instructions::read_attachment(const Node& node) {
  using enum spv::Op;
  const Id image = node.inputs[0];
  const bool is_depth = node.type.is_scalar();
  const uint32_t sample =
      node.op == Op::read_sample ? operands_of(node).back()
      : interface_.multisampled
          ? result(OpLoad, sint(), {declarations.built_in(BuiltIn::SampleId, sint())})
          : 0;
  Words operands;
  if (read_ == Read::tile) {
    if (!is_depth) operands.push_back(image_alone(image));
    if (sample) operands.push_back(sample);
    return result(is_depth ? OpDepthAttachmentReadEXT : OpColorAttachmentReadEXT, node.type,
                  operands, node.marks);
  }
  uint32_t place = module.constant(sint(2), Words{0, 0});
  if (read_ == Read::texture) {
    const uint32_t all =
        result(OpLoad, real(4), {declarations.built_in(BuiltIn::FragCoord, real(4))});
    place = result(OpConvertFToS, sint(2), {result(OpVectorShuffle, real(2), {all, all, 0, 1})});
  }
  operands = {image_alone(image), place};
  if (sample) operands.insert(operands.end(), {kSampleIndex, sample});
  if (!sample && read_ == Read::texture)
    operands.insert(operands.end(), {kLod, module.constant(sint(), Words{0})});
  const uint32_t texel = result(read_ == Read::texture ? OpImageFetch : OpImageRead,
                                node.type.with_rows(4), operands, node.marks);
  return is_depth ? result(OpCompositeExtract, node.type, {texel, 0}, node.marks) : texel;
}

uint32_t Instructions::atomic(const Node& node) {
  const Words operands = operands_of(node);
  const bool is_shared = tree_[node.inputs[0]].storage == Storage::workgroup;
  const uint32_t scope =
      module.integer(word(is_shared ? spv::Scope::Workgroup : spv::Scope::Device));
  return result(core_opcode_of(node.op), node.type,
                {operands[0], scope, module.integer(0), operands[1]});
}

void Instructions::need_demotion() {
  module.need("SPV_EXT_demote_to_helper_invocation",
              tree_.has(Op::IsHelperInvocationEXT) ? INT32_MAX : 6);
  module.need(spv::Capability::DemoteToHelperInvocation);
}

uint32_t Instructions::value_of(const Node& node) {
  if (is_on_texture(node.op)) return on_texture(node);
  if (is_atomic(node.op)) return atomic(node);
  if (is_interpolation(node.op)) module.need(spv::Capability::InterpolationFunction);
  if (is_among(node.op, Op::DPdxFine, Op::FwidthCoarse))
    module.need(spv::Capability::DerivativeControl);
  if (node.op == Op::IsHelperInvocationEXT) need_demotion();
  switch (node.op) {
    case Op::load: return load(node);
    case Op::Select: return select(node);
    case Op::read_attachment:
    case Op::read_sample: return read_attachment(node);
    case Op::read_image:
      return result(spv::Op::OpImageRead, node.type, {storage_image(), emitted[node.inputs[0]].id});
    case Op::image_size:
      module.need(spv::Capability::ImageQuery);
      return result(spv::Op::OpImageQuerySize, node.type, {storage_image()});
    case Op::call: return result(spv::Op::OpFunctionCall, node.type, operands_of(node), node.marks);
    case Op::array_length:
      return result(spv::Op::OpArrayLength, node.type,
                    {emitted[node.inputs[0]].id, tree_[node.inputs[0]].type.part_count() - 1});
    default: break;
  }
  Words operands = operands_of(node);
  if (is_extended(node.op))
    operands.insert(operands.begin(), {ModuleWriter::kGlsl, extended_number_of(node.op)});
  return result(core_opcode_of(node.op), node.type, operands, node.marks);
}

void Instructions::write(Id id) {
  using enum spv::Op;
  const Node& node = tree_[id];
  switch (node.op) {
    case Op::remark:
    case Op::parameter: return;
    case Op::chain:
      emitted[id] = emitted[node.inputs[0]];
      return emitted[id].indices.push_back(emitted[node.inputs[1]].id);
    case Op::store: return append(code, OpStore, operands_of(node));
    case Op::write_image:
      return append(code, OpImageWrite,
                    {storage_image(), emitted[node.inputs[0]].id, emitted[node.inputs[1]].id});
    case Op::demote: need_demotion(); return append(code, OpDemoteToHelperInvocation, {});
    case Op::barrier: {
      const uint32_t group = module.integer(word(spv::Scope::Workgroup));
      const uint32_t semantics = module.integer(word(spv::MemorySemanticsMask::AcquireRelease) |
                                                word(spv::MemorySemanticsMask::WorkgroupMemory));
      return append(code, OpControlBarrier, {group, group, semantics});
    }
    default: emitted[id].id = value_of(node);
  }
}

}  // namespace tileproof::tree
