// A device without standardSampleLocations.

#include <gtest/gtest.h>

#include "base/random.h"
#include "cases/scenes.h"
#include "deferred/bundle.h"
#include "ideal_device.h"
#include "plan/lack.h"
#include "plan/probe.h"

namespace tileproof {
namespace {

// Its samples are the standard ones in reverse order, and moved by up to 1/8 pixel along each axis.
class OddlySampledDevice : public IdealDevice {
 public:
  OddlySampledDevice(Point shift, bool admits_it, Fault its_fault = {})
      : IdealDevice(std::move(its_fault)), shift_(shift), admits_it_(admits_it) {}

  bool has_standard_sample_locations() const override { return !admits_it_; }

  Capture render(const Plan& given, Path path, const Recording& recording) override {
    Plan plan = given;
    plan.any_sample_locations = false;
    for (Step& step : plan.passes()[0]->steps) {
      for (Draw* draw : step.draws()) {
        Mesh mesh = *draw->mesh;
        mesh.transform[12] = static_cast<float>(2 * shift_.x / plan.images[0].size.width);
        mesh.transform[13] = static_cast<float>(2 * shift_.y / plan.images[0].size.height);
        draw->mesh = mesh;
      }
    }
    Capture capture = IdealDevice::render(plan, path, recording);
    for (Image& image : capture.planes) {
      const Image standard = image;
      for (size_t texel = 0; !image.empty() && texel < image.texel_count(); ++texel)
        image.set_codes(texel, standard.codes(texel ^ (image.samples - 1)));
    }
    return capture;
  }

 private:
  Point shift_;
  bool admits_it_;
};

// Triangles that cut through one another in depth.
Frame sloping_triangles() {
  Probe probe({.depth = Format::D16_UNORM, .samples = 4});
  Mesh slope = *probe.triangle(1);
  for (auto& [at, normal, material] : slope.vertices) at[2] += at[0] / 3;
  probe.add_step({probe.paint(probe.triangle(0), kOpaque), probe.paint(slope, kOpaque)});
  probe.resolve(0, ResolveBy::in_pass);
  return probe.frame();
}

Frame lit_edges() {
  return lower({.layout = &builtin_layout("compact"),
                .scene = scenes::class_edges(),
                .samples = 4,
                .resolve = ResolveBy::in_pass});
}

TEST(SampleLocations, any_pass_once_the_device_says_that_they_are_not_standard) {
  Random random(1);
  for (int round = 0; round < 4; ++round) {
    const Point shift{random.between(-0.12, 0.12), random.between(-0.12, 0.12)};
    const Frame frame = round % 2 ? lit_edges() : sloping_triangles();
    OddlySampledDevice honest(shift, true);
    const Finding finding = judge(frame, honest).finding;
    EXPECT_EQ(finding.status, Status::pass) << sentence(finding);
    OddlySampledDevice silent(shift, false);
    EXPECT_TRUE(judge(frame, silent).finding.failed());
  }
}

TEST(SampleLocations, a_sample_at_an_edge_must_still_be_one_of_its_triangles) {
  const Frame frame = sloping_triangles();
  const Image ideal = ideal_capture(frame.plan).planes[1];
  int edges = 0;
  for (size_t texel = 0; edges < 20; texel += 4) {
    if (ideal.codes(texel) == ideal.codes(texel + 3)) continue;
    ++edges;
    OddlySampledDevice device({}, true, [=](const Plan&, Capture& capture) {
      capture.planes[1].set_codes(texel, {1, 2, 3, 4});
    });
    EXPECT_EQ(judge(frame, device).finding.bad_pixels, 1U) << texel;
  }
}

TEST(SampleLocations, a_frame_that_they_would_mostly_decide_is_skipped) {
  Probe probe({.samples = 4, .size = {8, 8}});
  std::vector<Command> draws;
  for (uint32_t i = 0; i < 12; ++i) draws.emplace_back(probe.fold(probe.triangle(i)));
  probe.add_step(draws);
  OddlySampledDevice device({}, true);
  EXPECT_THROW(judge(probe.frame(), device), Unsupported);
}

}  // namespace
}  // namespace tileproof
