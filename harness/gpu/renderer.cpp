#include "gpu/renderer.h"

#include <registry/providers.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/errors.h"
#include "base/phase_clock.h"
#include "base/text.h"
#include "gpu/paths/render_pass_objects.h"
#include "gpu/submits.h"
#include "gpu/support.h"
#include "gpu/workshops.h"
#include "plan/traits.h"

namespace tileproof::gpu {
namespace {

std::vector<DeviceInfo> describe_all(const Instance& instance,
                                     const std::vector<std::string>& driver_failures) {
  std::vector<DeviceInfo> devices;
  for (VkPhysicalDevice physical : instance.devices()) {
    const auto index = static_cast<int>(devices.size());
    devices.push_back(Capabilities(instance.table(), physical).describe(index, instance.layers()));
    devices.back().unloaded_drivers = driver_failures;
  }
  return devices;
}

void mention(const std::vector<std::string>& driver_failures) {
  if (driver_failures.empty()) return;
  std::fprintf(stderr, "tileproof: %s\n", did_not_load(driver_failures).c_str());
}

DeviceInfo choose_from(const Instance& instance, const std::string& wanted) {
  const std::vector<std::string> failures = instance.driver_failures();
  DeviceInfo chosen = choose_device(describe_all(instance, failures), wanted, failures);
  mention(failures);
  return chosen;
}

template <class Open>
auto or_cannot_run(Open open) {
  try {
    return open();
  } catch (const DriverError& error) {
    throw CannotRun(text("the device would not open: {}", error.what()));
  } catch (const DeviceLost& error) {
    throw CannotRun(text("the device would not open: {} returned {}", error.call, error.what()));
  }
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  return or_cannot_run([] {
    const Instance instance(false);
    const std::vector<std::string> failures = instance.driver_failures();
    mention(failures);
    return describe_all(instance, failures);
  });
}

struct Renderer::State {
  State(const std::string& wanted, bool validate, bool profiling)
      : instance(validate),
        info(choose_from(instance, wanted)),
        context(instance, instance.devices()[info.index], profiling),
        workshops(context.device) {}

  Instance instance;
  DeviceInfo info;
  Context context;
  Workshops workshops;
};

Renderer::Renderer(const std::string& device, bool validate, bool profiling)
    : state_(or_cannot_run([&] { return std::make_unique<State>(device, validate, profiling); })) {}

Renderer::~Renderer() = default;

const DeviceInfo& Renderer::device() const { return state_->info; }

void Renderer::require_support(const Plan& plan, Path path, const Recording& recording) const {
  gpu::require_support(state_->context.device.capabilities, plan, path, recording);
}

Capture Renderer::render(const Plan& plan, Path path, const Recording& recording,
                         Fetching fetching) {
  const std::vector<Plane> planes = plan.planes();
  std::map<int, Image> images;
  const auto take = [&](int index, int first_row, std::span<const uint8_t> bytes) {
    const Plane& plane = planes[index];
    Image& image = images.try_emplace(index, plane.format, plane.size, plane.samples).first->second;
    std::ranges::copy(bytes, &image.bytes[image.index(0, first_row) * info(plane.format).bytes]);
  };
  Capture capture = render_in_strips(plan, path, recording, {.take = take}, fetching);
  for (auto& [plane, image] : images) capture.planes[plane] = std::move(image);
  return capture;
}

Capture Renderer::render_in_strips(const Plan& plan, Path path, const Recording& recording,
                                   const StripReader& reader, Fetching fetching) {
  State& s = *state_;
  const FrameJob job(s.context, plan, path, recording, fetching);
  Workshops::Lease lease(s.workshops, large_size_in(plan).has_value());
  PhaseTimer timer(Phase::gpu);
  Turn turn(s.context.queue);
  try {
    Capture capture = submit_frame(s.context, lease.fresh_resources(), job, turn, reader);
    timer.leave_out(turn.seconds_waited());
    return capture;
  } catch (const DeviceLost& error) {
    turn.lose(error);
  }
}

void Renderer::end_captured_frame() { state_->context.queue.end_captured_frame(); }

MergeFeedback Renderer::merge_feedback(const Plan& plan, Path path,
                                       const Recording& recording) const {
  const Capabilities& capabilities = state_->context.device.capabilities;
  if (!capabilities.merge_feedback.subpassMergeFeedback || !capabilities.render_pass2) {
    throw Unsupported({LackKind::extension, "VK_EXT_subpass_merge_feedback"});
  }
  require_support(plan, path, recording);
  const auto* objects = dynamic_cast<const RenderPassObjects*>(&render_path(path));
  if (!objects) throw Unsupported({LackKind::path, std::string(name_of(path)), "merge feedback"});
  const Scope first = scopes_on(path, plan, *plan.passes()[0], recording)[0];
  return state_->context.passes.merge_feedback(objects->shape_of(first));
}

void Renderer::forget_pipelines() { state_->context.pipelines.forget(); }

std::map<std::string, bool> Renderer::core_commands() const {
  const DeviceTable& vk = state_->context.device.vk;
  std::set<std::string_view> called;
#define TILEPROOF_NOTE(name) \
  if (vk.name.was_called()) called.insert(#name);
  TILEPROOF_DEVICE_COMMANDS(TILEPROOF_NOTE)
#undef TILEPROOF_NOTE
#define TILEPROOF_ROW(name, version, extension) {#name, (version) != 0},
  constexpr std::pair<std::string_view, bool> kProviders[]{
      TILEPROOF_COMMAND_PROVIDERS(TILEPROOF_ROW)};
#undef TILEPROOF_ROW
  std::map<std::string, bool> all;
  for (const auto& [name, needs_no_extension] : kProviders) {
    // An instance's extension asks nothing of the device either.
    if (needs_no_extension && name.starts_with("Cmd") && !name.ends_with("EXT"))
      all[text("vk{}", name)] = called.contains(name);
  }
  return all;
}

long Renderer::case_on_gpu() const { return state_->context.queue.case_on_gpu(); }

TimedFrame Renderer::timed(const Plan& plan, Path path) { return {state_->context, plan, path}; }

std::vector<CounterInfo> Renderer::list_counters() const { return counters_of(state_->context); }

std::vector<double> Renderer::read_counters(const std::vector<CounterInfo>& counters,
                                            const Plan& plan, Path path) {
  return count_frame(state_->context, counters, plan, path);
}

}  // namespace tileproof::gpu
