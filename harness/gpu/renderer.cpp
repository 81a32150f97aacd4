#include "base/errors.h"
#include "base/phase_clock.h"
#include "base/text.h"
#include "gpu/frame_job.h"
#include "gpu/paths/render_pass_objects.h"
#include "gpu/renderer_state.h"
#include "gpu/support.h"

namespace tileproof::gpu {
namespace {

std::vector<DeviceInfo> describe_all(const Instance& instance) {
  std::vector<DeviceInfo> devices;
  for (VkPhysicalDevice physical : instance.devices()) {
    devices.push_back(Capabilities(physical).describe(static_cast<int>(devices.size())));
  }
  return devices;
}

template <class Open>
auto or_cannot_run(Open open) {
  try {
    return open();
  } catch (const DriverError& error) {
    throw CannotRun(text("the device would not open: {}", error.what()));
  } catch (const DeviceLost& error) {
    throw CannotRun(text("the device would not open: {}", error.what()));
  }
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  return or_cannot_run([] { return describe_all(Instance(false)); });
}

Renderer::State::State(const std::string& wanted, bool validate, bool profiling)
    : instance(validate),
      info(choose_device(describe_all(instance), wanted)),
      device(instance.devices()[info.index], profiling),
      passes(device),
      pipelines(device),
      resources(device) {}

Renderer::Renderer(const std::string& device, bool validate, bool profiling)
    : state_(or_cannot_run([&] { return std::make_unique<State>(device, validate, profiling); })) {}

Renderer::~Renderer() = default;

const DeviceInfo& Renderer::device() const { return state_->info; }

void Renderer::require_support(const Plan& plan, Path path) const {
  gpu::require_support(state_->device.capabilities, render_path(path), plan);
}

Capture Renderer::render(const Plan& plan, Path path, long owner) {
  State& s = *state_;
  FrameJob job(s.device, s.passes, s.pipelines, plan, path);
  const std::scoped_lock turn(s.turn);
  // The frame that lost the device stays its owner, so that the next one is not blamed.
  if (s.loss) throw DeviceLost(*s.loss);
  const PhaseTimer timer(Phase::gpu);
  s.owner = owner;
  try {
    Recorder recorder(s.device, s.resources, s.passes, s.pipelines);
    job.create_targets(recorder);
    job.record_passes(recorder);
    Capture capture = job.finish(recorder);
    s.owner = -1;
    return capture;
  } catch (const DeviceLost& error) {
    const std::string details = s.device.describe_fault();
    s.loss = details.empty() ? error.what() : text("{}: {}", error.what(), details);
    throw DeviceLost(*s.loss);
  } catch (...) {
    s.owner = -1;
    throw;
  }
}

MergeFeedback Renderer::merge_feedback(const Plan& plan, Path path) const {
  const Capabilities& capabilities = state_->device.capabilities;
  if (!capabilities.merge_feedback.subpassMergeFeedback || !capabilities.render_pass2) {
    throw Unsupported("the device lacks VK_EXT_subpass_merge_feedback");
  }
  require_support(plan, path);
  const auto& passes = dynamic_cast<const RenderPassObjects&>(render_path(path));
  return state_->passes.merge_feedback(passes.shape_of(passes.scopes(plan, plan.passes[0])[0]));
}

void Renderer::forget_pipelines() { state_->pipelines.forget(); }

bool Renderer::can_attach(Format format) const {
  return state_->device.capabilities.format_features(format) &
         (VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT);
}

long Renderer::owner_on_gpu() const { return state_->owner; }

}  // namespace tileproof::gpu
