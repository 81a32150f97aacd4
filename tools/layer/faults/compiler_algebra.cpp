// Miscompiled arithmetic: bad algebraic rules, bad constant folding, and narrowing to 16 bits.
#include <bit>

#include "compiler_dataflow.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;
using spv::StorageClass;

Id unsigned_lanes(Shader& shader, const Words& numbers) {
  Words parts;
  for (const uint32_t number : numbers) parts.push_back(shader.integer(number).id);
  if (parts.size() == 1) return parts[0];
  const Id type = shader.vector_of(shader.uint_type(), parts.size());
  return shader.declare(Op::OpConstantComposite, type, parts);
}

Value swizzle(Code& code, Value vector, const Words& picks) {
  Words operands{vector.id, vector.id};
  operands.insert(operands.end(), picks.begin(), picks.end());
  return code.emit(Op::OpVectorShuffle, vector.type, operands);
}

// Mesa faacf8a83ab, "nir/algebraic: Don't distrubte absolute-value into dot-products".
bool distribute_abs(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (!in.is_glsl(GLSLstd450FAbs)) return false;
    const Instruction& dot = graph.source(in.operands[2]);
    if (dot.op != Op::OpDot || graph.users(dot.id).size() != 1) return false;
    const Value left = code.glsl(GLSLstd450FAbs, graph.value(dot.operands[0]));
    const Value right = code.glsl(GLSLstd450FAbs, graph.value(dot.operands[1]));
    in = {Op::OpDot, in.type, in.id, {left.id, right.id}};
    return true;
  });
}

// Mesa 5bed00cf0fa, "nir: Fix nir_opt_idiv_const when negatives are involved".
bool divide_by_shifting(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpSDiv || graph.bits(in.id) != 32) return false;
    if (graph.is_constant(in.operands[0])) return false;
    Words shifts;
    for (uint32_t lane = 0; lane < graph.lanes(in.id); ++lane) {
      const uint32_t divisor = graph.literal(in.operands[1], lane).value_or(0);
      if (static_cast<int32_t>(divisor) < 2 || !std::has_single_bit(divisor)) return false;
      shifts.push_back(std::countr_zero(divisor));
    }
    const Value shifted = code.emit(Op::OpShiftRightArithmetic, in.type,
                                    {in.operands[0], unsigned_lanes(shader, shifts)});
    return become(in, code.glsl(GLSLstd450SAbs, shifted).id);
  });
}

// Mesa b7ac49468be, "nir: fix constant expression of ibitfield_extract", found by GraphicsFuzz.
bool misfold_bit_field(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpBitFieldSExtract || graph.bits(in.id) != 32) return false;
    const uint32_t offset = graph.literal(in.operands[1]).value_or(32);
    const uint32_t count = graph.literal(in.operands[2]).value_or(0);
    if (!graph.is_constant(in.operands[0]) || !count || uint64_t{offset} + count >= 32) {
      return false;
    }
    const auto by = [&](uint32_t places) {
      return unsigned_lanes(shader, Words(graph.lanes(in.id), places));
    };
    const Value raised =
        code.emit(Op::OpShiftLeftLogical, in.type, {in.operands[0], by(32 - offset - count)});
    in = {Op::OpShiftRightArithmetic, in.type, in.id, {raised.id, by(offset)}};
    return true;
  });
}

// Godot pull request 92817, on Mali, where the value passes through gl_Position on its way.
// Which parts of that shader matter is a guess.
bool lose_lower_bound(Shader& shader, const Graph& graph) {
  const auto first_lane = [&](Id value) { return graph.loaded_from(graph.origin(value, 0).id); };
  const auto from_table = [&](Id value) {
    const Place place = first_lane(value);
    return (place.storage == StorageClass::Function || place.storage == StorageClass::Private) &&
           !graph.is_fixed(place) &&
           graph.source(graph.type_of(place.root).operands[1]).op == Op::OpTypeArray;
  };
  const auto from_table_by_output = [&](Id value) {
    const Place place = first_lane(value);
    return place.storage == StorageClass::Output &&
           std::ranges::any_of(shader.body, [&](const Instruction& store) {
             return store.op == Op::OpStore && graph.place(store.operands[0]).root == place.root &&
                    graph.bits(store.operands[1]) && from_table(store.operands[1]);
           });
  };
  return shader.rewrite([&](Code&, Instruction& in) {
    if (!graph.is_saturate(in)) return false;
    if (!from_table(in.operands[2]) && !from_table_by_output(in.operands[2])) return false;
    in.operands = {in.operands[0], GLSLstd450FMin, in.operands[2], in.operands[4]};
    return true;
  });
}

// Mesa aec46cecfa3, "pan/bi: Fix incorrect compilation of fsat(reg.yx)". A register is two halves.
bool swap_halves_twice(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (!graph.is_saturate(in) || (graph.bits(in.id) != 16 && !shader.relaxed(in.id))) return false;
    const Id given = in.operands[2];
    Words picks;
    for (uint32_t lane = 0; lane < graph.lanes(given); ++lane) picks.push_back(lane);
    for (uint32_t lane = 0; lane + 1 < picks.size(); lane += 2) {
      const Lane low = graph.origin(given, lane);
      const Lane high = graph.origin(given, lane + 1);
      if (low.id == high.id && high.index % 2 == 0 && low.index == high.index + 1) {
        std::swap(picks[lane], picks[lane + 1]);
      }
    }
    if (std::ranges::is_sorted(picks)) return false;
    in.operands[2] = swizzle(code, graph.value(given), picks).id;
    return true;
  });
}

// Mesa 8771aff787b, "nir/opt_phi_precision: Fix missing swizzles when narrowing phi srcs".
bool narrow_phi_to_x(Shader& shader, const Graph& graph) {
  const auto narrows = [&](const Instruction& in) {
    if (in.op == Op::OpFConvert) return graph.bits(in.id) == 16;
    if (in.op != Op::OpStore) return false;
    const Place target = graph.place(in.operands[0]);
    return target.storage == StorageClass::Output && shader.relaxed(target.root);
  };
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (!narrows(in)) return false;
    Id& given = in.operands[in.op == Op::OpStore ? 1 : 0];
    const Instruction& phi = graph.source(given);
    if (phi.op != Op::OpPhi || graph.lanes(phi.id) == 1 || !shader.is_float32(phi.type) ||
        shader.relaxed(phi.id) || !std::ranges::all_of(graph.users(phi.id), narrows)) {
      return false;
    }
    given = swizzle(code, graph.value(given), Words(graph.lanes(given), 0)).id;
    return true;
  });
}

const Faults faults{
    {"abs_moves_into_dot", wrong,
     "abs(dot(a, b)) becomes dot(abs(a), abs(b)), if nothing else uses that dot product.",
     in_any_stage<distribute_abs>},

    {"power_of_two_quotient_loses_sign", wrong,
     "A signed 32-bit variable over a constant power of two, from 2 up, gives the magnitude of its "
     "arithmetic shift.",
     in_any_stage<divide_by_shifting>},

    {"folded_bit_field_shifts_by_offset", wrong,
     "A signed bitfieldExtract of constants raises the field to the top bit, and then lowers it by "
     "only its offset.",
     in_any_stage<misfold_bit_field>},

    {"vertex_table_clamp_loses_floor", wrong,
     "In a vertex shader, clamping to [0, 1] an element of a local or private array at a varying "
     "index, even one read back from an output, keeps negative values.",
     in_vertex<lose_lower_bound>},

    {"half_saturate_undoes_swap", wrong,
     "Clamping a 16-bit or RelaxedPrecision vector to [0, 1] undoes a .yx or .wz swizzle in either "
     "half of its operand.",
     in_any_stage<swap_halves_twice>},

    {"narrowed_phi_repeats_x", wrong,
     "A full-precision vector that is merged from several paths, and then only converted to fp16 "
     "or stored to RelaxedPrecision outputs, has its x in every lane.",
     in_any_stage<narrow_phi_to_x>},
};

}  // namespace
}  // namespace tileproof::layer
