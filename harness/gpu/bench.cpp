#include "gpu/bench_state.h"
#include "gpu/paths/render_pass_objects.h"
#include "gpu/renderer.h"
#include "gpu/support.h"

namespace tileproof::gpu {
namespace {

void wait_for_earlier_commands(VkCommandBuffer commands) {
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0, nullptr);
}

}  // namespace

std::vector<Scope> scopes_on(Path path, const Plan& plan) {
  std::vector<Scope> scopes;
  for (const Pass& pass : plan.passes) {
    std::ranges::move(render_path(path).scopes(plan, pass), std::back_inserter(scopes));
  }
  return scopes;
}

bool reads_textures(Path path) { return render_path(path).read() == Read::texture; }

Bench::State::State(const std::string& wanted, bool validate)
    : instance(validate),
      info(choose_device(instance.describe_devices(), wanted)),
      device(instance.devices()[info.index], /*profiling=*/true),
      passes(device),
      pipelines(device) {}

Bench::Bench(const std::string& device, bool validate)
    : state_(std::make_unique<State>(device, validate)) {}

Bench::~Bench() = default;

const DeviceInfo& Bench::device() const { return state_->info; }

Capture Bench::render(const Plan& plan, Path path) {
  State& s = *state_;
  FrameJob job(s.device, s.passes, s.pipelines, plan, path);
  FrameResources resources(s.device);
  Recorder recorder(s.device, resources, s.passes, s.pipelines);
  job.create_targets(recorder);
  job.record_passes(recorder);
  return job.finish(recorder);
}

std::optional<MergeFeedback::Subpass> Bench::merge_feedback(const Plan& plan) const {
  const Capabilities& device = state_->device.capabilities;
  if (!device.merge_feedback.subpassMergeFeedback || !device.render_pass2) return {};
  const auto& path = dynamic_cast<const RenderPassObjects&>(subpass_path());
  require_support(device, path, plan);
  const PassShape shape = path.shape_of(scopes_on(Path::subpass, plan).front());
  return state_->passes.merge_feedback(shape).subpasses.back();
}

ResidentFrame::ResidentFrame(Bench::State& bench, FrameJob& job)
    : device_(bench.device),
      job_(job),
      resources_(device_),
      recorder_(device_, resources_, bench.passes, bench.pipelines) {
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                     device_.queue_family};
  pool_ = TILEPROOF_CREATE(device_, CommandPool, pool);
  fence_ = TILEPROOF_CREATE(device_, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  job.create_targets(recorder_);
  job.record_passes(recorder_);
  recorder_.finish();
}

VkCommandBuffer ResidentFrame::record(const std::function<void(VkCommandBuffer)>& body) {
  VkCommandBuffer& commands = recorder_.commands;
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(vkAllocateCommandBuffers(device_, &allocation, &commands), "vkAllocateCommandBuffers");
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
  body(commands);
  check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
  resources_.uploads.flush();
  return commands;
}

void ResidentFrame::record_frames(int frames) {
  wait_for_earlier_commands(recorder_.commands);
  for (int frame = 0; frame < frames; ++frame) job_.record_passes(recorder_);
  wait_for_earlier_commands(recorder_.commands);
}

void ResidentFrame::submit(VkCommandBuffer commands, const void* next) {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = next,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  check(vkQueueSubmit(device_.queue, 1, &info, fence_), "vkQueueSubmit");
  check(vkWaitForFences(device_, 1, fence_.address(), VK_TRUE, UINT64_MAX), "vkWaitForFences");
  check(vkResetFences(device_, 1, fence_.address()), "vkResetFences");
}

}  // namespace tileproof::gpu
