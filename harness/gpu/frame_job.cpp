#include "gpu/frame_job.h"

#include <algorithm>

#include "base/visit.h"
#include "gpu/readback.h"
#include "gpu/support.h"
#include "plan/levels.h"

namespace tileproof::gpu {
namespace {

bool uses_blend_constant(const Target& target) {
  return std::ranges::any_of(
      std::array{target.source, target.destination, target.source_alpha, target.destination_alpha},
      [](Factor each) { return each == Factor::constant || each == Factor::one_minus_constant; });
}

}  // namespace

FrameJob::FrameJob(Context& context, const Plan& plan, Path path, Recording recording)
    : plan_(plan),
      path_(render_path(path)),
      recording_(std::move(recording)),
      planes_(plan.planes()) {
  require_support(context.device.capabilities, plan, path, recording_);
  for (const Operation& operation : plan.operations) {
    match(
        operation, [&](const Pass& pass) { compile(context, pass); }, [](const ViewTransfer&) {},
        [&](const Dispatch& dispatch) {
          compiled_[&dispatch] = context.pipelines.get({dispatch.program});
        });
  }
  for (int index = 0; index < std::ssize(planes_); ++index) {
    const Plane& plane = planes_[index];
    const ImageSpec* image = plane.image == kUnused ? nullptr : &plan.images[plane.image];
    const bool has_pattern = image && has_poison_pattern(*image) &&
                             !use_of(plan, plane.image, path_.read()).is_transient();
    const bool needs_reader = image && plane.samples > 1 && !image->transient;
    patterns_.push_back(has_pattern ? first_rows(plan, index) : Image());
    readers_.push_back(needs_reader ? context.pipelines.get({sample_reader(plane.format)})
                                    : nullptr);
  }
}

void FrameJob::compile(Context& context, const Pass& pass) {
  for (const Scope& scope :
       scopes_[&pass] = gpu::scopes_of(plan_, pass, recording_, path_.cutting())) {
    for (size_t subpass = 0; subpass < scope.subpasses.size(); ++subpass) {
      for (const Command& command : scope.subpasses[subpass].commands) {
        match(
            command, [&](const Draw& draw) { compile(context, scope, subpass, draw); },
            [](const ClearRect&) {});
      }
    }
  }
}

void FrameJob::compile(Context& context, const Scope& scope, size_t subpass, const Draw& draw) {
  const bool fetches = draw.program.interface().reads_attachments();
  const int samples = plan_.samples_of(*scope.pass, *scope.subpasses[subpass].step);
  PipelineKey key{.program = draw.program,
                  .vertex_program = draw.vertex_program,
                  .read = fetches ? path_.read() : Read::texture,
                  .samples = samples,
                  .sample_shading = samples > 1 && fetches,
                  .unorm16_positions = draw.mesh->unorm16_positions,
                  .depth = draw.depth,
                  .stencil = draw.stencil,
                  .back_stencil = draw.back_stencil,
                  .cull = draw.cull,
                  .alpha_to_coverage = draw.alpha_to_coverage};
  path_.describe_target(context.passes, scope, subpass, draw, key);
  if (std::ranges::any_of(key.targets, uses_blend_constant))
    key.blend_constant = draw.blend_constant;
  require_blend_support(context.device.capabilities, key.targets);
  compiled_[&draw] = context.pipelines.get(std::move(key));
}

}  // namespace tileproof::gpu
