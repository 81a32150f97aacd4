#include "gpu/pass_recorder.h"

#include <set>

#include "base/visit.h"
#include "gpu/drawing.h"
#include "gpu/secondaries.h"
#include "gpu/state_commands.h"
#include "gpu/transfers.h"
#include "gpu/translate.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

KnownFalseAlarm minding_false_hazards(bool applies) {
  return {applies, {"SYNC-HAZARD-READ-AFTER-WRITE", "SYNC-HAZARD-WRITE-AFTER-READ"}};
}

}  // namespace

PassRecorder::PassRecorder(DeviceFrame& frame, const Scope& scope)
    : frame_(frame),
      scope_(scope),
      plan_(*scope.plan),
      pass_(*scope.pass),
      path_(frame.job_.path()),
      ways_(frame.job_.ways()),
      query_around_(query_of_all_draws()) {}

// A query from outside needs a feature to reach a secondary, and cannot count views.
int PassRecorder::query_of_all_draws() const {
  if (plan_.queries.empty() || ways_.has_secondaries() || pass_.view_mask) return kUnused;
  std::set<int> queries;
  for (const Scope::Subpass& subpass : scope_.subpasses) {
    for (const Command& command : subpass.commands) {
      if (const auto* draw = std::get_if<Draw>(&command)) queries.insert(draw->query);
    }
  }
  return queries.size() == 1 ? *queries.begin() : kUnused;
}

void PassRecorder::record(Encoder& encoder) {
  encoder.labelled("pass from " + scope_.subpasses[0].step->name, [&] {
    prepare_textures(encoder);
    const uint32_t slot =
        query_around_ == kUnused ? 0 : frame_.queries_.begin(encoder, query_around_, pass_);
    path_.begin(encoder, frame_.images_, scope_);
    ways_.has_secondaries() ? record_in_secondaries(encoder) : record_inline(encoder);
    path_.end(encoder);
    if (query_around_ != kUnused) frame_.queries_.end(encoder, slot);
  });
}

void PassRecorder::prepare_textures(Encoder& encoder) const {
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
  for (const Scope::Subpass& subpass : scope_.subpasses) {
    for (const Draw* draw : subpass.step->draws()) {
      const bool vertices_sample = !draw->vertex_program.interface().textures.empty();
      frame_.prepare_textures(encoder, *draw,
                              kStage | (vertices_sample ? VK_PIPELINE_STAGE_VERTEX_SHADER_BIT : 0));
    }
  }
  if (path_.read() != Read::texture) return;
  for (const Attachment& each : pass_.attachments) {
    const Surface original = frame_.images_.of_view(each.view, pass_.view_mask);
    const Access reading = as_texture(ways_, original.format(), kStage);
    if (scope_.is_copied(each.view)) {
      const Surface stand_in = frame_.images_.stand_in_for(each.view, pass_.view_mask);
      copy_image(encoder, original, stand_in, {whole(original.size()), whole(original.size())});
      encoder.transition(stand_in, reading);
    } else if (scope_.reads(each.view) && !scope_.attachment(each.view)) {
      encoder.transition(original, reading);
    }
  }
}

void PassRecorder::record_inline(Encoder& encoder) const {
  const bool binds_once = ways_.binds == way::Binds::bound_once;
  for (size_t i = 0; i < scope_.subpasses.size(); ++i) {
    // Multiview leaves all state undefined as each subpass begins (renderpass-multiview).
    if (pass_.view_mask || (i == 0 && !binds_once)) encoder.bound = {};
    if (!binds_once) encoder.bound.sets = {};
    if (i == 0 && ways_.state == way::State::dynamic_viewport) {
      set_state(encoder, {Viewport::over(plan_.size_of(pass_)), plan_.area_of(pass_)}, ways_.state,
                1);
    }
    path_.order_after_last_step(encoder, scope_, i);
    path_.begin_subpass(encoder, scope_, i);
    record_commands(encoder, i, scope_.subpasses[i].commands);
  }
}

// Each subpass has two, so that the second must not get anything from the first. Where they would
// be alike, the first is executed twice.
void PassRecorder::record_in_secondaries(Encoder& encoder) const {
  std::deque<Destination> destinations;
  std::vector<SecondaryWork> work;
  for (size_t i = 0; i < scope_.subpasses.size(); ++i) {
    destinations.push_back(path_.destination_of(encoder.passes(), scope_, i));
    const std::span<const Command> commands = scope_.subpasses[i].commands;
    const size_t half = (commands.size() + 1) / 2;
    work.push_back({&destinations.back(), [this, i, own = commands.first(half)](Encoder& first) {
                      path_.order_after_last_step(first, scope_, i);
                      record_commands(first, i, own);
                    }});
    work.back().is_reused = plan_.queries.empty() &&
                            !scope_.subpasses[i].step->reads_own_target() && half > 0 &&
                            std::ranges::equal(commands.first(half), commands.subspan(half));
    work.push_back({&destinations.back(), [this, i, own = commands.subspan(half)](Encoder& second) {
                      record_commands(second, i, own);
                    }});
  }
  std::vector<VkCommandBuffer> buffers = record_secondaries(encoder, work);
  for (size_t i = 0; i < scope_.subpasses.size(); ++i) {
    const KnownFalseAlarm alarm =
        minding_false_hazards(path_.misleads_sync_validation(scope_, *scope_.subpasses[i].step));
    path_.begin_subpass(encoder, scope_, i);
    if (work[2 * i].is_reused) buffers[2 * i + 1] = buffers[2 * i];
    execute(encoder, std::span(buffers).subspan(2 * i, 2));
  }
}

void PassRecorder::record_commands(Encoder& encoder, size_t subpass,
                                   std::span<const Command> commands) const {
  const Step& step = *scope_.subpasses[subpass].step;
  const KnownFalseAlarm alarm = minding_false_hazards(path_.misleads_sync_validation(scope_, step));
  int query = kUnused;
  uint32_t slot = 0;
  const auto count_in = [&](int wanted) {
    if (wanted == query || query_around_ != kUnused) return;
    if (query != kUnused) frame_.queries_.end(encoder, slot);
    if (wanted != kUnused) slot = frame_.queries_.begin(encoder, wanted, pass_);
    query = wanted;
  };
  encoder.labelled(step.name, [&] {
    for (const Command& command : commands) {
      if (&command != scope_.subpasses[subpass].commands.data() &&
          (step.reads_own_target(command) || step.reads_own_target(*(&command - 1)))) {
        path_.order_feedback(encoder, scope_);
      }
      match(
          command,
          [&](const Draw& draw) {
            count_in(draw.query);
            record_draw(encoder, step, draw);
          },
          [&](const ClearRect& clear) { record_clear(encoder, step, clear); });
    }
    count_in(kUnused);
  });
}

void PassRecorder::record_draw(Encoder& encoder, const Step& step, const Draw& draw) const {
  Arguments arguments = frame_.arguments_of(draw);
  const bool has_inputs =
      draw.program.interface().reads_attachments() && path_.read() != Read::tile;
  const std::vector<int> inputs = has_inputs ? plan_.views_read(pass_, step) : std::vector<int>{};
  for (uint32_t index = 0; index < inputs.size(); ++index) {
    const int view = inputs[index];
    if (view == kUnused) continue;
    const Surface surface = scope_.is_copied(view)
                                ? frame_.images_.stand_in_for(view, pass_.view_mask)
                                : frame_.images_.of_view(view, pass_.view_mask);
    const Format format = plan_.format_of(view);
    arguments.images[index] = {frame_.resources_.sampler({}),
                               surface.view(one_aspect(format), format),
                               path_.input_layout(scope_, step, view)};
  }
  gpu::record_draw(encoder, draw, frame_.job_.of(draw), frame_.supplies_.mesh_of(draw), arguments);
}

void PassRecorder::record_clear(const Encoder& encoder, const Step& step,
                                const ClearRect& clear) const {
  const Format format = plan_.format_of(clear.view);
  const VkClearAttachment what{one_aspect(format),
                               is_color(format) ? path_.color_index(scope_, step, clear.view) : 0,
                               clear_value(format, clear.value)};
  const VkClearRect where{to_vulkan(clear.area), 0, 1};
  encoder.record(&DeviceTable::CmdClearAttachments, 1, &what, 1, &where);
}

}  // namespace tileproof::gpu
