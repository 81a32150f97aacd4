// Write masks, blending, depth, stencil, discard and coverage.
#include "fault.h"
#include "recorder.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using Blend = VkPipelineColorBlendAttachmentState;
using spv::ExecutionMode;

constexpr VkColorComponentFlags all_channels = 0xF;

template <class Edit>
bool each_blend(Pipeline& pipeline, Edit edit) {
  bool changed = false;
  for (uint32_t i = 0; i < pipeline.blends.size(); ++i) {
    if (pipeline.writes(i)) changed |= edit(pipeline.blends[i], describe(pipeline.colours[i]));
  }
  return changed;
}

bool blends(Pipeline& pipeline) {
  return each_blend(pipeline, [](Blend& blend, Format) { return blend.blendEnable != VK_FALSE; });
}

bool unmask(Blend& blend, Format) { return set_if(true, blend.colorWriteMask, all_channels); }

template <class Edit>
bool each_stencil_face(Pipeline& pipeline, Edit edit) {
  if (!pipeline.depth.stencilTestEnable || !has_stencil(pipeline.depth_format)) return false;
  const bool front = edit(pipeline.depth.front);
  return edit(pipeline.depth.back) || front;
}

bool writes_stencil(Pipeline& pipeline) {
  return each_stencil_face(pipeline, [](VkStencilOpState& face) {
    return face.writeMask && (face.passOp || face.failOp || face.depthFailOp);
  });
}

bool writes_depth(const Pipeline& p) { return p.depth.depthTestEnable && p.depth.depthWriteEnable; }

bool test_early(Pipeline& pipeline) {
  if (pipeline.fragment.has_mode(ExecutionMode::EarlyFragmentTests)) return false;
  pipeline.fragment.add_mode(ExecutionMode::EarlyFragmentTests);
  return true;
}

bool junk_for_discard(Code& code, Instruction& instruction) {
  const bool ends = instruction.op == Op::OpKill || instruction.op == Op::OpTerminateInvocation;
  if (!ends) return false;
  for (const Id output : code.shader.variables(spv::StorageClass::Output)) {
    const Id type = code.shader.pointee(output);
    if (code.shader.is_float32(type)) code.store(output, code.shader.floats(type, {0.8F, 0.1F}));
  }
  instruction = code.early_return();
  return true;
}

const Faults faults{
    {"mask_ignored_with_depth_test",
     wrong,
     "With a depth test, masked channels are written.",
     {.pipeline = [](Pipeline& p) { return p.depth.depthTestEnable && each_blend(p, unmask); }}},

    {"mask_ignored_without_blending",
     wrong,
     "With blending off, masked channels are written.",
     {.pipeline =
          [](Pipeline& p) {
            return each_blend(p, [](Blend& b, Format f) { return !b.blendEnable && unmask(b, f); });
          }}},

    {"mask_ignored_multisampled",
     wrong,
     "With multisampling, masked channels are written.",
     {.pipeline = [](Pipeline& p) { return p.multisampled() && each_blend(p, unmask); }}},

    {"mask_ignored_on_packed_formats",
     wrong,
     "In 10-bit formats, masked channels are written.",
     {.pipeline =
          [](Pipeline& p) {
            return each_blend(p,
                              [](Blend& b, Format f) { return f.bits[0] == 10 && unmask(b, f); });
          }}},

    {"mask_of_first_attachment",
     wrong,
     "The second attachment gets the first one's write mask.",
     {.pipeline =
          [](Pipeline& p) {
            return p.writes(0) && p.writes(1) &&
                   set_if(true, p.blends[1].colorWriteMask, p.blends[0].colorWriteMask);
          }}},

    {"blend_of_first_attachment",
     wrong,
     "When two attachments blend, the second gets the first one's factors.",
     {.pipeline =
          [](Pipeline& p) {
            if (!p.writes(0) || !p.writes(1) || !p.blends[0].blendEnable ||
                !p.blends[1].blendEnable) {
              return false;
            }
            bool changed = false;
            for (const auto factor : {&Blend::srcColorBlendFactor, &Blend::dstColorBlendFactor,
                                      &Blend::srcAlphaBlendFactor, &Blend::dstAlphaBlendFactor}) {
              changed |= set_if(true, p.blends[1].*factor, p.blends[0].*factor);
            }
            return changed;
          }}},

    {"blend_alpha_as_colour",
     wrong,
     "Alpha is blended with the colour's factors.",
     {.pipeline =
          [](Pipeline& p) {
            return each_blend(p, [](Blend& b, Format) {
              const bool on = b.blendEnable && (b.colorWriteMask & VK_COLOR_COMPONENT_A_BIT);
              const bool source = set_if(on, b.srcAlphaBlendFactor, b.srcColorBlendFactor);
              return set_if(on, b.dstAlphaBlendFactor, b.dstColorBlendFactor) || source;
            });
          }}},

    {"blend_off_on_half_floats",
     wrong,
     "Blending into 16-bit float formats is skipped.",
     {.pipeline =
          [](Pipeline& p) {
            return each_blend(p, [](Blend& b, Format f) {
              return set_if(f.is(Numeric::floating, 16), b.blendEnable, VK_FALSE);
            });
          }}},

    {"depth_written_when_blending",
     wrong,
     "A blended draw writes depth although that is off.",
     {.twin =
          [](Pipeline& p) {
            return set_if(p.depth.depthTestEnable && blends(p), p.depth.depthWriteEnable, VK_TRUE);
          },
      .draw =
          [](Recorder& r, DrawCommand& draw) {
            return !r.subpass().depth_layout.is_read_only(VK_IMAGE_ASPECT_DEPTH_BIT) &&
                   r.use_twin(draw, r.pass.area);
          }}},

    {"depth_test_needs_writes",
     wrong,
     "After the first subpass, depth is tested only if written.",
     {.pipeline =
          [](Pipeline& p) {
            return set_if(p.subpass > 0 && !p.depth.depthWriteEnable, p.depth.depthTestEnable,
                          VK_FALSE);
          }}},

    {"depth_ties_fail",
     wrong,
     "LESS_OR_EQUAL and GREATER_OR_EQUAL reject equal depths.",
     {.pipeline =
          [](Pipeline& p) {
            VkCompareOp& op = p.depth.depthCompareOp;
            return p.depth.depthTestEnable &&
                   (set_if(op == VK_COMPARE_OP_LESS_OR_EQUAL, op, VK_COMPARE_OP_LESS) ||
                    set_if(op == VK_COMPARE_OP_GREATER_OR_EQUAL, op, VK_COMPARE_OP_GREATER));
          }}},

    {"depth_ties_pass",
     wrong,
     "LESS and GREATER accept equal depths.",
     {.pipeline =
          [](Pipeline& p) {
            VkCompareOp& op = p.depth.depthCompareOp;
            return p.depth.depthTestEnable &&
                   (set_if(op == VK_COMPARE_OP_LESS, op, VK_COMPARE_OP_LESS_OR_EQUAL) ||
                    set_if(op == VK_COMPARE_OP_GREATER, op, VK_COMPARE_OP_GREATER_OR_EQUAL));
          }}},

    {"depth_output_ignored",
     wrong,
     "A shader's depth output is ignored: the test runs before it.",
     {.pipeline =
          [](Pipeline& p) {
            return p.depth.depthTestEnable && p.fragment.has_mode(ExecutionMode::DepthReplacing) &&
                   test_early(p);
          }}},

    {"stencil_write_mask_ignored",
     wrong,
     "A partial stencil write mask writes all bits.",
     {.pipeline =
          [](Pipeline& p) {
            return writes_stencil(p) && each_stencil_face(p, [](VkStencilOpState& face) {
                     return set_if(face.writeMask && (~face.writeMask & 0xFF), face.writeMask,
                                   0xFF);
                   });
          }}},

    {"stencil_compare_mask_ignored",
     wrong,
     "A partial stencil compare mask compares all bits.",
     {.pipeline =
          [](Pipeline& p) {
            return each_stencil_face(p, [](VkStencilOpState& face) {
              return set_if(face.compareOp != VK_COMPARE_OP_ALWAYS && (~face.compareMask & 0xFF),
                            face.compareMask, 0xFF);
            });
          }}},

    {"stencil_ignores_depth_failure",
     wrong,
     "A fragment that fails the depth test gets the stencil pass operation.",
     {.pipeline =
          [](Pipeline& p) {
            return p.depth.depthTestEnable && each_stencil_face(p, [](VkStencilOpState& face) {
                     return set_if(true, face.depthFailOp, face.passOp);
                   });
          }}},

    {"discard_writes_stencil",
     wrong,
     "With depth writes off, discarded fragments write stencil.",
     {.pipeline =
          [](Pipeline& p) {
            return p.fragment.discards() && !writes_depth(p) && writes_stencil(p) && test_early(p);
          }}},

    {"discard_writes_depth",
     wrong,
     "Discarded fragments write depth.",
     {.pipeline =
          [](Pipeline& p) {
            return p.fragment.discards() && writes_depth(p) &&
                   !p.fragment.has_mode(ExecutionMode::DepthReplacing) && test_early(p);
          }}},

    {"discard_writes_junk",
     wrong,
     "With early fragment tests, discarded fragments write junk.",
     {.pipeline =
          [](Pipeline& p) {
            return p.fragment.has_mode(ExecutionMode::EarlyFragmentTests) &&
                   p.fragment.rewrite(junk_for_discard);
          }}},

    {"blend_skips_last_sample",
     wrong,
     "A blended multisampled draw leaves its last sample alone.",
     {.pipeline =
          [](Pipeline& p) {
            return p.multisampled() && blends(p) &&
                   set_if(true, p.sample_mask,
                          p.sample_mask & ~(1U << (p.multisample.rasterizationSamples - 1)));
          }}},

    {"sample_id_always_zero",
     wrong,
     "In a multisampled draw, gl_SampleID is 0 for every sample.",
     {.pipeline =
          [](Pipeline& p) {
            return p.multisampled() &&
                   map_built_in(p.fragment, spv::BuiltIn::SampleId,
                                [](Code& c, Value v) { return c.binary(Op::OpISub, v, v); });
          }}},
};

}  // namespace
}  // namespace tileproof::layer
