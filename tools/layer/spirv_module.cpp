#define SPV_ENABLE_UTILITY_CODE
#include "spirv_module.h"

#include <algorithm>
#include <cstring>

namespace tileproof::layer {
namespace {

using spv::Decoration;
using spv::StorageClass;

constexpr size_t header_words = 5;
constexpr uint32_t version_1_4 = 0x10400;

std::vector<Instruction>::iterator first(std::vector<Instruction>& section, Op op) {
  auto place = section.begin();
  while (place != section.end() && place->op != op) ++place;
  return place;
}

}  // namespace

Shader::Shader(const Words& words) : header_(words.begin(), words.begin() + header_words) {
  std::vector<Instruction>* section = &head;
  for (size_t at = header_words; at < words.size(); at += words[at] >> spv::WordCountShift) {
    Instruction instruction{static_cast<Op>(words[at] & spv::OpCodeMask)};
    bool has_id = false;
    bool has_type = false;
    spv::HasResultAndType(instruction.op, &has_id, &has_type);
    const uint32_t* next = &words[at] + 1;
    if (has_type) instruction.type = *next++;
    if (has_id) instruction.id = *next++;
    instruction.operands.assign(next, &words[at] + (words[at] >> spv::WordCountShift));
    if (section == &head && instruction.op >= Op::OpTypeVoid && instruction.op <= Op::OpTypePipe) {
      section = &globals;
    }
    if (instruction.op == Op::OpFunction) section = &body;
    section->push_back(instruction);
  }
}

Words Shader::words() const {
  Words words = header_;
  for (const auto* section : {&head, &globals, &body}) {
    for (const auto& [op, type, id, operands] : *section) {
      if (op == Op::OpNop) continue;
      const uint32_t count = 1 + (type != 0) + (id != 0) + operands.size();
      words.push_back(count << spv::WordCountShift | word(op));
      if (type) words.push_back(type);
      if (id) words.push_back(id);
      words.insert(words.end(), operands.begin(), operands.end());
    }
  }
  return words;
}

Instruction Shader::definition(Id id) const {
  for (const auto* section : {&globals, &body}) {
    for (const Instruction& instruction : *section) {
      if (instruction.id == id) return instruction;
    }
  }
  return {};
}

Id Shader::pointee(Id variable) const { return definition(definition(variable).type).operands[1]; }

Id Shader::scalar_of(Id type) const {
  const Instruction declared = definition(type);
  return declared.op == Op::OpTypeVector ? declared.operands[0] : type;
}

uint32_t Shader::lanes_of(Id type) const {
  const Instruction declared = definition(type);
  return declared.op == Op::OpTypeVector ? declared.operands[1] : 1;
}

bool Shader::is_float32(Id type) const {
  const Instruction scalar = definition(scalar_of(type));
  return scalar.op == Op::OpTypeFloat && scalar.operands[0] == 32;
}

uint32_t Shader::decoration(Id id, Decoration kind) const {
  for (const Instruction& note : head) {
    if (note.op == Op::OpDecorate && note.operands[0] == id && note.operands[1] == word(kind)) {
      return note.operands.size() > 2 ? note.operands[2] : 0;
    }
  }
  return absent;
}

uint32_t Shader::image_slot(Id image, Decoration kind) const {
  const Instruction source = definition(image);
  switch (source.op) {
    case Op::OpLoad:
    case Op::OpCopyObject: return image_slot(source.operands[0], kind);
    case Op::OpAccessChain: {
      const Instruction index = definition(source.operands[1]);
      const uint32_t base = decoration(source.operands[0], kind);
      return index.op == Op::OpConstant && base != absent ? base + index.operands[0] : absent;
    }
    default: return decoration(image, kind);
  }
}

std::vector<Id> Shader::variables(StorageClass storage) const {
  std::vector<Id> found;
  for (const Instruction& global : globals) {
    if (global.op == Op::OpVariable && global.operands[0] == word(storage)) {
      found.push_back(global.id);
    }
  }
  return found;
}

Id Shader::variable_at(StorageClass storage, uint32_t location) const {
  for (const Id variable : variables(storage)) {
    if (location != absent && decoration(variable, Decoration::Location) == location) {
      return variable;
    }
  }
  return 0;
}

bool Shader::has_mode(spv::ExecutionMode mode) const {
  for (const Instruction& note : head) {
    if (note.op == Op::OpExecutionMode && note.operands[1] == word(mode)) return true;
  }
  return false;
}

bool Shader::discards() const {
  for (const Instruction& instruction : body) {
    if (instruction.op == Op::OpKill || instruction.op == Op::OpTerminateInvocation ||
        instruction.op == Op::OpDemoteToHelperInvocation) {
      return true;
    }
  }
  return false;
}

Id Shader::declare(Op op, Id type, const Words& operands) {
  for (const Instruction& global : globals) {
    if (global.op == op && global.type == type && global.operands == operands) return global.id;
  }
  globals.push_back({op, type, new_id(), operands});
  return globals.back().id;
}

Id Shader::vector_of(Id scalar, uint32_t lanes) {
  return lanes == 1 ? scalar : declare(Op::OpTypeVector, 0, {scalar, lanes});
}

Id Shader::pointer_to(Id type, StorageClass storage) {
  return declare(Op::OpTypePointer, 0, {word(storage), type});
}

Value Shader::integer(uint32_t number) {
  return {uint_type(), declare(Op::OpConstant, uint_type(), {number})};
}

Value Shader::floats(Id type, const std::vector<float>& lanes) {
  Words parts;
  for (uint32_t i = 0; i < lanes_of(type); ++i) {
    uint32_t bits = 0;
    std::memcpy(&bits, i < lanes.size() ? &lanes[i] : &lanes.back(), sizeof bits);
    parts.push_back(declare(Op::OpConstant, float_type(), {bits}));
  }
  return {type, parts.size() == 1 ? parts[0] : declare(Op::OpConstantComposite, type, parts)};
}

Id Shader::add_variable(Id type, StorageClass storage) {
  const Id pointer = pointer_to(type, storage);
  const Id id = new_id();
  globals.push_back({Op::OpVariable, pointer, id, {word(storage)}});
  if (storage == StorageClass::Input || header_[1] >= version_1_4) {
    first(head, Op::OpEntryPoint)->operands.push_back(id);
  }
  return id;
}

Id Shader::add_resource(Id type, StorageClass storage, uint32_t set, uint32_t binding) {
  const Id id = add_variable(type, storage);
  decorate(id, Decoration::DescriptorSet, {set});
  decorate(id, Decoration::Binding, {binding});
  return id;
}

Id Shader::add_buffer(Id element, uint32_t set, uint32_t binding) {
  const Id array = new_id();
  const Id block = new_id();
  globals.push_back({Op::OpTypeRuntimeArray, 0, array, {element}});
  globals.push_back({Op::OpTypeStruct, 0, block, {array}});
  decorate(array, Decoration::ArrayStride, {4 * lanes_of(element)});
  decorate(block, Decoration::Block);
  head.push_back({Op::OpMemberDecorate, 0, 0, {block, 0, word(Decoration::Offset), 0}});
  return add_resource(block, StorageClass::StorageBuffer, set, binding);
}

Id Shader::built_in(spv::BuiltIn which, Id type) {
  for (const Id variable : variables(StorageClass::Input)) {
    if (decoration(variable, Decoration::BuiltIn) != word(which)) continue;
    // An optimiser may have dropped an unused variable from the interface.
    Words& listed = first(head, Op::OpEntryPoint)->operands;
    for (size_t i = 3; i < listed.size(); ++i) {
      if (listed[i] == variable) return variable;
    }
    listed.push_back(variable);
    return variable;
  }
  const Id id = add_variable(type, StorageClass::Input);
  decorate(id, Decoration::BuiltIn, {word(which)});
  return id;
}

Id Shader::glsl_import() {
  Words name(4);
  std::memcpy(name.data(), "GLSL.std.450", sizeof "GLSL.std.450");
  for (const Instruction& note : head) {
    if (note.op == Op::OpExtInstImport && note.operands == name) return note.id;
  }
  return head.insert(first(head, Op::OpMemoryModel), {Op::OpExtInstImport, 0, new_id(), name})->id;
}

void Shader::decorate(Id id, Decoration kind, const Words& values) {
  head.push_back({Op::OpDecorate, 0, 0, {id, word(kind)}});
  for (const uint32_t value : values) head.back().operands.push_back(value);
}

void Shader::add_capability(spv::Capability capability) {
  head.insert(head.begin(), {Op::OpCapability, 0, 0, {word(capability)}});
}

void Shader::add_mode(spv::ExecutionMode mode) {
  const auto entry = first(head, Op::OpEntryPoint);
  head.insert(entry + 1, {Op::OpExecutionMode, 0, 0, {entry->operands[1], word(mode)}});
}

void Shader::discard_first_if(const Code& code, Value condition) {
  const Id entry = first(head, Op::OpEntryPoint)->operands[1];
  auto place = body.begin();
  while (place->op != Op::OpFunction || place->id != entry) ++place;
  while (place->op != Op::OpLabel) ++place;
  // The old first block keeps its label, which a phi may name. Its variables have to stay in front.
  const Id rest = place->id;
  place->id = new_id();
  for (auto next = ++place; next->op != Op::OpFunctionEnd; ++next) {
    if (next->op == Op::OpVariable) place = next + 1;
  }
  const Id discarding = new_id();
  std::vector added = code.emitted;
  added.push_back({Op::OpSelectionMerge, 0, 0, {rest, 0}});
  added.push_back({Op::OpBranchConditional, 0, 0, {condition.id, discarding, rest}});
  added.push_back({Op::OpLabel, 0, discarding});
  added.push_back({Op::OpKill});
  added.push_back({Op::OpLabel, 0, rest});
  body.insert(place, added.begin(), added.end());
}

Value Code::emit(Op op, Id type, const Words& operands) {
  emitted.push_back({op, type, shader.new_id(), operands});
  return {type, emitted.back().id};
}

Value Code::compare(Op op, Value a, Value b) {
  return emit(op, shader.vector_of(shader.bool_type(), shader.lanes_of(a.type)), {a.id, b.id});
}

Value Code::glsl(GLSLstd450 function, Value a, const Words& more) {
  Words operands{shader.glsl_import(), function, a.id};
  for (const Id id : more) operands.push_back(id);
  return emit(Op::OpExtInst, a.type, operands);
}

Value Code::lane(Value vector, uint32_t index) {
  return emit(Op::OpCompositeExtract, shader.scalar_of(vector.type), {vector.id, index});
}

Value Code::with_lane(Value vector, uint32_t index, Value scalar) {
  return emit(Op::OpCompositeInsert, vector.type, {scalar.id, vector.id, index});
}

Value Code::select(Value condition, Value yes, Value no) {
  const uint32_t lanes = shader.lanes_of(yes.type);
  if (shader.lanes_of(condition.type) != lanes) {
    condition = emit(Op::OpCompositeConstruct, shader.vector_of(condition.type, lanes),
                     Words(lanes, condition.id));
  }
  return emit(Op::OpSelect, yes.type, {condition.id, yes.id, no.id});
}

Value Code::snap(Value value, float steps) {
  return binary(Op::OpFDiv, glsl(GLSLstd450RoundEven, binary(Op::OpFMul, value, steps)), steps);
}

void Code::store(Id pointer, Value value) {
  emitted.push_back({Op::OpStore, 0, 0, {pointer, value.id}});
}

Id Code::element(Id buffer, Value index) {
  const Id array = shader.definition(shader.pointee(buffer)).operands[0];
  const Id pointer =
      shader.pointer_to(shader.definition(array).operands[0], StorageClass::StorageBuffer);
  return emit(Op::OpAccessChain, pointer, {buffer, shader.integer(0).id, index.id}).id;
}

Value Code::load_element(Id buffer, Value index) {
  const Id array = shader.definition(shader.pointee(buffer)).operands[0];
  return emit(Op::OpLoad, shader.definition(array).operands[0], {element(buffer, index)});
}

Value Code::pixel() {
  const Id vec4 = shader.vector_of(shader.float_type(), 4);
  const Value position = load(shader.built_in(spv::BuiltIn::FragCoord, vec4));
  return emit(Op::OpConvertFToU, shader.vector_of(shader.uint_type(), 4), {position.id});
}

Value Code::view_index() {
  shader.add_capability(spv::Capability::MultiView);
  const Id variable = shader.built_in(spv::BuiltIn::ViewIndex, shader.uint_type());
  if (shader.decoration(variable, Decoration::Flat) == absent) {
    shader.decorate(variable, Decoration::Flat);
  }
  const Value index = load(variable);
  return index.type == shader.uint_type() ? index
                                          : emit(Op::OpBitcast, shader.uint_type(), {index.id});
}

Id Code::position() {
  constexpr uint32_t built_in = word(spv::BuiltIn::Position);
  for (const Id output : shader.variables(StorageClass::Output)) {
    if (shader.decoration(output, Decoration::BuiltIn) == built_in) return output;
    const Words first_member{shader.pointee(output), 0, word(Decoration::BuiltIn), built_in};
    const bool holds_it = std::ranges::any_of(shader.head, [&](const Instruction& note) {
      return note.op == Op::OpMemberDecorate && note.operands == first_member;
    });
    if (!holds_it) continue;
    const Id pointer =
        shader.pointer_to(shader.vector_of(shader.float_type(), 4), StorageClass::Output);
    return emit(Op::OpAccessChain, pointer, {output, shader.integer(0).id}).id;
  }
  return 0;
}

}  // namespace tileproof::layer
