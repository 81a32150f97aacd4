// What a frame could hide: undefined samples, light with no bound, and a target like its source.

#include <gtest/gtest.h>

#include <cmath>

#include "deferred/bundle.h"
#include "ideal_device.h"
#include "judge/attempt.h"
#include "plan/levels.h"
#include "trial_of.h"

namespace tileproof {
namespace {

CaseResult outcome_of(const Frame& frame, IdealDevice::Fault fault = {}) {
  Trial trial({}, builtin_layout("compact"), {});
  trial.verify(frame);
  IdealDevice device(std::move(fault));
  return attempt([&] { return trial; }, device);
}

double checked_in(const Frame& frame) {
  const CaseResult result = outcome_of(frame);
  EXPECT_EQ(result.status, Status::pass) << result.message;
  return std::get<double>(result.metrics.at("checked_samples"));
}

// Only its first ten by ten pixels are defined.
Probe mostly_undefined(const Probe::Setup& setup) {
  Probe probe(setup);
  for (Attachment& each : probe.pass().attachments) each.load = Load::dont_care;
  probe.add_step({probe.paint(probe.quad({0, 0, 10, 10}))});
  return probe;
}

TEST(Coverage, counts_a_sample_only_if_some_channel_is_defined) {
  EXPECT_EQ(checked_in(mostly_undefined({}).frame()), 100);
  EXPECT_EQ(checked_in(mostly_undefined({.samples = 4}).frame()), 400);
  Probe one_channel = mostly_undefined({});
  one_channel.pass().steps[0].draws()[0]->targets = {{.mask = 0}, {.mask = 2}};
  EXPECT_EQ(checked_in(one_channel.frame()), 100);
}

TEST(Coverage, a_channel_that_is_not_compared_does_not_count) {
  Probe probe = mostly_undefined({{Format::R8G8B8A8_UNORM}});
  Draw spare_channels = probe.paint(probe.everywhere());
  spare_channels.targets = {{.mask = 14}};
  probe.pass().steps[0].commands.emplace_back(spare_channels);
  Frame frame = probe.frame();
  frame.checks.lanes = {{.field = "mask", .parts = {{0, 0, 0, 8}}}};
  frame.checks.packed_views = {0};
  EXPECT_EQ(checked_in(frame), 100);
}

TEST(Coverage, what_is_discarded_or_transient_does_not_count) {
  for (const bool is_transient : {false, true}) {
    Probe probe = mostly_undefined({});
    probe.attachment(1) = {1, Load::clear, Store::dont_care};
    if (is_transient) probe.make_transient(1);
    EXPECT_EQ(checked_in(probe.frame()), 100);
  }
}

TEST(Coverage, the_rendering_as_planned_adds_none_and_is_judged_in_the_same_samples) {
  Probe probe = mostly_undefined({});
  probe.add_checkpoint();
  probe.add_reading_step();
  probe.make_transient(1);
  EXPECT_EQ(checked_in(probe.frame()), 100);
  const auto spoiling = [&](size_t texel) {
    return outcome_of(probe.frame(),
                      [=](const Plan& plan, Capture& capture) {
                        if (plan.images[1].transient)
                          capture.planes[0].set_codes(texel, {9, 9, 9, 9});
                      })
        .status;
  };
  EXPECT_EQ(spoiling(9), Status::fail);
  EXPECT_EQ(spoiling(10), Status::pass);
}

TEST(Coverage, a_stage_with_nothing_defined_hides_no_later_one) {
  Probe probe = mostly_undefined({});
  const std::vector<Command> draws = std::exchange(probe.pass().steps[0].commands, {});
  probe.add_checkpoint();
  probe.add_step(draws);
  EXPECT_EQ(checked_in(probe.frame()), 100);
}

TEST(Coverage, undefined_samples_do_not_dilute_the_unchecked) {
  Probe probe = mostly_undefined({});
  // Each has an edge through the centres of the same five pixels, which gives too many outcomes.
  FlatMesh slivers(probe.size());
  for (uint32_t i = 0; i < 6; ++i)
    slivers.triangle({2.5, 1 - 0.125 * i}, {2.5, 6}, {2.75, 3}, 0.5, i);
  probe.pass().steps[0].commands.emplace_back(probe.paint(slivers));
  const CaseResult result = outcome_of(probe.frame());
  EXPECT_EQ(result.cause.blame, Blame::suite);
  EXPECT_EQ(result.message, "the frame leaves 5 of 100 samples unchecked, which is too many");
}

Frame frame_of(const std::string& name) { return trial_of(name).entries()[0].frame; }

TEST(Highlight, only_the_pixels_with_no_bound_may_be_black_or_nan) {
  for (const std::string precision : {"mediump", "float16"}) {
    const Frame frame = frame_of("Precision.smooth_highlight/subpass_" + precision);
    const auto lighting_as = [&](double light, bool only_the_highlight) {
      return judged_with(frame, [&](const Plan& plan, Capture& capture) {
        // The transient twin shows the G-buffer's bits there, and no light.
        if (plan.images[1].transient) return;
        Image& lit = capture.planes[0];
        for (size_t i = 0; last_to_work(plan) == "main light" && i < lit.texel_count(); ++i) {
          const Vec4 was = lit.values(i);
          if (was[0] > 1 || !only_the_highlight) lit.set_values(i, {light, light, light, was[3]});
        }
      });
    };
    EXPECT_EQ(judged_with(frame).status, Status::pass);
    for (const double light : {0.0, double{NAN}, double{INFINITY}}) {
      EXPECT_EQ(lighting_as(light, true).cause.rule_id, "half_range") << light;
      EXPECT_EQ(lighting_as(light, false).cause.basis, Basis::spec) << light;
    }
  }
}

TEST(Poison, a_resolve_of_more_than_the_render_area_shows) {
  for (const char* name : {"Tile.resolved_area/subpass_unaligned",
                           "Tile.resolved_depth_area/subpass", "Tile.generated/subpass_seed_341"}) {
    const Frame frame = frame_of(name);
    const StepResolve resolve = frame.plan.steps().back()->resolves[0];
    const Finding finding = judged_with(frame, [&](const Plan& plan, Capture& capture) {
      const Image& samples = capture.planes[plan.plane_of(resolve.from)];
      capture.planes[plan.plane_of(resolve.to)].set_codes(0, samples.codes(0));
    });
    EXPECT_EQ(finding.cause.field, frame.plan.views[resolve.to].name) << name;
  }
}

TEST(Poison, a_transfers_target_does_not_start_as_its_source) {
  Frame frame = mostly_undefined({}).frame();
  frame.plan.image_of(0).poison = Poison::flat;
  for (const int source : {0, 1}) {
    const int target = add_copy(frame, source);
    EXPECT_FALSE(first_contents(frame.plan, source) == first_contents(frame.plan, target));
  }
}

}  // namespace
}  // namespace tileproof
