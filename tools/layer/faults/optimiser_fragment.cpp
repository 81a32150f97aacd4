// Miscompiled shortcuts for varyings, sampling and derivatives.
#include <set>

#include "compiler_dataflow.h"
#include "control_flow.h"
#include "shader_edits.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;
using spv::Decoration;
using spv::StorageClass;

// The float varying, and its component, that a lane of a value is; no id if it is anything else.
Lane varying_behind(const Shader& shader, const Graph& graph, Id value, uint32_t lane) {
  const Lane origin = graph.origin(value, lane);
  const Place place = graph.loaded_from(origin.id);
  if (place.storage != StorageClass::Input || !shader.is_float32(shader.pointee(place.root)) ||
      shader.decoration(place.root, Decoration::Location) == absent) {
    return {};
  }
  const auto index = place.indices.empty() ? origin.index : graph.literal(place.indices[0]);
  return index ? Lane{place.root, *index} : Lane{};
}

size_t count_uses(const Graph& graph, Id variable) {
  size_t uses = 0;
  for (const Instruction& access : graph.users(variable)) uses += graph.users(access.id).size();
  return uses;
}

// Mesa 22b4120de4d, "pan/mdg: Fix perspective combination". Taking any numerator, however it is
// swizzled, is a guess.
bool project_the_varying(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpFDiv || graph.is_constant(in.operands[0])) return false;
    const Lane divisor = varying_behind(shader, graph, in.operands[1], 0);
    const auto has_that_divisor = [&](uint32_t lane) {
      const Lane own = varying_behind(shader, graph, in.operands[1], lane);
      return own.id == divisor.id && own.index == divisor.index;
    };
    if (divisor.index < 2 || graph.lanes(in.id) > divisor.index ||
        !graph.all_lanes(in.id, has_that_divisor) || count_uses(graph, divisor.id) > 2 ||
        varying_behind(shader, graph, in.operands[0], 0).id == divisor.id) {
      return false;
    }
    const Value whole = code.load(divisor.id);
    Words parts;
    for (uint32_t i = 0; i < graph.lanes(in.id); ++i) parts.push_back(code.lane(whole, i).id);
    in.operands[0] =
        parts.size() == 1 ? parts[0] : code.emit(Op::OpCompositeConstruct, in.type, parts).id;
    return true;
  });
}

// Of the resources in use that have this one's type.
Id first_bound(const Shader& shader, const Graph& graph, Id variable) {
  const auto slot = [&](Id id) {
    return std::pair(shader.decoration(id, Decoration::DescriptorSet),
                     shader.decoration(id, Decoration::Binding));
  };
  Id first = variable;
  for (const Id other : shader.variables(StorageClass::UniformConstant)) {
    const bool fits = shader.pointee(other) == shader.pointee(variable);
    if (fits && !graph.users(other).empty() && slot(other) < slot(first)) first = other;
  }
  return first;
}

// Mesa 4046230c138, "pan/bi: Use texture index instead of sampler for message preloading". The
// first two reads of varyings, or samples at one, run ahead of the shader. That texture 0 is the
// first bound of its type is a guess.
bool preload_first_texture(Shader& shader, const Graph& graph) {
  const auto sampled_at = [&](const Instruction& in) -> Id {
    if (in.op != Op::OpImageSampleImplicitLod || in.operands.size() != 2 ||
        graph.lanes(in.operands[1]) != 2) {
      return 0;
    }
    const Lane s = varying_behind(shader, graph, in.operands[1], 0);
    const Lane t = varying_behind(shader, graph, in.operands[1], 1);
    return s.id == t.id && s.index == 0 && t.index == 1 ? s.id : 0;
  };
  std::set<Id> messages;  // Samples, and varyings that are read for their own sake.
  size_t blocks = 0;
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (code.in_function != shader.entry_function()) return false;
    blocks += in.op == Op::OpLabel;
    if (blocks != 1 || messages.size() >= 2) return false;
    if (in.op == Op::OpLoad && !std::ranges::all_of(graph.users(in.id), sampled_at)) {
      if (const Id varying = varying_behind(shader, graph, in.id, 0).id) messages.insert(varying);
    }
    if (!sampled_at(in)) return false;
    messages.insert(in.id);
    const Place texture = graph.loaded_from(in.operands[0]);
    if (!texture.root || !texture.indices.empty()) return false;
    const Id first = first_bound(shader, graph, texture.root);
    if (first == texture.root) return false;
    in.operands[0] = code.load(first).id;
    return true;
  });
}

// SPIRV-Cross 18a4accd, "HLSL/MSL: Fix texture projection with Dref". Nothing is a guess.
bool leave_reference_unprojected(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpImageSampleProjDrefImplicitLod &&
        in.op != Op::OpImageSampleProjDrefExplicitLod) {
      return false;
    }
    const Instruction& image = graph.source(graph.type_of(in.operands[0]).operands[0]);
    const bool is_line = image.operands[1] == word(spv::Dim::Dim1D);
    const Value q = code.lane(graph.value(in.operands[1]), is_line ? 1 : 2);
    const Value reference = graph.value(in.operands[2]);
    if (q.type != reference.type) return false;
    in.operands[2] = code.binary(Op::OpFMul, reference, q).id;
    return true;
  });
}

// Mesa 3cfd5ffb8ca, "freedreno/ir3: fix GETLOD for negative LODs": 16 bits, of which 8 are the
// fraction, were read without their sign. Nothing is a guess.
bool wrap_negative_lod(Shader& shader, const Graph&) {
  return shader.map_results([](Code& code, const Instruction& in, Value lod) {
    if (in.op != Op::OpImageQueryLod) return Value{};
    const Value negative = with_float(code, Op::OpFOrdLessThan, lod, 0);
    return code.select(negative, code.binary(Op::OpFAdd, lod, 256), lod);
  });
}

// The narrow derivative that a full-precision instruction takes as this operand, if any.
const Instruction* widened_derivative(const Shader& shader, const Graph& graph,
                                      const Instruction& user, size_t at) {
  const bool computes =
      is_arithmetic(user.op) || user.op == Op::OpFConvert || (user.op == Op::OpExtInst && at >= 2);
  if (!computes || !shader.is_float32(user.type) || shader.relaxed(user.id)) return nullptr;
  const Instruction& source = graph.source(user.operands[at]);
  return is_derivative(source.op) && shader.relaxed(source.id) ? &source : nullptr;
}

// Mesa 136a6982515, "nir/opt_algebraic: remove broken fddx/fddy patterns", which took a narrow
// derivative again where it was widened. That lanes outside the branch give zero is a guess.
bool sink_derivative(Shader& shader, const Graph& graph) {
  const auto blocks = blocks_of(shader);
  std::map<std::pair<Id, size_t>, Id> replacements;  // By user and operand.
  const auto sink_into = [&](Code& code, const Instruction& branch, bool side) {
    const Block& block = blocks.at(branch.operands[side ? 1 : 2]);
    if (block.predecessors.size() != 1) return;
    std::set<Id> made_inside;
    for (size_t place = block.first; place < block.last; ++place) {
      const Instruction& user = shader.body[place];
      made_inside.insert(user.id);
      for (size_t at = 0; at < user.operands.size(); ++at) {
        const Instruction* derivative = widened_derivative(shader, graph, user, at);
        if (!derivative || made_inside.contains(derivative->id)) continue;
        const Value own = graph.value(derivative->operands[0]);
        const Value none = shader.zero(own.type);
        const Value seen =
            code.select(graph.value(branch.operands[0]), side ? own : none, side ? none : own);
        replacements[{user.id, at}] = unary(code, derivative->op, seen).id;
      }
    }
  };
  shader.rewrite([&](Code& code, Instruction& in) {
    for (size_t at = 0; at < in.operands.size(); ++at) {
      if (replacements.contains({in.id, at})) in.operands[at] = replacements[{in.id, at}];
    }
    if (in.op != Op::OpBranchConditional) return false;
    const Instruction merge = take_merge(code);
    sink_into(code, in, true);
    sink_into(code, in, false);
    if (merge.op != Op::OpNop) code.emitted.push_back(merge);
    return false;
  });
  return !replacements.empty();
}

// Dolphin's list of driver bugs, on AMD under macOS. Sparing helperInvocationEXT() is a guess.
bool invert_helper(Shader& shader, const Graph&) {
  return map_built_in(shader, spv::BuiltIn::HelperInvocation, [](Code& code, Value helper) {
    return unary(code, Op::OpLogicalNot, helper);
  });
}

const Faults faults{
    {"division_by_varying_projects_it", wrong,
     "Dividing another value by z or w of a little-used varying divides that varying's own first "
     "lanes.",
     in_fragment<project_the_varying>},

    {"preloaded_sample_takes_first_texture", wrong,
     "A plain 2D sample straight at a varying, among a shader's first two such samples and varying "
     "reads, takes the first bound texture of its type.",
     in_fragment<preload_first_texture>},

    {"projected_shadow_reference_undivided", wrong,
     "A projective depth-comparing sample does not divide its reference by q.",
     in_any_stage<leave_reference_unprojected>},

    {"negative_queried_lod_wraps", wrong, "A queried LOD that is negative comes out 256 higher.",
     in_fragment<wrap_negative_lod>},

    {"mediump_derivative_sinks_into_branch", wrong,
     "A RelaxedPrecision derivative that is used at full precision just inside a later branch sees "
     "zero in the lanes that went the other way.",
     in_fragment<sink_derivative>},

    {"helper_invocation_inverted", wrong, "gl_HelperInvocation is the opposite of the truth.",
     in_fragment<invert_helper>},
};

}  // namespace
}  // namespace tileproof::layer
