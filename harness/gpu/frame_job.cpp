#include "gpu/frame_job.h"

#include "base/visit.h"
#include "gpu/input_indices.h"
#include "gpu/readback.h"
#include "gpu/support.h"
#include "plan/levels.h"
#include "program/library.h"
#include "program/meanings.h"
#include "program/probes.h"

namespace tileproof::gpu {
namespace {

// Only the usual vertex program has one, and only for lists of triangles.
std::optional<Program> instanced_twin_of(const Draw& draw) {
  Meaning meaning = draw.vertex_program.meaning();
  if (meaning.name != kMeshMeaning || draw.mesh->topology != Topology::triangles) return {};
  meaning.name = "instanced";
  const Program twin = common_program(meaning);
  return twin.is_built() ? std::optional(twin) : std::nullopt;
}

// Where all state is set anew for each draw, a step with several begins with a static pipeline.
way::State level_of(const Ways& ways, const Draw& draw, size_t number, size_t count) {
  using enum way::State;
  if (sets_extended_state(ways.state))
    return ways.binds == way::Binds::each_draw && number == 0 && count > 1 ? static_state
                                                                           : ways.state;
  if (!sets_core_state(ways.state)) return ways.state;
  // Whether state for fragments lasts through a pipeline that makes none is not stated.
  if (draw.rasterizer_discard) return static_state;
  return ways.state == mixed_state && number % 3 == 1 ? static_state : dynamic_state;
}

}  // namespace

FrameJob::FrameJob(Context& context, const Plan& plan, Path path, Recording recording,
                   Fetching fetching)
    : plan_(plan),
      path_(render_path(path)),
      recording_(std::move(recording)),
      fetching_(fetching),
      planes_(plan.planes()),
      readers_(planes_.size()),
      is_written_(plan.buffers.size()) {
  require_support(context.device.capabilities, plan, path, recording_);
  for (const Invocation* each : plan.invocations()) {
    if (each->program.interface().buffer == BufferUse::written) is_written_[each->buffer] = true;
  }
  for (const Step* step : plan.steps()) {
    for (const Draw* draw : step->draws()) {
      if (draw->stores()) is_written_[draw->buffer] = draws_store_ = true;
    }
  }
  Wanted wanted;
  const auto prepare_pass = [&](const Pass& pass) {
    scopes_[&pass] = scopes_on(path, plan_, pass, recording_);
    for (const Scope& scope : scopes_[&pass]) {
      for (size_t i = 0; i < scope.subpasses.size(); ++i) prepare(context, scope, i, wanted);
    }
  };
  const auto prepare_dispatch = [&](const Dispatch& dispatch) {
    // An engine has the pipeline without that flag too, and a driver may mistake one for the other.
    if (recording_.dispatches_in_parts) {
      wanted.keys.push_back(key_of(dispatch, Read::texture));
      wanted.places.push_back(&prepared_[&dispatch].pipeline);
    }
    wanted.keys.emplace_back(key_of(dispatch, Read::texture)).takes_dispatch_base =
        recording_.dispatches_in_parts;
    wanted.places.push_back(&prepared_[&dispatch].pipeline);
  };
  const auto prepare_blit = [&](const Blit& blit) {
    if (!blit.by_dispatch) return;
    wanted.keys.push_back(PipelineKey::of_compute(blitting_program(plan.format_of(blit.to))));
    wanted.places.push_back(&blitters_[&blit]);
  };
  for (const Operation& operation : plan.operations)
    match(
        operation, prepare_pass, [](const Copy&) {}, prepare_blit, [](const Resolve&) {},
        prepare_dispatch);
  prepare_planes(wanted);
  const std::vector<Pipeline> pipelines = context.pipelines.get(wanted.keys);
  for (size_t i = 0; i < pipelines.size(); ++i) *wanted.places[i] = pipelines[i];
}

PipelineKey FrameJob::key_of(const Invocation& invocation, Read read) const {
  return {.program = invocation.program,
          .read = read,
          .bindings = Bindings::of(invocation.program.interface(), read, ways()),
          .is_from_saved_cache = ways().compiling == way::Compiling::saved_cache};
}

void FrameJob::prepare(Context& context, const Scope& scope, size_t subpass, Wanted& wanted) {
  const Capabilities& device = context.device.capabilities;
  const auto& [step, commands, resolves] = scope.subpasses[subpass];
  if (commands.empty()) return;
  const Destination destination = path_.destination_of(context.passes, scope, subpass);
  // No other way needs to ask the driver.
  const bool targets_can_blend = ways().state == way::State::extended_state3 &&
                                 std::ranges::all_of(plan_.colours_of(*scope.pass), [&](int view) {
                                   return device.format_features(plan_.format_of(view)) &
                                          VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
                                 });
  std::map<uint64_t, const DrawState*> first_of_program;
  for (const Command& command : commands) {
    const auto* draw = std::get_if<Draw>(&command);
    if (!draw) continue;
    const std::optional<Program> twin =
        ways().vertices == way::Vertices::instanced ? instanced_twin_of(*draw) : std::nullopt;
    Prepared& own = prepared_[draw] = {
        .state = DrawState::of(*draw, plan_.size_of(*scope.pass), plan_.area_of(*scope.pass),
                               path_.targets_of(scope, subpass, *draw)),
        .level = level_of(ways(), *draw, &command - step->commands.data(), step->commands.size()),
        .vertices = VertexLayout::of(*draw->mesh, ways(), device, twin.has_value()),
        .samples = destination.samples};
    require_blend_support(device, own.state.targets);
    const DrawState& model =
        *first_of_program.emplace(draw->program.hash(), &own.state).first->second;

    PipelineKey& key = wanted.keys.emplace_back(
        key_of(*draw, reads_attachments(command) ? path_.read() : Read::texture));
    key.vertex_program = twin.value_or(draw->vertex_program);
    key.bindings.add_vertex_program(draw->vertex_program.interface());
    if (key.read == Read::input) key.input_slots = slots_by_input_index(*scope.pass, *step);
    key.destination = destination;
    key.vertices = own.vertices;
    key.level = own.level;
    key.state = held_in_pipeline(own.state, model, own.level, device, targets_can_blend);
    wanted.places.push_back(&own.pipeline);
  }
}

bool FrameJob::is_fetched(int plane) const {
  const int image = planes_[plane].image;
  return image != kUnused && !plan_.images[image].transient &&
         fetching_.only_plane.value_or(plane) == plane;
}

bool FrameJob::is_fetched_plainly(int plane) const {
  return fetching_.is_plain &&
         planes_[plane].size.pixels() * planes_[plane].samples * sizeof(Codes) <= kBlockBytes;
}

void FrameJob::prepare_planes(Wanted& wanted) {
  patterns_.resize(planes_.size());
  std::vector<ImageUse> uses;
  uses.reserve(plan_.images.size());
  for (int image = 0; image < std::ssize(plan_.images); ++image)
    uses.push_back(use_of(plan_, image, path_.read(), ways()));
  for (int index = 0; index < plan_.plane_of_buffer(0); ++index) {
    const Plane& plane = planes_[index];
    const ImageSpec& image = plan_.images[plane.image];
    if (has_poison_pattern(image) && uses[plane.image].has(VK_IMAGE_USAGE_TRANSFER_DST_BIT))
      patterns_[index] = first_rows(plan_, index);
    if (!is_fetched(index) ||
        (plane.samples == 1 && uses[plane.image].has(VK_IMAGE_USAGE_TRANSFER_SRC_BIT))) {
      continue;
    }
    wanted.keys.push_back(PipelineKey::of_compute(
        sample_reader(plane.format, plane.samples, is_fetched_plainly(index))));
    wanted.places.push_back(&readers_[index]);
  }
}

}  // namespace tileproof::gpu
