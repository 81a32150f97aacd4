// Values that change while they are kept: in structures, in buffers and in storage images.
#include "access_chains.h"
#include "compiler_dataflow.h"
#include "control_flow.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;
using spv::StorageClass;

bool reads_local_member(const Shader& shader, const Graph& graph, const Instruction& in) {
  if (in.op == Op::OpCompositeExtract) {
    // What modf and frexp return is no structure of the author's.
    return graph.type_of(in.operands[0]).op == Op::OpTypeStruct &&
           graph.source(in.operands[0]).op != Op::OpExtInst;
  }
  if (in.op != Op::OpLoad) return false;
  const auto storage = static_cast<StorageClass>(graph.type_of(in.operands[0]).operands[0]);
  if (storage != StorageClass::Function && storage != StorageClass::Private) return false;
  return std::ranges::any_of(
      steps_of(shader, graph.source(in.operands[0])),
      [](const ChainStep& step) { return step.container.op == Op::OpTypeStruct; });
}

// three.js pull request 26805, on Adreno. Keeping it to fragment shaders, and to scalars and
// vectors outside buffers, is a guess.
bool narrow_members(Shader& shader, const Graph& graph) {
  return shader.map_results([&](Code& code, const Instruction& in, Value member) {
    const bool narrows = shader.is_float32(in.type) && !shader.relaxed(in.id) &&
                         reads_local_member(shader, graph, in);
    return narrows ? code.to_half(member) : Value{};
  });
}

// WebGL issue 1302 and three.js pull request 7556, on a Nexus 5's Adreno. Sparing constants and
// nested aggregates is a guess.
bool skip_constructor(Shader& shader, const Graph& graph) {
  const auto is_plain = [&](Id type) {
    return graph.source(type).op >= Op::OpTypeBool && graph.source(type).op <= Op::OpTypeMatrix;
  };
  const bool changed = shader.rewrite([&](Code&, Instruction& in) {
    const Instruction& type = graph.source(in.type);
    return in.op == Op::OpCompositeConstruct && type.op == Op::OpTypeStruct &&
           std::ranges::all_of(type.operands, is_plain) && become(in, shader.zero(in.type).id);
  });
  if (changed) limit_loops(shader);
  return changed;
}

// Gives `stale` where two lists of indices or coordinates agree, and otherwise `fresh`.
Value where_equal(Code& code, const Graph& graph, const Words& these, const Words& those,
                  Value stale, Value fresh) {
  for (size_t i = 0; i < these.size(); ++i) {
    Value same = code.compare(Op::OpIEqual, graph.value(these[i]), graph.value(those[i]));
    if (graph.lanes(these[i]) > 1) same = code.emit(Op::OpAll, code.shader.bool_type(), {same.id});
    stale = code.select(same, stale, fresh);
  }
  return stale;
}

bool may_coincide(const Graph& graph, const Place& one, const Place& other) {
  return one.root && one.root == other.root &&
         std::ranges::equal(one.indices, other.indices, [&](Id a, Id b) {
           if (graph.bits(a) != graph.bits(b)) return false;
           return !graph.literal(a) || !graph.literal(b) || graph.literal(a) == graph.literal(b);
         });
}

// Mesa ea2bf29ed92, "nir: Account for atomics in copy propagation". Staying within a block, and
// knowing that any two equal indices are equal, are guesses.
bool forward_past_atomic(Shader& shader, const Graph& graph) {
  struct Known {
    Place place;
    Value value;
    bool outdated = false;
  };
  std::vector<Known> known;
  std::unordered_map<Id, Known> forwarded;  // By load.
  for (const Instruction& in : shader.body) {
    if (in.op == Op::OpLabel || in.op == Op::OpFunctionCall || in.op == Op::OpControlBarrier ||
        in.op == Op::OpMemoryBarrier) {
      known.clear();
    }
    const bool atomic = in.op >= Op::OpAtomicExchange && in.op <= Op::OpAtomicXor;
    if (!atomic && in.op != Op::OpLoad && in.op != Op::OpStore) continue;
    const Place place = graph.place(in.operands[0]);
    const auto here = [&](const Known& entry) { return may_coincide(graph, entry.place, place); };
    if (atomic) {
      for (Known& entry : known) entry.outdated |= here(entry);
    } else if (in.op == Op::OpStore) {
      std::erase_if(known, here);
      known.push_back({place, graph.value(in.operands[1])});
    } else if (const auto entry = std::ranges::find_if(known, here); entry == known.end()) {
      known.push_back({place, graph.value(in.id)});
    } else if (entry->outdated && entry->value.type == in.type) {
      forwarded[in.id] = *entry;
    }
  }
  const bool changed = shader.map_results([&](Code& code, const Instruction& in, Value fresh) {
    if (!forwarded.contains(in.id)) return Value{};
    const Known& old = forwarded[in.id];
    return where_equal(code, graph, old.place.indices, graph.place(in.operands[0]).indices,
                       old.value, fresh);
  });
  if (changed) limit_loops(shader);
  return changed;
}

// Mesa e12a9ce8d69, "pan/bi: Don't reorder image loads across stores". That the scheduler always
// lifts a load over the last store of its block is a guess.
bool lift_image_read(Shader& shader, const Graph& graph) {
  struct Lifted {
    Id coordinate;
    Id texel;
  };
  std::unordered_map<Id, Lifted> lifted;           // By the read that stays in its place.
  std::multimap<size_t, Instruction> early_reads;  // By the place of the write.
  std::unordered_map<Id, size_t> last_writes;      // By variable.
  for (size_t at = 0; at < shader.body.size(); ++at) {
    const Instruction& in = shader.body[at];
    if (in.op == Op::OpLabel) last_writes.clear();
    if (in.op != Op::OpImageWrite && in.op != Op::OpImageRead) continue;
    const Place image = graph.loaded_from(in.operands[0]);
    const bool multisampled = graph.type_of(in.operands[0]).operands[4];
    if (!image.root || !image.indices.empty() || multisampled) continue;
    if (in.op == Op::OpImageWrite) last_writes[image.root] = at;
    if (in.op != Op::OpImageRead || !last_writes.contains(image.root)) continue;
    const Words& write = shader.body[last_writes[image.root]].operands;
    if (graph.bits(write[1]) != graph.bits(in.operands[1]) ||
        graph.lanes(write[1]) != graph.lanes(in.operands[1])) {
      continue;
    }
    Instruction early{in.op, in.type, shader.new_id(), in.operands};
    std::copy_n(write.begin(), 2, early.operands.begin());
    lifted[in.id] = {write[1], early.id};
    early_reads.emplace(last_writes[image.root], early);
  }
  for (auto read = early_reads.rbegin(); read != early_reads.rend(); ++read) {
    shader.body.insert(shader.body.begin() + read->first, read->second);
  }
  return shader.map_results([&](Code& code, const Instruction& in, Value fresh) {
    if (!lifted.contains(in.id)) return Value{};
    const auto [coordinate, texel] = lifted[in.id];
    return where_equal(code, graph, {coordinate}, {in.operands[1]}, {in.type, texel}, fresh);
  });
}

const Faults faults{
    {"struct_members_are_fp16", wrong,
     "In a fragment shader, full-precision floats that are read from a local structure have half "
     "precision.",
     in_fragment<narrow_members>},

    {"struct_constructor_gives_zeros", wrong,
     "In a fragment shader, a flat structure that is constructed at run time is all zeros.",
     in_fragment<skip_constructor>},

    {"load_forwarded_past_atomic", wrong,
     "A load after an atomic gives what its block had stored or loaded there before the atomic.",
     in_any_stage<forward_past_atomic>},

    {"image_read_passes_write", wrong,
     "A storage image read misses the last write to that image in the same block of code.",
     in_any_stage<lift_image_read>},
};

}  // namespace
}  // namespace tileproof::layer
