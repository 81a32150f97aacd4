#include "gpu/timed_frame.h"

#include <chrono>

#include "gpu/resident_frame.h"

namespace tileproof::gpu {

struct TimedFrame::State {
  State(Renderer::State& owner, const Plan& plan, Path path)
      : renderer(owner),
        job(owner.device, owner.passes, owner.pipelines, plan, path),
        timestamp_bits(owner.device.capabilities.queue_families[owner.device.queue_family]
                           .timestampValidBits) {}

  Renderer::State& renderer;
  FrameJob job;
  uint32_t timestamp_bits;
  Handle<VkQueryPool> timestamps;
  std::optional<ResidentFrame> resident;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  int frames = 1;
};

TimedFrame::TimedFrame(Renderer& renderer, const Plan& plan, Path path)
    : state_(std::make_unique<State>(renderer.state(), plan, path)) {
  if (state_->timestamp_bits == 0) return;
  const VkQueryPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = 2};
  state_->timestamps = TILEPROOF_CREATE(state_->renderer.device, QueryPool, pool);
}

TimedFrame::~TimedFrame() = default;

void TimedFrame::load(int frames) {
  State& s = *state_;
  s.frames = frames;
  s.commands = s.resident.emplace(s.renderer, s.job).record([&](VkCommandBuffer commands) {
    const auto stamp = [&](uint32_t query) {
      if (s.timestamp_bits == 0) return;
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, s.timestamps, query);
    };
    if (s.timestamp_bits > 0) vkCmdResetQueryPool(commands, s.timestamps, 0, 2);
    stamp(0);
    s.resident->record_frames(frames);
    stamp(1);
  });
}

void TimedFrame::unload() { state_->resident.reset(); }

Elapsed TimedFrame::run() {
  State& s = *state_;
  const auto start = std::chrono::steady_clock::now();
  s.resident->submit(s.commands);
  const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;
  Elapsed elapsed{wall.count() / s.frames};
  if (s.timestamp_bits == 0) return elapsed;

  std::array<uint64_t, 2> ticks{};
  check(vkGetQueryPoolResults(s.renderer.device, s.timestamps, 0, 2, sizeof ticks, ticks.data(),
                              sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "vkGetQueryPoolResults");
  // The counter may wrap between the two.
  const uint64_t valid = UINT64_MAX >> (64 - std::min(s.timestamp_bits, 64U));
  const double tick_ms = s.renderer.device.capabilities.limits().timestampPeriod * 1e-6;
  elapsed.gpu_ms = static_cast<double>((ticks[1] - ticks[0]) & valid) * tick_ms / s.frames;
  return elapsed;
}

std::optional<TileShape> TimedFrame::tile_shape() const {
  const Device& device = state_->renderer.device;
  const auto& framebuffers = state_->resident->recorder().framebuffers();
  if (!device.capabilities.tiles.tileProperties || framebuffers.empty()) return {};
  uint32_t count = 1;
  VkTilePropertiesQCOM tile{VK_STRUCTURE_TYPE_TILE_PROPERTIES_QCOM};
  check(vkGetFramebufferTilePropertiesQCOM(device, framebuffers.front(), &count, &tile),
        "vkGetFramebufferTilePropertiesQCOM");
  if (count == 0) return {};
  const auto size_of = [](const auto& extent) {
    return Size{static_cast<int>(extent.width), static_cast<int>(extent.height)};
  };
  return TileShape{size_of(tile.tileSize), size_of(tile.apronSize)};
}

}  // namespace tileproof::gpu
