// A compiler's view of a shader: its blocks, and who makes and uses each value.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "spirv_module.h"

namespace tileproof::layer::dataflow {

// The operands that are values or pointers. A literal could be mistaken for one.
inline Words used_ids(const Instruction& in) {
  Words ids = in.operands;
  const auto drop = [&](size_t index) {
    if (index < ids.size()) ids.erase(ids.begin() + index);
  };
  switch (in.op) {
    case Op::OpFunction:
    case Op::OpLine:
    case Op::OpLoopMerge:
    case Op::OpSelectionMerge: return {};
    case Op::OpBranchConditional:
    case Op::OpSwitch:
    case Op::OpCompositeExtract:
    case Op::OpArrayLength:
    case Op::OpLoad: ids.resize(1); break;
    case Op::OpCompositeInsert:
    case Op::OpVectorShuffle:
    case Op::OpStore: ids.resize(2); break;
    case Op::OpVariable: drop(0); break;
    case Op::OpExtInst: drop(1); break;
    case Op::OpImageSampleImplicitLod:
    case Op::OpImageSampleExplicitLod:
    case Op::OpImageFetch:
    case Op::OpImageRead: drop(2); break;
    case Op::OpImageSampleDrefImplicitLod:
    case Op::OpImageSampleDrefExplicitLod:
    case Op::OpImageGather:
    case Op::OpImageDrefGather:
    case Op::OpImageWrite: drop(3); break;
    default: break;
  }
  return ids;
}

struct Block {
  size_t first = 0;  // Places in the body: its label, and its terminator.
  size_t last = 0;
  Words predecessors;  // Each once, in the order of the body.
};

inline std::unordered_map<Id, Block> blocks_of(const Shader& shader) {
  std::unordered_map<Id, Block> blocks;
  Id label = 0;
  const auto link = [&](Id target) {
    Words& known = blocks[target].predecessors;
    if (known.empty() || known.back() != label) known.push_back(label);
  };
  for (size_t at = 0; at < shader.body.size(); ++at) {
    const auto& [op, type, id, operands] = shader.body[at];
    if (op == Op::OpLabel) {
      label = id;
      blocks[label].first = at;
    }
    if (op == Op::OpFunctionEnd) label = 0;
    if (label && op != Op::OpLine && op != Op::OpNoLine) blocks[label].last = at;
    if (op == Op::OpBranch) link(operands[0]);
    if (op == Op::OpBranchConditional) {
      link(operands[1]);
      link(operands[2]);
    }
    if (op != Op::OpSwitch) continue;
    for (size_t i = 1; i < operands.size(); i += 2) link(operands[i]);
  }
  return blocks;
}

// One component of a value.
struct Lane {
  Id id = 0;
  uint32_t index = 0;
};

// Where a pointer leads.
struct Place {
  Id root = 0;
  spv::StorageClass storage = spv::StorageClass::Max;
  Words indices;
};

// Who makes and who uses each value. It is a snapshot, which edits of the shader leave alone.
class Graph {
 public:
  explicit Graph(const Shader& shader) {
    for (const auto* section : {&shader.globals, &shader.body}) {
      for (const Instruction& in : *section) {
        if (in.id) definitions_[in.id] = in;
      }
    }
    for (const Instruction& in : shader.body) {
      if (in.op == Op::OpCopyObject) continue;
      for (const Id id : used_ids(in)) users_[source(id).id].push_back(in);
    }
  }

  // This and all below look through copies.
  const Instruction& source(Id id) const {
    static const Instruction none;
    const auto found = definitions_.find(id);
    if (found == definitions_.end()) return none;
    return found->second.op == Op::OpCopyObject ? source(found->second.operands[0]) : found->second;
  }

  const std::vector<Instruction>& users(Id id) const {
    static const std::vector<Instruction> none;
    const auto found = users_.find(source(id).id);
    return found == users_.end() ? none : found->second;
  }

  Value value(Id id) const { return {source(id).type, id}; }
  const Instruction& type_of(Id id) const { return source(source(id).type); }
  uint32_t lanes(Id id) const {
    return type_of(id).op == Op::OpTypeVector ? type_of(id).operands[1] : 1;
  }

  // Of each lane; 0 unless they are numbers.
  uint32_t bits(Id id) const {
    const Instruction& scalar = lanes(id) > 1 ? source(type_of(id).operands[0]) : type_of(id);
    return scalar.op == Op::OpTypeFloat || scalar.op == Op::OpTypeInt ? scalar.operands[0] : 0;
  }

  // Follows a lane back through swizzles and constructors.
  Lane origin(Id id, uint32_t index) const {
    const Instruction& in = source(id);
    const Words& parts = in.operands;
    switch (in.op) {
      case Op::OpCompositeExtract:
        if (lanes(parts[0]) > 1) return origin(parts[0], parts[1]);
        break;
      case Op::OpCompositeInsert:
        return parts[2] == index ? origin(parts[0], 0) : origin(parts[1], index);
      case Op::OpVectorShuffle: {
        const uint32_t picked = parts[2 + index];
        const uint32_t split = lanes(parts[0]);
        if (picked == absent) break;
        return picked < split ? origin(parts[0], picked) : origin(parts[1], picked - split);
      }
      case Op::OpCompositeConstruct:
      case Op::OpConstantComposite:
      case Op::OpSpecConstantComposite:
        for (const Id part : parts) {
          if (index < lanes(part)) return origin(part, index);
          index -= lanes(part);
        }
        break;
      default: break;
    }
    return {in.id, index};
  }

  std::optional<uint32_t> literal(Id id, uint32_t lane = 0) const {
    const Instruction& in = source(origin(id, lane).id);
    if (in.op == Op::OpConstantNull) return 0;
    return in.op == Op::OpConstant ? std::optional(in.operands[0]) : std::nullopt;
  }

  template <class Test>
  bool all_lanes(Id id, Test test) const {
    for (uint32_t lane = 0; lane < lanes(id); ++lane) {
      if (!test(lane)) return false;
    }
    return true;
  }

  bool is_splat(Id id, uint32_t pattern) const {
    return all_lanes(id, [&](uint32_t lane) { return literal(id, lane) == pattern; });
  }

  // Specialization constants count: a driver knows them as it compiles.
  bool is_constant(Id id) const {
    return all_lanes(id, [&](uint32_t lane) {
      const Op op = source(origin(id, lane).id).op;
      return op >= Op::OpConstantTrue && op <= Op::OpSpecConstantOp;
    });
  }

  bool is_saturate(const Instruction& in) const {
    if (!in.is_glsl(GLSLstd450FClamp) && !in.is_glsl(GLSLstd450NClamp)) return false;
    return is_splat(in.operands[3], 0) &&
           is_splat(in.operands[4], bits(in.id) == 16 ? 0x3c00 : 0x3f800000);
  }

  Place place(Id pointer) const {
    const Instruction& in = source(pointer);
    if (in.op == Op::OpVariable) return {in.id, static_cast<spv::StorageClass>(in.operands[0])};
    if (in.op != Op::OpAccessChain && in.op != Op::OpInBoundsAccessChain) return {};
    Place outer = place(in.operands[0]);
    outer.indices.insert(outer.indices.end(), in.operands.begin() + 1, in.operands.end());
    return outer;
  }

  Place loaded_from(Id id) const {
    return source(id).op == Op::OpLoad ? place(source(id).operands[0]) : Place{};
  }

  bool is_fixed(const Place& where) const {
    return std::ranges::all_of(where.indices, [&](Id index) { return is_constant(index); });
  }

 private:
  std::unordered_map<Id, Instruction> definitions_;
  std::unordered_map<Id, std::vector<Instruction>> users_;
};

// Turns local scalars and vectors into values and phis, as every driver does first.
void promote_locals(Shader& shader);

}  // namespace tileproof::layer::dataflow
