// Miscompiled fragment shaders: varyings, helper invocations, and reads of images.
#include "compiler_dataflow.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;
using spv::Decoration;
using spv::StorageClass;

bool has_image_operand(const Instruction& in, size_t mask_at, spv::ImageOperandsMask which) {
  return in.operands.size() > mask_at && (in.operands[mask_at] & word(which));
}

// Mesa 858154b84ec, "ir3: Don't set saturation on `flat.b`".
bool skip_flat_saturate(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code&, Instruction& in) {
    if (!graph.is_saturate(in)) return false;
    const Id given = in.operands[2];
    const auto is_flat = [&](uint32_t lane) {
      const Place place = graph.loaded_from(graph.origin(given, lane).id);
      return place.storage == StorageClass::Input &&
             shader.decoration(place.root, Decoration::Flat) != absent;
    };
    return graph.all_lanes(given, is_flat) && become(in, given);
  });
}

bool copies_uniform(const Graph& graph, Id output) {
  const auto& users = graph.users(output);
  if (users.size() != 1 || users[0].op != Op::OpStore) return false;
  const Id stored = users[0].operands[1];
  return graph.bits(stored) == 32 && graph.all_lanes(stored, [&](uint32_t lane) {
    const Place place = graph.loaded_from(graph.origin(stored, lane).id);
    return place.storage == StorageClass::Uniform && graph.is_fixed(place);
  });
}

// PPSSPP pull request 15702, MALI_CONSTANT_LOAD_BUG: the linker moves such a load into the
// fragment shader, and gets it wrong. That it gives zero is a guess.
bool misplace_uniform_varying(Pipeline& pipeline) {
  const auto slot = [](const Shader& shader, Id variable) {
    const uint32_t component = shader.decoration(variable, Decoration::Component);
    return std::pair(shader.decoration(variable, Decoration::Location),
                     component == absent ? 0 : component);
  };
  std::vector<std::pair<uint32_t, uint32_t>> moved;
  compile_with(pipeline.vertex, [&](const Shader& shader, const Graph& graph) {
    for (const Id output : shader.variables(StorageClass::Output)) {
      if (slot(shader, output).first != absent && copies_uniform(graph, output)) {
        moved.push_back(slot(shader, output));
      }
    }
    return false;  // The vertex shader is only looked at.
  });
  return !moved.empty() && compile_with(pipeline.fragment, [&](Shader& shader, const Graph& graph) {
    return shader.rewrite([&](Code&, Instruction& in) {
      if (in.op != Op::OpLoad) return false;
      const Place place = graph.place(in.operands[0]);
      return place.storage == StorageClass::Input && shader.is_float32(in.type) &&
             std::ranges::count(moved, slot(shader, place.root)) &&
             become(in, shader.zero(in.type).id);
    });
  });
}

// Mesa aa6a5d20e6b, "pan/bi: Don't terminate helper threads". That a dead lane shows its
// neighbours zero is a guess.
bool stop_demoted_lanes(Shader& shader, const Graph& graph) {
  const auto demotes = [](const Instruction& in) {
    return in.op == Op::OpDemoteToHelperInvocation;
  };
  if (std::ranges::none_of(shader.body, demotes)) return false;
  const Id entry = std::ranges::find(shader.head, Op::OpEntryPoint, &Instruction::op)->operands[1];
  const Value yes{shader.bool_type(), shader.declare(Op::OpConstantTrue, shader.bool_type(), {})};
  const Id demoted = shader.add_private(shader.zero(yes.type));
  bool may_be_demoted = false;
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op == Op::OpFunction) may_be_demoted = in.id != entry;
    if (demotes(in)) code.store(demoted, yes);
    may_be_demoted |= demotes(in) || in.op == Op::OpFunctionCall;
    const bool derives = in.op >= Op::OpDPdx && in.op <= Op::OpFwidthCoarse;
    if (!may_be_demoted || (!derives && in.op != Op::OpImageSampleImplicitLod)) return false;
    Id& given = in.operands[derives ? 0 : 1];
    const Value own = graph.value(given);
    given = code.select(code.load(demoted), shader.zero(own.type), own).id;
    return true;
  });
}

// Mesa 4ec1f95d76b, "pan/midgard: Fix fallthrough from offset to comparator". Zero stands in for
// the offset's bits read as a float, which is a guess.
bool compare_with_offset(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code&, Instruction& in) {
    const bool compares =
        in.op == Op::OpImageSampleDrefImplicitLod || in.op == Op::OpImageSampleDrefExplicitLod;
    if (!compares || !has_image_operand(in, 3, spv::ImageOperandsMask::ConstOffset)) return false;
    in.operands[2] = shader.zero(graph.value(in.operands[2]).type).id;
    return true;
  });
}

// Slang pull request 10981: a multisampled input becomes a framebuffer fetch, which drops the
// index. Keeping that to shaders which run for each sample is a guess.
bool fetch_own_sample(Shader& shader, const Graph& graph) {
  const Words inputs = shader.variables(StorageClass::Input);
  const auto own = std::ranges::find_if(inputs, [&](Id input) {
    return shader.decoration(input, Decoration::BuiltIn) == word(spv::BuiltIn::SampleId) &&
           !graph.users(input).empty();
  });
  return own != inputs.end() && shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpImageRead || !has_image_operand(in, 2, spv::ImageOperandsMask::Sample) ||
        graph.type_of(in.operands[0]).operands[1] != word(spv::Dim::SubpassData) ||
        graph.loaded_from(in.operands[3]).root == *own) {
      return false;
    }
    in.operands[3] = code.load(*own).id;
    return true;
  });
}

const Faults faults{
    {"flat_varying_not_saturated", wrong,
     "Clamping a flat varying to [0, 1], with no arithmetic between, does nothing.",
     in_fragment<skip_flat_saturate>},

    {"varying_from_uniform_is_zero",
     wrong,
     "A float varying that the vertex shader only copies from a fixed place in a uniform buffer "
     "reads as zero.",
     {.pipeline = misplace_uniform_varying}},

    {"demoted_lane_derives_from_zero", wrong,
     "A demoted invocation gives zero to its neighbours' derivatives, and to their implicit LOD in "
     "plain sampling.",
     in_fragment<stop_demoted_lanes>},

    {"shadow_offset_zeroes_reference", wrong,
     "A depth-comparing sample with a constant texel offset compares against zero.",
     in_any_stage<compare_with_offset>},

    {"sample_shading_fetches_own_sample", wrong,
     "In a shader that reads SampleId, a multisampled input attachment gives that sample, "
     "whichever is asked for.",
     in_fragment<fetch_own_sample>},
};

}  // namespace
}  // namespace tileproof::layer
