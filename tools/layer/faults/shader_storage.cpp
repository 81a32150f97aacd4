// Miscompiled indices, buffer layouts, specialization constants and spills.
#include <algorithm>

#include "access_chains.h"
#include "fault.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using enum spv::Op;
using spv::Decoration;
using spv::StorageClass;

template <StorageClass storage>
bool miss_last_element(Code& code, Instruction& in) {
  return in.op == OpAccessChain && storage_of(code.shader, in.operands[0]) == storage &&
         clamp_indices(code, in, 1);
}

bool take_even_matrix(Code& code, Instruction& chain) {
  const Shader& shader = code.shader;
  for (const ChainStep& step : steps_of(shader, chain)) {
    if (step.index != absent || shader.definition(step.container.operands[0]).op != OpTypeMatrix ||
        storage_of(shader, chain.id) != StorageClass::StorageBuffer) {
      continue;
    }
    Id& index = chain.operands[step.operand];
    index = with_integer(code, OpBitwiseAnd, shader.value(index), ~1U).id;
    return true;
  }
  return false;
}

// Any other shape would no longer fit its stride.
bool ignore_row_major(Shader& shader) {
  bool changed = false;
  for (Instruction& note : shader.head) {
    if (note.op != OpMemberDecorate || note.operands[2] != word(Decoration::RowMajor)) continue;
    Instruction type =
        shader.definition(shader.definition(note.operands[0]).operands[note.operands[1]]);
    while (type.op != OpTypeMatrix) type = shader.definition(type.operands[0]);
    changed |= set_if(shader.lanes_of(type.operands[0]) == type.operands[1], note.operands[2],
                      Decoration::ColMajor);
  }
  return changed;
}

bool take_for_padding(Code& code, Instruction& load) {
  if (load.op != OpLoad) return false;
  Shader& shader = code.shader;
  const std::vector steps = steps_of(shader, shader.definition(load.operands[0]));
  if (steps.empty() || steps.back().container.op != OpTypeStruct || !steps.back().index) {
    return false;
  }
  const auto& [at, block, length, member] = steps.back();
  const uint32_t offset = shader.member_decoration(block.id, member, Decoration::Offset);
  const uint32_t before = shader.member_decoration(block.id, member - 1, Decoration::Offset);
  return shader.lanes_of(block.operands[member - 1]) == 3 && offset == before + 12 &&
         become(load, shader.zero(load.type));
}

// Without its number, a constant keeps its default.
bool ignore_given_zeros(Shader& shader) {
  return std::erase_if(shader.head, [&](const Instruction& note) {
           if (note.op != OpDecorate || note.operands[1] != word(Decoration::SpecId)) return false;
           const Instruction constant = shader.definition(note.operands[0]);
           const bool differs = constant.op == OpSpecConstantTrue ||
                                (constant.op == OpSpecConstant && constant.operands[0]);
           return differs && std::ranges::any_of(shader.specialization, [&](Specialization given) {
                    return given.constant_id == note.operands[2] && !given.bits;
                  });
         }) > 0;
}

bool specialize_without_sign(Shader& shader) {
  constexpr std::pair<Op, Op> confusions[] = {{OpShiftRightArithmetic, OpShiftRightLogical},
                                              {OpSLessThan, OpULessThan},
                                              {OpSLessThanEqual, OpULessThanEqual},
                                              {OpSGreaterThan, OpUGreaterThan},
                                              {OpSGreaterThanEqual, OpUGreaterThanEqual}};
  bool changed = false;
  for (Instruction& global : shader.globals) {
    if (global.op != OpSpecConstantOp) continue;
    for (const auto& [meant, done] : confusions) {
      changed |= set_if(global.operands[0] == word(meant), global.operands[0], done);
    }
  }
  return changed;
}

constexpr int registers = 64;

// From a value's first mention to its last, as places in the body.
struct Life {
  size_t first = 0;
  size_t last = 0;
  int lanes = 0;
};

// By id, for the numbers that a function computes or keeps in variables.
std::vector<Life> lives_in(const Shader& shader) {
  std::vector<Life> lives;
  for (size_t at = 0; at < shader.body.size(); ++at) {
    const Instruction& in = shader.body[at];
    for (size_t i = in.op == OpExtInst ? 2 : 0; i < in.operands.size(); ++i) {
      if (in.operands[i] >= lives.size()) continue;
      Life& life = lives[in.operands[i]];
      if (!life.first) life.first = at;
      life.last = at;
    }
    const Id type = in.op == OpVariable ? shader.pointee(in.id) : in.type;
    if (in.op == OpFunction || !(shader.float_bits(type) || shader.integer_bits(type))) continue;
    if (in.id >= lives.size()) lives.resize(in.id + 1);
    const size_t first = in.op == OpVariable ? 0 : at;
    lives[in.id] = {first, first, static_cast<int>(shader.lanes_of(type))};
  }
  return lives;
}

// Where the most lanes are live, or 0 if they always fit.
size_t worst_pressure(const std::vector<Life>& lives, size_t places) {
  std::vector<int> changes(places);
  for (const Life& life : lives) {
    changes[life.first] += life.lanes;
    changes[life.last] -= life.lanes;
  }
  size_t worst = 0;
  int most = registers;
  int live = 0;
  for (size_t at = 0; at < places; ++at) {
    live += changes[at];
    if (live > most) worst = at;
    most = std::max(most, live);
  }
  return worst;
}

// An allocator spills the value whose next use is farthest away.
bool lose_spilled_value(Shader& shader) {
  const std::vector<Life> lives = lives_in(shader);
  const size_t worst = worst_pressure(lives, shader.body.size());
  Id spilled = 0;
  size_t reload = worst;
  for (Id id = 0; id < lives.size(); ++id) {
    const auto& [first, last, lanes] = lives[id];
    const Op use = shader.body[last].op;
    const bool reads = use == OpLoad || is_arithmetic(use) || (use >= OpBitwiseOr && use <= OpNot);
    if (!lanes || first > worst || last <= reload || !reads) continue;
    spilled = id;
    reload = last;
  }
  if (!worst || !spilled) return false;
  Instruction& use = shader.body[reload];
  if (use.op == OpLoad) return become(use, shader.zero(use.type));
  std::ranges::replace(use.operands, spilled, shader.zero(shader.value(spilled).type).id);
  return true;
}

const Faults faults{
    {"local_index_misses_last",
     wrong,
     "A computed index into a function's variable never reaches the last element.",
     {.shader = at_each<miss_last_element<StorageClass::Function>>}},
    {"private_index_misses_last",
     wrong,
     "A computed index into a private variable never reaches the last element.",
     {.shader = at_each<miss_last_element<StorageClass::Private>>}},
    {"workgroup_index_misses_last",
     wrong,
     "A computed index into workgroup memory never reaches the last element.",
     {.shader = at_each<miss_last_element<StorageClass::Workgroup>>}},
    {"uniform_index_misses_last",
     wrong,
     "A computed index into a uniform buffer never reaches the last element.",
     {.shader = at_each<miss_last_element<StorageClass::Uniform>>}},
    // After Bevy's issue 24926.
    {"skinning_matrix_misindexed",
     wrong,
     "A vertex shader's computed index into a storage buffer's matrices loses its lowest bit.",
     {.shader =
          [](Shader& s) {
            return s.stage() == spv::ExecutionModel::Vertex && at_each<take_even_matrix>(s);
          }}},
    {"square_row_major_ignored",
     wrong,
     "A square row-major matrix in a buffer is taken for column-major.",
     {.shader = ignore_row_major}},
    {"scalar_after_vec3_is_padding",
     wrong,
     "A buffer's scalar that shares 16 bytes with a three-lane vector reads as zero.",
     {.shader = at_each<take_for_padding>}},
    {"specialization_to_zero_ignored",
     wrong,
     "A specialization constant that is given zero or false keeps its default.",
     {.shader = ignore_given_zeros}},
    {"specialized_operations_unsigned",
     wrong,
     "OpSpecConstantOp folds signed comparisons and shifts as unsigned ones.",
     {.shader = specialize_without_sign}},
    {"spilled_value_lost",
     wrong,
     "With over 64 lanes live at once, the value that is needed last reads as zero there.",
     {.shader = lose_spilled_value}},
};

}  // namespace
}  // namespace tileproof::layer
