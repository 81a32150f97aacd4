// Whole cases on a device made of the reference: each claim passes there, and fails with a fault.

#include <gtest/gtest.h>

#include "base/errors.h"
#include "ideal_device.h"
#include "judge/attempt.h"
#include "judge/suite.h"

namespace tileproof {
namespace {

Trial trial_of(const std::string& name) {
  static const Suite suite;
  const auto found = std::ranges::find(suite.cases(), name, &CaseInfo::name);
  return suite.trial(found - suite.cases().begin(), {});
}

CaseResult result_of(const std::string& name, IdealDevice& device) {
  return attempt([&] { return trial_of(name); }, device);
}

// The cause of a case that passes on the ideal device, once its frame is changed.
Cause cause_after(const std::string& name, const std::function<void(Frame&)>& change,
                  IdealDevice::Fault fault = {}) {
  Frame frame = trial_of(name).entries().back().frame;
  const Finding healthy = judged_with(frame);
  EXPECT_EQ(healthy.status, Status::pass) << name << ": " << sentence(healthy);
  change(frame);
  return judged_with(frame, std::move(fault)).cause;
}

template <class Kind>
Kind& claim_of(Frame& frame, size_t index = 0) {
  return std::get<Kind>(frame.checks.claims[index].claim);
}

TEST(Claims, a_golden_must_match) {
  const auto brighten = [](Frame& frame) {
    Picture golden = **claim_of<MatchesGolden>(frame).golden;
    golden.rgb[0] += 40;
    claim_of<MatchesGolden>(frame).golden = golden;
  };
  EXPECT_EQ(cause_after("Parity.scene/subpass_overlap", brighten).rule_id, "one_picture");
}

TEST(Claims, a_wrong_partner_is_named_by_its_path) {
  IdealDevice device(after("geometry", 1, 5000, 3, 64));
  device.faulty_path = Path::sampled;
  const CaseResult result = result_of("Parity.scene/subpass_overlap", device);
  EXPECT_EQ(result.cause.on_path, "sampled");
  EXPECT_TRUE(result.message.starts_with("on the sampled path, class")) << result.message;
}

TEST(Claims, another_plan_must_give_the_same_bits) {
  const auto drop_a_draw = [](Frame& frame) {
    claim_of<SameBits>(frame).plan.passes()[0]->steps[0].commands.pop_back();
  };
  EXPECT_EQ(cause_after("Visibility.self_read_between_layers/subpass_1x", drop_a_draw).rule_id,
            "invariance");
}

TEST(Claims, a_clear_must_be_one_colour) {
  const auto dither = [](const Plan&, Capture& capture) { add(capture.planes[0], 3, 0, -1); };
  EXPECT_EQ(cause_after(
                "LoadStore.clear_is_even/subpass_rgba8", [](Frame&) {}, dither)
                .rule_id,
            "even_clear");
}

TEST(Claims, normals_must_keep_their_directions) {
  const auto ask_too_much = [](Frame& frame) { claim_of<KeepsDirections>(frame).codes->step /= 4; };
  EXPECT_EQ(cause_after("Normal.angular_error/subpass_8bit", ask_too_much).rule_id, "output");
}

TEST(Claims, light_must_differ_only_where_a_channel_has_a_meaning) {
  const auto invert = [](Frame& frame) { claim_of<Differs>(frame).differs ^= true; };
  EXPECT_EQ(cause_after("Reuse.shared_channel/subpass_highp", invert).rule_id, "fetch");
}

TEST(Claims, merge_feedback_must_obey_the_recording) {
  IdealDevice device;
  device.feedback = {1, std::vector<MergeFeedback::Subpass>(4)};
  EXPECT_EQ(result_of("Merge.gbuffer_pass/subpass_1x", device).status, Status::pass);
  EXPECT_EQ(result_of("Merge.disallowed_for_subpass/subpass_last", device).cause,
            (Cause{Blame::driver, Basis::spec, "merge_feedback", "", "main light"}));
  EXPECT_EQ(device.renderings, 0);
}

TEST(Claims, a_control_fails_when_its_mistake_does_no_damage) {
  const std::pair<const char*, void (*)(Frame&)> mended[]{
      {"Decal.control_plain_alpha/subpass",
       [](Frame& frame) { claim_of<JudgedAlike>(frame).plan = frame.plan; }},
      {"Banding.control_8_against_16_bits/subpass",
       [](Frame& frame) { claim_of<BandsLike>(frame).plan = frame.plan; }},
      {"Reuse.control_late_occlusion/subpass",
       [](Frame& frame) { claim_of<Outlives>(frame).field = "class"; }},
      {"Msaa.control_averaged_classes/subpass_4x",
       [](Frame& frame) { frame.plan.passes()[0]->steps[0].commands.clear(); }}};
  for (const auto& [name, mend] : mended)
    EXPECT_EQ(cause_after(name, mend).rule_id, "output") << name;
}

TEST(Claims, a_control_fails_when_the_damage_is_in_another_field) {
  const auto predict_another = [](Frame& frame) {
    frame.checks.claims[0].control->field = "depth";
  };
  EXPECT_EQ(cause_after("Decal.control_plain_alpha/subpass", predict_another).field, "depth");
}

TEST(Attempt, an_invalid_plan_is_the_suites_fault_and_reaches_no_device) {
  IdealDevice device;
  const CaseResult result = attempt(
      [] {
        Trial trial = trial_of("Tile.size/subpass_1x1");
        Frame frame = trial.entries()[0].frame;
        frame.plan.passes()[0]->area = Rect{0, 0, 2, 2};
        Trial invalid({}, trial.layout(), Format::D24_UNORM_S8_UINT);
        invalid.verify(frame);
        return invalid;
      },
      device);
  EXPECT_EQ(result.cause, (Cause{Blame::suite, {}, "valid_use"}));
  EXPECT_EQ(device.renderings, 0);
}

TEST(Attempt, a_failed_call_is_the_drivers_fault_unless_memory_ran_out) {
  for (const bool is_out_of_memory : {false, true}) {
    IdealDevice device(
        [=](const Plan&, Capture&) { throw DriverError("it failed", "vkCall", is_out_of_memory); });
    const CaseResult result = result_of("Msaa.centroid/subpass_4x", device);
    EXPECT_EQ(result.cause,
              (is_out_of_memory ? Cause{Blame::host, {}, "resources", "", "", "", "vkCall"}
                                : Cause{Blame::driver, {}, "renders", "", "", "", "vkCall"}));
    EXPECT_EQ(result.traits.at("msaa"), "yes");
  }
}

TEST(Attempt, a_skip_says_what_is_lacking_and_keeps_its_traits) {
  const Lack lack{LackKind::limit, "maxColorAttachments", "", 8, 4};
  IdealDevice device([&](const Plan&, Capture&) { throw Unsupported(lack); });
  const CaseResult result = result_of("Msaa.centroid/subpass_4x", device);
  EXPECT_EQ(result.lacks, lack);
  EXPECT_EQ(result.message, "maxColorAttachments is 4, and 8 are needed");
  EXPECT_EQ(result.traits.at("centroid"), "yes");
}

TEST(Attempt, names_the_frame_that_failed) {
  IdealDevice device([](const Plan& plan, Capture& capture) {
    if (plan.images[0].name == "decoded normal" && last_to_work(plan) == "decoding")
      add(capture.planes[0], 0, 0, 1 << 20);
  });
  const CaseResult result = result_of("Precision.half_float_range/subpass", device);
  EXPECT_EQ(result.status, Status::fail);
  EXPECT_EQ(result.frame, 1U);
}

TEST(Attempt, a_frame_that_leaves_much_unchecked_is_the_suites_fault) {
  Frame frame = trial_of("Precision.smooth_highlight/subpass_float16").entries()[0].frame;
  frame.checks.against_reference = true;
  EXPECT_EQ(judged_with(frame).cause.blame, Blame::suite);
}

TEST(Traits, come_from_the_plan_and_not_from_the_name) {
  const Traits seed = trial_of("Tile.generated/subpass_seed_444").traits();
  for (const char* name :
       {"msaa", "resolve_in_pass", "early_tests", "blending", "format.A2B10G10R10_UNORM_PACK32"}) {
    EXPECT_EQ(seed.at(name), "yes") << name;
  }
  EXPECT_EQ(seed.at("samples"), "4x");
  EXPECT_EQ(seed.at("depth_format"), "D16_UNORM");
  EXPECT_EQ(seed.at("transient"), "no");
  EXPECT_FALSE(seed.contains("render_area"));
  EXPECT_TRUE(trial_of("Merge.same_picture/subpass").traits().contains("merging_disallowed"));
}

}  // namespace
}  // namespace tileproof
