#include "access_chains.h"

namespace tileproof::layer {
namespace {

using enum spv::Op;

bool is_chain(Op op) { return op == OpAccessChain || op == OpInBoundsAccessChain; }

}  // namespace

uint32_t length_of(const Shader& shader, const Instruction& container) {
  if (container.op == OpTypeVector || container.op == OpTypeMatrix) return container.operands[1];
  if (container.op != OpTypeArray) return 0;
  const Instruction length = shader.definition(container.operands[1]);
  return length.op == OpConstant ? length.operands[0] : 0;
}

std::vector<ChainStep> steps_of(const Shader& shader, const Instruction& chain) {
  std::vector<ChainStep> steps;
  if (!is_chain(chain.op)) return steps;
  Id type = shader.pointee(chain.operands[0]);
  for (size_t i = 1; i < chain.operands.size(); ++i) {
    const Instruction container = shader.definition(type);
    const Instruction index = shader.definition(chain.operands[i]);
    steps.push_back({i, container, length_of(shader, container),
                     index.op == OpConstant ? index.operands[0] : absent});
    type = container.operands[container.op == OpTypeStruct ? steps.back().index : 0];
  }
  return steps;
}

Instruction root_of(const Shader& shader, Id pointer) {
  const Instruction source = shader.definition(pointer);
  const bool derived = is_chain(source.op) || source.op == OpCopyObject;
  return derived ? root_of(shader, source.operands[0]) : source;
}

spv::StorageClass storage_of(const Shader& shader, Id pointer) {
  const Instruction type = shader.definition(root_of(shader, pointer).type);
  return shader.decoration(type.operands[1], spv::Decoration::BufferBlock) != absent
             ? spv::StorageClass::StorageBuffer
             : static_cast<spv::StorageClass>(type.operands[0]);
}

bool clamp_indices(Code& code, Instruction& chain, uint32_t margin) {
  bool changed = false;
  for (const ChainStep& step : steps_of(code.shader, chain)) {
    if (step.index != absent || step.length <= margin) continue;
    const Value index = code.shader.value(chain.operands[step.operand]);
    const Value most = code.shader.integers(index.type, step.length - 1 - margin);
    chain.operands[step.operand] = code.glsl(GLSLstd450UMin, index, {most.id}).id;
    changed = true;
  }
  return changed;
}

}  // namespace tileproof::layer
