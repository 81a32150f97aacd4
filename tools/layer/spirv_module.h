// Just enough of a SPIR-V editor for faults: find instructions, and add straight-line code.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <cstddef>
#include <cstdint>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

namespace tileproof::layer {

using spv::Op;
using std::size_t;
using Id = uint32_t;
using Words = std::vector<uint32_t>;
constexpr uint32_t absent = ~0U;

template <class Enum>
constexpr uint32_t word(Enum value) {
  return static_cast<uint32_t>(value);
}

struct Value {
  Id type = 0;
  Id id = 0;  // 0 is no value.
};

struct Instruction {
  Op op = Op::OpNop;
  Id type = 0;
  Id id = 0;
  Words operands;

  bool operator==(const Instruction&) const = default;
  bool is_glsl(GLSLstd450 function) const { return op == Op::OpExtInst && operands[1] == function; }
};

// A value that the pipeline gives to a specialization constant.
struct Specialization {
  uint32_t constant_id = 0;
  uint64_t bits = 0;
};

class Code;

class Shader {
 public:
  Shader() = default;
  explicit Shader(const Words& words);
  Words words() const;

  std::vector<Instruction> head;     // Up to and with the decorations.
  std::vector<Instruction> globals;  // Types, constants and variables.
  std::vector<Instruction> body;
  std::vector<Specialization> specialization;  // To read: the driver gets the application's.

  spv::ExecutionModel stage() const;
  Id entry_function() const;
  Instruction definition(Id id) const;
  Value value(Id id) const { return {find(id).type, id}; }
  Id pointee(Id variable) const;
  Id scalar_of(Id type) const;
  uint32_t lanes_of(Id type) const;
  uint32_t float_bits(Id type) const;    // Of a scalar or vector of floats; otherwise 0.
  uint32_t integer_bits(Id type) const;  // The same for integers.
  bool is_float32(Id type) const { return float_bits(type) == 32; }
  bool is_signed(Id type) const;
  uint32_t decoration(Id id, spv::Decoration kind) const;  // Its value, 0 if bare, or `absent`.
  uint32_t member_decoration(Id type, uint32_t member, spv::Decoration kind) const;
  bool relaxed(Id id) const { return decoration(id, spv::Decoration::RelaxedPrecision) != absent; }
  // A decoration of the variable that an image was loaded from, plus its constant array index.
  uint32_t image_slot(Id image, spv::Decoration kind) const;
  std::vector<Id> variables(spv::StorageClass storage) const;
  Id variable_at(spv::StorageClass storage, uint32_t location) const;  // 0 if there is none.
  bool has_mode(spv::ExecutionMode mode) const;
  bool discards() const;

  Id new_id() { return header_[3]++; }
  Id declare(Op op, Id type, const Words& operands);  // Finds it, or else adds it.
  Id float_type() { return declare(Op::OpTypeFloat, 0, {32}); }
  Id uint_type() { return declare(Op::OpTypeInt, 0, {32, 0}); }
  Id bool_type() { return declare(Op::OpTypeBool, 0, {}); }
  Id vector_of(Id scalar, uint32_t lanes);
  Id pointer_to(Id type, spv::StorageClass storage);
  Value integer(uint32_t number);
  Value floats(Id type, const std::vector<float>& lanes);  // The last fills the rest.
  Value integers(Id type, uint32_t number);                // In every lane, cut to its width.
  Value zero(Id type) { return {type, declare(Op::OpConstantNull, type, {})}; }
  Id add_private(Value initial);
  Id add_variable(Id type, spv::StorageClass storage);
  Id add_resource(Id type, spv::StorageClass storage, uint32_t set, uint32_t binding);
  Id add_buffer(Id element, uint32_t set, uint32_t binding);  // An array of 32-bit lanes.
  Id built_in(spv::BuiltIn which, Id type);
  Id glsl_import();
  void decorate(Id id, spv::Decoration kind, const Words& values = {});
  void copy_decorations(Id from, Id to);
  void add_capability(spv::Capability capability);
  void add_extension(const char* name);
  void add_mode(spv::ExecutionMode mode);

  // Calls `edit(code, instruction)` on each instruction of the body. What it emits goes before
  // the instruction, which it may also change. Returns whether any call returned true.
  template <class Edit>
  bool rewrite(Edit edit);

  // Replaces results: `map(code, instruction, result)` returns a new value, or none to leave it.
  template <class Map>
  bool map_results(Map map);

  // Replaces what an output holds as the shader returns: `map(code, value)`.
  template <class Map>
  bool map_output(Id variable, Map map);

  // Runs `code` before all else in a fragment shader, and discards if `condition` then holds.
  void discard_first_if(const Code& code, Value condition);

 private:
  const Instruction& find(Id id) const;
  const Words& notes_on(Id id) const;
  uint32_t parameter_slot(Id parameter, spv::Decoration kind) const;

  Words header_;

  // Faults edit the sections directly, so these are hints that each lookup checks.
  mutable Words places_;  // By id: its index in `globals` or in `body`.
  Words declared_;        // By a hash of a type or constant: its index in `globals`.
  // By id: the indices in `head` of its decorations. To retarget one, remove it and add another.
  mutable std::vector<Words> notes_;
  mutable size_t notes_seen_ = 0;
  mutable Instruction last_note_seen_;
};

// Straight-line code being added to a shader.
class Code {
 public:
  explicit Code(Shader& owner) : shader(owner) {}

  Shader& shader;
  std::vector<Instruction> emitted;
  Id in_function = 0;  // The one that `rewrite` or `map_results` is in.

  bool ends_shader(const Instruction& instruction) const {
    return instruction.op == Op::OpReturn && in_function == shader.entry_function();
  }
  Instruction early_return();  // From this function, with zero if it has a value.

  Value emit(Op op, Id type, const Words& operands);
  Value binary(Op op, Value a, Value b) { return emit(op, a.type, {a.id, b.id}); }
  Value binary(Op op, Value a, float b) { return binary(op, a, shader.floats(a.type, {b})); }
  Value compare(Op op, Value a, Value b);
  Value glsl(GLSLstd450 function, Value a, const Words& more = {});
  Value lane(Value vector, uint32_t index);
  Value with_lane(Value vector, uint32_t index, Value scalar);
  Value select(Value condition, Value yes, Value no);
  Value to_half(Value value) { return emit(Op::OpQuantizeToF16, value.type, {value.id}); }
  Value snap(Value value, float steps);  // To the nearest multiple of 1 / steps.
  Value load(Id variable) { return emit(Op::OpLoad, shader.pointee(variable), {variable}); }
  void store(Id pointer, Value value);
  Id element(Id buffer, Value index);  // A pointer into what `add_buffer` made.
  Value load_element(Id buffer, Value index);
  Value pixel();       // The fragment's x and y, as unsigned integers.
  Value view_index();  // Unsigned too. Only in a fragment shader for multiview.
  Id position();       // A pointer to gl_Position, or 0 if there is none.
};

template <class Edit>
bool Shader::rewrite(Edit edit) {
  Code code(*this);
  bool changed = false;
  for (const Instruction& original : body) {
    Instruction instruction = original;
    if (original.op == Op::OpFunction) code.in_function = original.id;
    changed |= edit(code, instruction);
    code.emitted.push_back(instruction);
  }
  body.swap(code.emitted);
  return changed;
}

template <class Map>
bool Shader::map_results(Map map) {
  if (body.empty()) return false;
  Id spare = new_id();
  return rewrite([&](Code& code, Instruction& instruction) {
    const Op op = instruction.op;
    if (!instruction.type || op == Op::OpPhi || op == Op::OpVariable || op == Op::OpFunction ||
        op == Op::OpFunctionParameter) {
      return false;
    }
    // The instruction gets a spare id, and hands its own to the new value.
    const Value old{instruction.type, spare};
    Code added(*this);
    added.in_function = code.in_function;
    const Value result = map(added, instruction, old);
    if (!result.id) return false;
    copy_decorations(instruction.id, old.id);
    code.emitted.push_back({op, old.type, old.id, instruction.operands});
    for (const Instruction& next : added.emitted) code.emitted.push_back(next);
    instruction = {Op::OpCopyObject, old.type, instruction.id, {result.id}};
    spare = new_id();
    return true;
  });
}

template <class Map>
bool Shader::map_output(Id variable, Map map) {
  return variable && rewrite([&](Code& code, const Instruction& instruction) {
           if (!code.ends_shader(instruction)) return false;
           code.store(variable, map(code, code.load(variable)));
           return true;
         });
}

}  // namespace tileproof::layer
