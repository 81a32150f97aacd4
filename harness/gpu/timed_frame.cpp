#include "gpu/timed_frame.h"

#include <algorithm>

#include "base/clock.h"
#include "gpu/resident_frame.h"

namespace tileproof::gpu {

struct TimedFrame::State {
  State(Context& owner, const Plan& plan, Path its_path)
      : context(owner),
        device(owner.device),
        path(its_path),
        job(owner, plan, path, {}),
        timestamp_bits(
            device.capabilities.queue_families[device.queue_family()].timestampValidBits) {}

  Context& context;
  const Device& device;
  Path path;
  FrameJob job;
  std::optional<FrameJob> other_job;
  uint32_t timestamp_bits;
  Handle<VkQueryPool> timestamps;
  std::optional<ResidentFrame> resident;
  std::vector<const Submission*> samples;  // They take turns.
  size_t samples_run = 0;
  int frames = 1;
};

TimedFrame::TimedFrame(Context& context, const Plan& plan, Path path)
    : state_(std::make_unique<State>(context, plan, path)) {
  if (state_->timestamp_bits == 0) return;
  const VkQueryPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = 2};
  state_->timestamps = TILEPROOF_CREATE(state_->device, QueryPool, pool);
}

TimedFrame::~TimedFrame() = default;

void TimedFrame::load(const Plan& other, int frames) {
  State& s = *state_;
  s.frames = frames;
  s.other_job.emplace(s.context, other, s.path, Recording{});
  s.resident.emplace(s.context, std::vector<const FrameJob*>{&s.job, &*s.other_job});
  const auto sample = [&](Encoder& encoder) {
    const auto stamp = [&](uint32_t query) {
      if (s.timestamp_bits == 0) return;
      encoder.record(&DeviceTable::CmdWriteTimestamp, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                     s.timestamps.get(), query);
    };
    if (s.timestamp_bits > 0)
      encoder.record(&DeviceTable::CmdResetQueryPool, s.timestamps.get(), 0, 2);
    stamp(0);
    s.resident->record_frames(encoder, frames);
    stamp(1);
  };
  s.samples = {&s.resident->record(sample)};
  // One of an odd length ends with the picture that it starts with.
  if (frames % 2 == 1) s.samples.push_back(&s.resident->record(sample));
}

Elapsed TimedFrame::run() {
  State& s = *state_;
  const double start = now();
  s.samples[s.samples_run++ % s.samples.size()]->run();
  Elapsed elapsed{(now() - start) * 1e3 / s.frames};
  if (s.timestamp_bits == 0) return elapsed;
  std::array<uint64_t, 2> ticks{};
  s.device.vk.GetQueryPoolResults(s.device, s.timestamps, 0, 2, sizeof ticks, ticks.data(),
                                  sizeof ticks[0],
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  // The counter may wrap between the two.
  const uint64_t valid = UINT64_MAX >> (64 - std::min(s.timestamp_bits, 64U));
  const double tick_ms = s.device.capabilities.limits().timestampPeriod * 1e-6;
  elapsed.gpu_ms = static_cast<double>((ticks[1] - ticks[0]) & valid) * tick_ms / s.frames;
  return elapsed;
}

Capture TimedFrame::outcome_of_samples(const StripReader& reader) {
  const auto run_each = [&] {
    for (const Submission* sample : state_->samples) sample->run();
  };
  run_each();
  state_->resident->render_first_picture();
  run_each();
  return state_->resident->read_back(reader);
}

std::optional<TileShape> TimedFrame::tile_shape() const {
  const Device& device = state_->device;
  VkFramebuffer framebuffer = state_->resident->first_framebuffer();
  if (!device.capabilities.tiles.tileProperties || framebuffer == VK_NULL_HANDLE) return {};
  uint32_t count = 1;
  VkTilePropertiesQCOM tile{VK_STRUCTURE_TYPE_TILE_PROPERTIES_QCOM};
  device.vk.GetFramebufferTilePropertiesQCOM(device, framebuffer, &count, &tile);
  if (count == 0) return {};
  const auto size_of = [](const auto& extent) {
    return Size{static_cast<int>(extent.width), static_cast<int>(extent.height)};
  };
  return TileShape{size_of(tile.tileSize), size_of(tile.apronSize)};
}

}  // namespace tileproof::gpu
