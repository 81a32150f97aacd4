#define SPV_ENABLE_UTILITY_CODE
#include "spirv_module.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace tileproof::layer {
namespace {

using spv::Decoration;
using spv::StorageClass;

constexpr size_t header_words = 5;
constexpr uint32_t version_1_3 = 0x10300;
constexpr uint32_t version_1_4 = 0x10400;
constexpr size_t declaration_hints = 1021;
constexpr uint32_t several_slots = absent - 1;

std::vector<Instruction>::iterator first(std::vector<Instruction>& section, Op op) {
  auto place = section.begin();
  while (place != section.end() && place->op != op) ++place;
  return place;
}

const Instruction& entry_point(const Shader& shader) {
  return *std::ranges::find(shader.head, Op::OpEntryPoint, &Instruction::op);
}

Words literal(const char* text) {
  const size_t bytes = std::strlen(text) + 1;
  Words words((bytes + 3) / 4);
  std::memcpy(words.data(), text, bytes);
  return words;
}

// The nearest 16-bit float, or infinity.
uint32_t half_bits(float number) {
  const uint32_t sign = std::signbit(number) ? 0x8000 : 0;
  const float size = std::fabs(number);
  if (size >= 65520) return sign | 0x7C00;
  const int exponent = std::ilogb(std::max(size, 0x1p-14F));
  return sign | (((exponent + 14) << 10) + std::lrint(std::ldexp(size, 10 - exponent)));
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

spv::ExecutionModel Shader::stage() const {
  return static_cast<spv::ExecutionModel>(entry_point(*this).operands[0]);
}

Id Shader::entry_function() const { return entry_point(*this).operands[1]; }

const Instruction& Shader::find(Id id) const {
  static const Instruction none;
  if (!id || header_.empty() || id >= header_[3]) return none;
  places_.resize(header_[3]);
  const auto hinted = [&]() -> const Instruction* {
    const uint32_t place = places_[id];
    if (place < globals.size() && globals[place].id == id) return &globals[place];
    return place < body.size() && body[place].id == id ? &body[place] : nullptr;
  };
  if (const Instruction* found = hinted()) return *found;
  for (const auto* section : {&globals, &body}) {
    for (size_t i = 0; i < section->size(); ++i) places_[(*section)[i].id] = i;
    if (const Instruction* found = hinted()) return *found;
  }
  return none;
}

Instruction Shader::definition(Id id) const { return find(id); }

Id Shader::pointee(Id variable) const { return find(find(variable).type).operands[1]; }

Id Shader::scalar_of(Id type) const {
  const Instruction& declared = find(type);
  return declared.op == Op::OpTypeVector ? declared.operands[0] : type;
}

uint32_t Shader::lanes_of(Id type) const {
  const Instruction& declared = find(type);
  return declared.op == Op::OpTypeVector ? declared.operands[1] : 1;
}

uint32_t Shader::float_bits(Id type) const {
  const Instruction& scalar = find(scalar_of(type));
  return scalar.op == Op::OpTypeFloat ? scalar.operands[0] : 0;
}

uint32_t Shader::integer_bits(Id type) const {
  const Instruction& scalar = find(scalar_of(type));
  return scalar.op == Op::OpTypeInt ? scalar.operands[0] : 0;
}

bool Shader::is_signed(Id type) const {
  return integer_bits(type) && find(scalar_of(type)).operands[1];
}

const Words& Shader::notes_on(Id id) const {
  const bool only_grew =
      notes_seen_ && notes_seen_ <= head.size() && head[notes_seen_ - 1] == last_note_seen_;
  if (!only_grew) {
    notes_.clear();
    notes_seen_ = 0;
  }
  for (; notes_seen_ < head.size(); ++notes_seen_) {
    const Instruction& note = head[notes_seen_];
    if (notes_seen_ + 1 == head.size()) last_note_seen_ = note;
    if (note.op != Op::OpDecorate && note.op != Op::OpMemberDecorate) continue;
    if (note.operands[0] >= notes_.size()) notes_.resize(note.operands[0] + 1);
    notes_[note.operands[0]].push_back(notes_seen_);
  }
  static const Words none;
  return id < notes_.size() ? notes_[id] : none;
}

uint32_t Shader::decoration(Id id, Decoration kind) const {
  for (const uint32_t place : notes_on(id)) {
    const Instruction& note = head[place];
    if (note.op == Op::OpDecorate && note.operands[0] == id && note.operands[1] == word(kind)) {
      return note.operands.size() > 2 ? note.operands[2] : 0;
    }
  }
  return absent;
}

uint32_t Shader::member_decoration(Id type, uint32_t member, Decoration kind) const {
  for (const uint32_t place : notes_on(type)) {
    const Instruction& note = head[place];
    if (note.op == Op::OpMemberDecorate && note.operands[0] == type && note.operands[1] == member &&
        note.operands[2] == word(kind)) {
      return note.operands.size() > 3 ? note.operands[3] : 0;
    }
  }
  return absent;
}

// That of the argument, if all calls agree on it.
uint32_t Shader::parameter_slot(Id parameter, Decoration kind) const {
  const Instruction* own = &find(parameter);
  const Instruction* function = own;
  while (function->op != Op::OpFunction) --function;
  Words slots;
  for (const Instruction& call : body) {
    if (call.op == Op::OpFunctionCall && call.operands[0] == function->id) {
      slots.push_back(image_slot(call.operands[own - function], kind));
    }
  }
  return !slots.empty() && slots == Words(slots.size(), slots[0]) ? slots[0] : several_slots;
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
    case Op::OpFunctionParameter: return parameter_slot(image, kind);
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
    const bool is_mode = note.op == Op::OpExecutionMode || note.op == Op::OpExecutionModeId;
    if (is_mode && note.operands[1] == word(mode)) return true;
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
  uint32_t hash = word(op) * 31 + type;
  for (const uint32_t operand : operands) hash = hash * 31 + operand;
  declared_.resize(declaration_hints);
  uint32_t& place = declared_[hash % declaration_hints];
  const auto matches = [&](const Instruction& global) {
    return global.op == op && global.type == type && global.operands == operands;
  };
  if (place >= globals.size() || !matches(globals[place])) {
    place = std::ranges::find_if(globals, matches) - globals.begin();
  }
  if (place == globals.size()) globals.push_back({op, type, new_id(), operands});
  return globals[place].id;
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
    const float number = i < lanes.size() ? lanes[i] : lanes.back();
    Words bits{float_bits(type) == 16 ? half_bits(number) : std::bit_cast<uint32_t>(number)};
    if (float_bits(type) == 64) {
      const auto wide = std::bit_cast<uint64_t>(double{number});
      bits = {static_cast<uint32_t>(wide), static_cast<uint32_t>(wide >> 32)};
    }
    parts.push_back(declare(Op::OpConstant, scalar_of(type), bits));
  }
  return {type, parts.size() == 1 ? parts[0] : declare(Op::OpConstantComposite, type, parts)};
}

Value Shader::integers(Id type, uint32_t number) {
  const uint32_t width = integer_bits(type);
  const uint32_t spare = width < 32 ? 32 - width : 0;
  // A narrow literal is extended to a word as its type says.
  Words bits{is_signed(type) ? static_cast<int32_t>(number << spare) >> spare
                             : number << spare >> spare};
  if (width == 64) bits.push_back(0);
  const Id lane = declare(Op::OpConstant, scalar_of(type), bits);
  const uint32_t lanes = lanes_of(type);
  return {type, lanes == 1 ? lane : declare(Op::OpConstantComposite, type, Words(lanes, lane))};
}

Id Shader::add_private(Value initial) {
  const Id id = add_variable(initial.type, StorageClass::Private);
  globals.back().operands.push_back(initial.id);
  return id;
}

Id Shader::add_variable(Id type, StorageClass storage) {
  const Id pointer = pointer_to(type, storage);
  const Id id = new_id();
  globals.push_back({Op::OpVariable, pointer, id, {word(storage)}});
  if (storage == StorageClass::Input || storage == StorageClass::Output ||
      header_[1] >= version_1_4) {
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
  if (header_[1] < version_1_3) add_extension("SPV_KHR_storage_buffer_storage_class");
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
  const Words name = literal("GLSL.std.450");
  for (const Instruction& note : head) {
    if (note.op == Op::OpExtInstImport && note.operands == name) return note.id;
  }
  return head.insert(first(head, Op::OpMemoryModel), {Op::OpExtInstImport, 0, new_id(), name})->id;
}

void Shader::decorate(Id id, Decoration kind, const Words& values) {
  head.push_back({Op::OpDecorate, 0, 0, {id, word(kind)}});
  for (const uint32_t value : values) head.back().operands.push_back(value);
}

void Shader::copy_decorations(Id from, Id to) {
  for (const uint32_t place : Words(notes_on(from))) {
    Instruction note = head[place];
    if (note.op != Op::OpDecorate) continue;
    note.operands[0] = to;
    head.push_back(note);
  }
}

void Shader::add_capability(spv::Capability capability) {
  const Instruction note{Op::OpCapability, 0, 0, {word(capability)}};
  const auto end = first(head, Op::OpMemoryModel);
  if (std::find(head.begin(), end, note) == end) head.insert(head.begin(), note);
}

void Shader::add_extension(const char* name) {
  const Instruction note{Op::OpExtension, 0, 0, literal(name)};
  const auto end = std::min(first(head, Op::OpExtInstImport), first(head, Op::OpMemoryModel));
  if (std::find(head.begin(), end, note) == end) head.insert(end, note);
}

void Shader::add_mode(spv::ExecutionMode mode) {
  const auto entry = first(head, Op::OpEntryPoint);
  head.insert(entry + 1, {Op::OpExecutionMode, 0, 0, {entry->operands[1], word(mode)}});
}

void Shader::discard_first_if(const Code& code, Value condition) {
  const Id entry = entry_function();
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

}  // namespace tileproof::layer
