// Miscompiled accesses to push constants, buffers, shared memory and spilled registers.
#include "compiler_dataflow.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;
using spv::Decoration;
using spv::StorageClass;

// Like Shader::decoration, for a member of a structure.
uint32_t member_decoration(const Shader& shader, Id type, uint32_t member, Decoration kind) {
  for (const auto& [op, no_type, no_id, operands] : shader.head) {
    if (op == Op::OpMemberDecorate && operands[0] == type && operands[1] == member &&
        operands[2] == word(kind)) {
      return operands.size() > 3 ? operands[3] : 0;
    }
  }
  return absent;
}

// Mesa 447eaf88411, "pan/bi: Fix dynamic indexing of push constants", which mixed up offsets from
// the array and from the block. The exact element that comes out is a guess.
bool index_from_block_start(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpAccessChain && in.op != Op::OpInBoundsAccessChain) return false;
    const Place place = graph.place(in.id);
    if (place.storage != StorageClass::PushConstant || place.indices.size() < 2) return false;
    // Where chains are nested, only the one that holds the array's index is edited.
    const size_t inherited = place.indices.size() - (in.operands.size() - 1);
    if (inherited > 1 || graph.is_constant(place.indices[1])) return false;
    Id& index = in.operands[2 - inherited];
    const Instruction& block = graph.source(graph.type_of(place.root).operands[1]);
    const uint32_t member = graph.literal(place.indices[0]).value_or(0);
    const uint32_t offset = member_decoration(shader, block.id, member, Decoration::Offset);
    const uint32_t stride = shader.decoration(block.operands[member], Decoration::ArrayStride);
    if (stride == absent || offset < stride || graph.bits(index) != 32) return false;
    const Value given = graph.value(index);
    const Value skipped{given.type, shader.declare(Op::OpConstant, given.type, {offset / stride})};
    index = code.binary(Op::OpISub, code.glsl(GLSLstd450UMax, given, {skipped.id}), skipped).id;
    return true;
  });
}

// SPIRV-Cross issue 861 and pull request 864: loading a whole structure misplaced the transpose
// of its row-major matrix. That the matrix then goes without it is a guess.
bool ignore_row_major(Shader& shader, const Graph& graph) {
  return shader.map_results([&](Code& code, const Instruction& in, Value whole) {
    const Instruction& type = graph.source(in.type);
    if (in.op != Op::OpLoad || type.op != Op::OpTypeStruct) return Value{};
    const StorageClass storage = graph.place(in.operands[0]).storage;
    if (storage != StorageClass::Uniform && storage != StorageClass::StorageBuffer &&
        storage != StorageClass::PushConstant) {
      return Value{};
    }
    Value result = whole;
    for (uint32_t member = 0; member < type.operands.size(); ++member) {
      const Instruction& matrix = graph.source(type.operands[member]);
      if (matrix.op != Op::OpTypeMatrix ||
          matrix.operands[1] != shader.lanes_of(matrix.operands[0]) ||
          member_decoration(shader, type.id, member, Decoration::RowMajor) == absent) {
        continue;
      }
      const Value right = code.emit(Op::OpCompositeExtract, matrix.id, {whole.id, member});
      result = code.with_lane(result, member, code.emit(Op::OpTranspose, matrix.id, {right.id}));
    }
    return result.id == whole.id ? Value{} : result;
  });
}

// Plain shaders work an index out anew for each access.
bool same_index(const Graph& graph, Id a, Id b, int depth = 4) {
  const Lane one = graph.origin(a, 0);
  const Lane other = graph.origin(b, 0);
  if (one.index != other.index) return false;
  if (one.id == other.id) return true;
  if (graph.literal(a)) return graph.literal(a) == graph.literal(b);
  const Instruction& left = graph.source(one.id);
  const Instruction& right = graph.source(other.id);
  if (!depth || left.op != right.op) return false;
  const auto same = [&](Id x, Id y) { return same_index(graph, x, y, depth - 1); };
  switch (left.op) {
    case Op::OpLoad: {
      const Place here = graph.loaded_from(left.id);
      const Place there = graph.loaded_from(right.id);
      return here.storage == StorageClass::Input && here.root == there.root &&
             std::ranges::equal(here.indices, there.indices, same);
    }
    case Op::OpBitcast:
    case Op::OpIAdd:
    case Op::OpIMul:
    case Op::OpShiftLeftLogical: return std::ranges::equal(left.operands, right.operands, same);
    default: return false;
  }
}

// Whether the second is the same place as the first, or the next element or member.
bool adjoins(const Graph& graph, const Place& first, const Place& second) {
  if (first.indices.empty() || first.indices.size() != second.indices.size()) return false;
  for (size_t i = 0; i + 1 < first.indices.size(); ++i) {
    if (!same_index(graph, first.indices[i], second.indices[i])) return false;
  }
  const auto split = [&](Id index) -> std::pair<Id, uint32_t> {
    if (const auto number = graph.literal(index)) return {0, *number};
    const Instruction& sum = graph.source(index);
    const auto added = sum.op == Op::OpIAdd ? graph.literal(sum.operands[1]) : std::nullopt;
    return {added ? sum.operands[0] : index, added.value_or(0)};
  };
  const auto [base, step] = split(first.indices.back());
  const auto [next_base, next_step] = split(second.indices.back());
  return next_step - step <= 1 && same_index(graph, base, next_base);
}

// Mesa 3e67aa2e4e0, "nir/load_store_vectorize: fix combining stores with aliasing loads between".
bool sink_store_past_load(Shader& shader, const Graph& graph) {
  struct Pending {
    size_t at;
    bool read_since = false;
  };
  std::unordered_map<Id, Pending> pending;  // The block's last store to each variable.
  std::unordered_map<size_t, size_t> joins;
  for (size_t at = 0; at < shader.body.size(); ++at) {
    const Instruction& in = shader.body[at];
    if (in.op == Op::OpLabel || in.op == Op::OpFunctionCall ||
        (in.op >= Op::OpControlBarrier && in.op <= Op::OpAtomicXor)) {
      pending.clear();
    }
    if (in.op != Op::OpLoad && in.op != Op::OpStore) continue;
    const Place place = graph.place(in.operands[0]);
    if (place.storage != StorageClass::StorageBuffer && place.storage != StorageClass::Uniform &&
        place.storage != StorageClass::Workgroup) {
      continue;
    }
    const auto last = pending.find(place.root);
    if (in.op == Op::OpLoad) {
      if (last != pending.end()) last->second.read_since = true;
    } else if (last != pending.end() && last->second.read_since &&
               adjoins(graph, graph.place(shader.body[last->second.at].operands[0]), place)) {
      joins[at] = last->second.at;
      pending.erase(last);
    } else {
      pending[place.root] = {at};
    }
  }
  std::vector<Instruction> body;
  std::vector<size_t> moved_to;
  for (size_t at = 0; at < shader.body.size(); ++at) {
    if (joins.contains(at)) body.push_back(std::exchange(body[moved_to[joins[at]]], {}));
    moved_to.push_back(body.size());
    body.push_back(shader.body[at]);
  }
  shader.body.swap(body);
  return !joins.empty();
}

// How many 32-bit registers are in use at each place of the body, by linear live ranges.
std::vector<int> register_pressure(const Shader& shader, const Graph& graph) {
  const auto blocks = blocks_of(shader);
  std::unordered_map<Id, size_t> last_use;
  const auto use = [&](Id id, size_t at) {
    size_t& last = last_use[graph.source(id).id];
    last = std::max(last, at);
  };
  for (size_t at = 0; at < shader.body.size(); ++at) {
    const Instruction& in = shader.body[at];
    const Words ids = used_ids(in);
    for (size_t i = 0; i < ids.size(); i += in.op == Op::OpPhi ? 2 : 1) {
      use(ids[i], in.op == Op::OpPhi ? blocks.at(ids[i + 1]).last : at);
    }
  }
  std::vector<int> pressure(shader.body.size());
  for (size_t at = 0; at < shader.body.size(); ++at) {
    const Id id = shader.body[at].id;
    if (!id || last_use[id] <= at || shader.body[at].op == Op::OpFunction) continue;
    const int registers = (graph.lanes(id) * graph.bits(id) + 31) / 32;
    pressure[at] += registers;
    pressure[last_use[id]] -= registers;
  }
  for (size_t at = 1; at < pressure.size(); ++at) pressure[at] += pressure[at - 1];
  return pressure;
}

// Mesa 7feaf6c548f, "pan/mdg: Fix mask usage when filling before a spill", which took a write of x
// for a whole write. When spilling starts, and what the other lanes then hold, are guesses.
bool skip_fill_for_x(Shader& shader, const Graph& graph) {
  constexpr int registers = 64;
  const std::vector<int> pressure = register_pressure(shader, graph);
  bool changed = false;
  for (size_t at = 0; at < pressure.size(); ++at) {
    Instruction& in = shader.body[at];
    if (in.op != Op::OpCompositeInsert || pressure[at] <= registers || in.operands[2] != 0 ||
        graph.lanes(in.id) == 1 || graph.bits(in.id) != 32 ||
        graph.source(in.operands[1]).op == Op::OpUndef) {
      continue;
    }
    in.operands[1] = shader.zero(in.type).id;
    changed = true;
  }
  return changed;
}

const Faults faults{
    {"push_array_indexed_from_block_start", wrong,
     "A varying index into a push constant array is lowered, to no less than 0, by as many "
     "elements as fit before the array.",
     in_any_stage<index_from_block_start>},

    {"struct_load_ignores_row_major", wrong,
     "Loading a whole structure from a buffer or push constants transposes its square row-major "
     "matrices.",
     in_any_stage<ignore_row_major>},

    {"joined_stores_pass_load", wrong,
     "In a compute shader, a store to a buffer or shared array waits for a later one to the same "
     "or the next place, so loads between them miss it.",
     in_compute<sink_store_past_load>},

    {"spilled_x_write_clears_vector", wrong,
     "While over 64 registers' worth of values are live, writing the x of a 32-bit vector zeroes "
     "its other lanes.",
     in_any_stage<skip_fill_for_x>},
};

}  // namespace
}  // namespace tileproof::layer
