#include "measure/sweeps.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "plan/probe.h"

namespace tileproof::measure {
namespace {

using Widths = std::vector<int>;  // The bits of each attachment.

constexpr int kWidestFormat = 128;
constexpr size_t kMostAttachments = 8;

// Every device can render to these.
Format format_of(int bits) {
  switch (bits) {
    case 8: return Format::R8_UNORM;
    case 16: return Format::R8G8_UNORM;
    case 32: return Format::R8G8B8A8_UNORM;
    case 64: return Format::R16G16B16A16_SFLOAT;
    default: return Format::R32G32B32A32_SFLOAT;
  }
}

// Only the first attachment leaves the pass, so a frame that fits on chip writes little.
Frame fill_and_read(const Widths& widths, int samples, Size size) {
  std::vector<Format> formats(widths.size());
  std::ranges::transform(widths, formats.begin(), format_of);
  Probe probe({.formats = formats, .samples = samples, .size = kCell});
  probe.add_step({probe.paint(probe.everywhere())});
  probe.add_reading_step();
  for (int view = samples > 1 ? 0 : 1; view < std::ssize(widths); ++view)
    probe.make_transient(view);
  if (samples > 1) probe.resolve(0, ResolveBy::in_pass);
  Frame frame = probe.frame();
  frame.plan.repetition = {size};
  return frame;
}

Frame with_other_patterns(Frame frame) {
  for (Step& step : frame.plan.passes()[0]->steps) ++step.draws()[0]->constants.at("seed")[0];
  return frame;
}

}  // namespace

std::vector<Sweep> plan_sweeps(Size size, std::vector<Workload>& workloads) {
  std::vector<Sweep> sweeps;
  const auto add = [&](const Widths& widths, int samples, int SweepPoint::* label) {
    const Frame frame = fill_and_read(widths, samples, size);
    SweepPoint& point = sweeps.back().points.emplace_back(point_of(frame.plan));
    point.timing = text("budget/{}/{}", sweeps.back().id, point.*label);
    workloads.push_back(
        {point.timing, {TimedPicture{frame}, TimedPicture{with_other_patterns(frame)}}});
  };

  // Four attachments, which every device has. The stored one stays the same as long as it can.
  sweeps.push_back({"bits", "Colour bits per pixel, in four attachments"});
  for (const Widths& widths : std::vector<Widths>{{32, 16, 8, 8},
                                                  {32, 32, 16, 16},
                                                  {32, 32, 32, 32},
                                                  {32, 64, 32, 32},
                                                  {32, 64, 64, 32},
                                                  {32, 128, 64, 32},
                                                  {32, 128, 128, 32},
                                                  {32, 128, 128, 128},
                                                  {128, 128, 128, 128}}) {
    add(widths, 1, &SweepPoint::bits);
  }
  sweeps.push_back({"attachments", "Attachments of RGBA8"});
  for (size_t count = 2; count <= kMostAttachments; ++count) {
    add(Widths(count, 32), 1, &SweepPoint::attachments);
  }
  sweeps.push_back({"samples", "Samples per pixel, in two attachments of RGBA8"});
  for (const int samples : {1, 2, 4, 8}) add({32, 32}, samples, &SweepPoint::samples);
  sweeps.push_back({"bits_4x", "Colour bits per pixel, in two attachments at 4x"});
  for (const Widths& widths : std::vector<Widths>{{8, 8}, {16, 16}, {32, 32}, {32, 64}, {64, 64}}) {
    add(widths, 4, &SweepPoint::bits);
  }
  return sweeps;
}

std::vector<Plan> fine_sweep(Size size) {
  std::vector<Plan> plans;
  for (int bits = 16; bits <= kWidestFormat * static_cast<int>(kMostAttachments); bits += 8) {
    Widths widths;
    for (int left = bits; left > 0; left -= widths.back()) {
      // One attachment alone would leave the second subpass nothing to read.
      const auto most = static_cast<unsigned>(std::min({left, bits - 8, kWidestFormat}));
      widths.push_back(static_cast<int>(std::bit_floor(most)));
    }
    if (widths.size() <= kMostAttachments) plans.push_back(fill_and_read(widths, 1, size).plan);
  }
  return plans;
}

SweepPoint point_of(const Plan& plan) {
  return {.bits = traffic_of(plan, Path::subpass).colour_bits_per_pixel,
          .attachments = static_cast<int>(plan.steps()[0]->outputs.size()),
          .samples = plan.images[0].samples};
}

std::optional<int> most_merged_bits(const std::vector<SweepPoint>& points) {
  std::optional<int> most;
  for (const SweepPoint& point : points) {
    if (point.merge) most = std::max(most.value_or(0), point.merged() ? point.bits : 0);
  }
  return most;
}

std::optional<SweepPoint> merge_limit_of(const std::vector<SweepPoint>& points) {
  const int merged = most_merged_bits(points).value_or(0);
  std::optional<SweepPoint> limit;
  for (const SweepPoint& point : points) {
    if (point.merge && point.bits > merged && (!limit || point.bits < limit->bits)) limit = point;
  }
  return limit;
}

}  // namespace tileproof::measure
