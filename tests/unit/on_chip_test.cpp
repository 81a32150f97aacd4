// The transient twins of a deferred frame, and the carriers that show its bits.

#include <gtest/gtest.h>

#include <cmath>

#include "base/random.h"
#include "cases/scenes.h"
#include "deferred/bundle.h"
#include "ideal_device.h"
#include "judge/attempt.h"
#include "judge/suite.h"
#include "plan/additions.h"
#include "plan/carrier.h"
#include "plan/transient_twin.h"
#include "reference/render.h"
#include "trial_of.h"

namespace tileproof {
namespace {

Frame with_twins(const std::string& layout_name, Format light, int samples = 1) {
  Layout layout = builtin_layout(layout_name);
  layout.lighting_format = light;
  Frame frame = lower({.layout = &layout, .scene = scenes::class_edges(), .samples = samples});
  return frame.expect(keeps_bits_on_chip(frame.plan, layout));
}

// Where the G-buffer is transient, the last stage reads one channel of one texel with these bits
// turned over.
IdealDevice::Fault misreading(int plane, size_t texel, int channel, uint32_t bits) {
  return [=](const Plan& plan, Capture& capture) {
    if (!plan.images[plane].transient) return;
    reference::Request last{.plan = plan, .first_step = plan.steps().size() - 1};
    const Expected before = reference::render({.plan = plan, .end_step = last.first_step});
    for (const ExpectedImage& image : before.images) last.start.push_back({image.ideal});
    Codes codes = last.start[plane].codes.codes(texel);
    codes[channel] ^= bits;
    last.start[plane].codes.set_codes(texel, codes);
    capture.planes[0] = reference::render(last).images[0].ideal;
  };
}

TEST(OnChip, the_lowest_bit_of_every_channel_shows_in_each_format_of_light) {
  using enum Format;
  for (const Format light : {R16G16B16A16_SFLOAT, B10G11R11_UFLOAT_PACK32, R32G32B32A32_SFLOAT,
                             R8G8B8A8_UNORM, R8G8B8A8_SRGB, A2B10G10R10_UNORM_PACK32}) {
    const Frame frame = with_twins("compact", light);
    EXPECT_EQ(judged_with(frame).status, Status::pass) << info(light).name;
    for (int i = 0; i < 8; ++i) {
      const Finding finding = judged_with(frame, misreading(1 + i / 4, 100, i % 4, 1));
      EXPECT_EQ(finding.bad_pixels, 1U) << info(light).name << " " << i;
      EXPECT_EQ(finding.cause.basis, Basis::spec);
    }
  }
}

TEST(OnChip, a_failure_names_the_field_and_the_sample) {
  const Finding finding = judged_with(with_twins("compact", Format::R16G16B16A16_SFLOAT, 4),
                                      misreading(1, 4 * 37 + 2, 3, 0x20));
  EXPECT_EQ(finding.cause, (Cause{Blame::driver, Basis::spec, "fetch", "class", "main light"}));
  EXPECT_TRUE(sentence(finding).starts_with(
      "class is wrong as the main light stage reads it when attachments are transient or not "
      "stored, at 1 of 720 pixels; first at (1, 1) sample 2"))
      << sentence(finding);
}

TEST(OnChip, a_format_that_may_be_held_more_precisely_gets_a_code_and_no_more) {
  const Frame frame = with_twins("normal10", Format::R16G16B16A16_SFLOAT);
  const auto is_normal = [](const FieldLane& lane) { return lane.field == "normal"; };
  const FieldLane::Part part = std::ranges::find_if(frame.checks.lanes, is_normal)->parts[0];
  EXPECT_EQ(judged_with(frame, misreading(part.view, 100, part.channel, 1)).status, Status::pass);
  EXPECT_EQ(judged_with(frame, misreading(part.view, 100, part.channel, 2)).cause.field, "normal");
}

Frame uncleared_and_reading_depth() {
  return trial_of("RoundTrip.on_chip/subpass").entries()[0].frame;
}

TEST(OnChip, only_the_texels_that_nothing_wrote_may_differ) {
  const Frame frame = uncleared_and_reading_depth();
  const size_t covered = ideal_capture(frame.plan).planes[1].index(28, 20);
  EXPECT_EQ(judged_with(frame, misreading(2, covered, 0, 1)).bad_pixels, 1U);
  EXPECT_EQ(judged_with(frame, misreading(2, 0, 0, 0x40)).status, Status::pass);
}

TEST(OnChip, depth_is_shown_where_the_stage_reads_it) {
  EXPECT_EQ(judged_with(uncleared_and_reading_depth(), misreading(3, 900, 0, 4)).cause.field,
            "depth");
}

TEST(OnChip, a_claim_is_refused_if_the_frame_goes_on_to_change_what_it_read) {
  Frame frame = uncleared_and_reading_depth();
  const int copied = add_copy(frame, 1);
  EXPECT_NO_THROW(validate(frame));
  frame.plan.operations.emplace_back(Copy{{"back again", copied, 2}});
  EXPECT_THROW(validate(frame), InvalidPlan);
}

TEST(OnChip, light_that_is_no_piece_at_all_fails) {
  for (const double junk : {std::nan(""), -3.0, 1e4}) {
    const auto spoils = [=](const Plan& plan, Capture& capture) {
      if (plan.images[1].transient) capture.planes[0].set_values(5, {junk, junk, junk, junk});
    };
    EXPECT_TRUE(judged_with(with_twins("compact", Format::R16G16B16A16_SFLOAT), spoils).failed());
  }
}

TEST(OnChip, every_deferred_frame_that_is_judged_on_a_fetch_path_has_twins) {
  const Suite suite;
  int frames = 0;
  for (size_t index = 0; index < suite.cases().size(); ++index) {
    if (suite.cases()[index].options.at("path") != "local_read") continue;
    const Trial trial = suite.trial(index, {});
    for (const Trial::Entry& entry : trial.entries()) {
      const Checks& checks = entry.frame.checks;
      if (checks.packed_views.empty() || !checks.against_reference) continue;
      // Multiview allows no claim, and a dispatch cannot read a G-buffer that stays on chip.
      const Plan& plan = entry.frame.plan;
      const auto reads_gbuffer = [&](const Operation& each) {
        const auto* dispatch = std::get_if<Dispatch>(&each);
        return dispatch && std::ranges::count(checks.packed_views, dispatch->textures[0].view) > 0;
      };
      if (checks.claims.empty() &&
          (plan.passes()[0]->view_mask != 0 || std::ranges::any_of(plan.operations, reads_gbuffer)))
        continue;
      ASSERT_FALSE(checks.claims.empty()) << suite.cases()[index].name;
      const auto& claim = std::get<KeepsBitsOnChip>(checks.claims[0].claim);
      const Plan twin = transient_twins(plan, claim).at(0).plan;
      for (const int view : checks.packed_views) {
        EXPECT_TRUE(twin.image_of(view).transient);
        EXPECT_EQ(twin.passes().back()->attachment(view)->store, Store::dont_care);
      }
      ++frames;
    }
  }
  EXPECT_GT(frames, 100);
}

TEST(OnChip, a_failure_has_the_trait_transient_only_if_a_twin_showed_it) {
  const auto trait_with = [](IdealDevice::Fault fault) {
    IdealDevice device(std::move(fault));
    return attempt([] { return trial_of("Decal.stacked/subpass_fetch"); }, device)
        .traits.at("transient");
  };
  EXPECT_EQ(trait_with({}), "yes");
  EXPECT_EQ(trait_with(misreading(1, 0, 3, 1)), "yes");
  EXPECT_EQ(trait_with(after("decal", 1, 0, 3, 64)), "no");
}

TEST(Carrier, holds_every_code_of_every_format) {
  Random random(1);
  for (const Format format : known_formats()) {
    for (int c = 0; c < info(format).channel_count; ++c) {
      const Channel& channel = info(format).channels[c];
      const Channel carrier = carrier_with_form(form_of(carrier_of(channel)));
      for (int i = 0; i < 300; ++i) {
        const uint32_t code = random.next() & all_ones(channel.bits);
        const double value = channel.decode(code);
        if (std::isnan(value)) continue;
        ASSERT_EQ(channel.rank(code_from_carrier(channel, carrier.encode(value))),
                  channel.rank(code))
            << info(format).name << " " << code;
      }
    }
  }
}

}  // namespace
}  // namespace tileproof
