// Whole cases on a device made of the reference: each claim passes there, and fails with a fault.

#include <gtest/gtest.h>

#include "base/errors.h"
#include "deferred/bundle.h"
#include "ideal_device.h"
#include "judge/attempt.h"
#include "judge/suite.h"
#include "trial_of.h"

namespace tileproof {
namespace {

CaseResult result_of(const std::string& name, IdealDevice& device) {
  return attempt([&] { return trial_of(name); }, device);
}

Frame without_twins(Frame frame) {
  std::erase_if(frame.checks.claims, [](const Check& check) {
    return std::holds_alternative<KeepsBitsOnChip>(check.claim);
  });
  return frame;
}

// A case passes on the ideal device. Once a claim is made untrue it fails in these words, and the
// fault is the frame's.
void expect_untrue(const std::string& name, const std::function<void(Frame&)>& change,
                   const char* words) {
  Frame frame = without_twins(trial_of(name).entries().back().frame);
  const Finding healthy = judged_with(frame);
  EXPECT_EQ(healthy.status, Status::pass) << name << ": " << sentence(healthy);
  change(frame);
  const Finding finding = judged_with(frame);
  EXPECT_EQ(finding.cause, (Cause{.blame = Blame::suite, .rule_id = "valid_use"})) << name;
  EXPECT_NE(sentence(finding).find(words), std::string::npos) << sentence(finding);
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
  expect_untrue("Parity.scene/subpass_overlap", brighten, "golden");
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
  expect_untrue("Visibility.self_read_between_layers/subpass_1x", drop_a_draw, " changed ");
}

TEST(Claims, a_clear_must_be_one_colour) {
  IdealDevice dithering([](const Plan&, Capture& capture) { add(capture.planes[0], 3, 0, -1); });
  const CaseResult result = result_of("LoadStore.clear_is_even/subpass_rgba8", dithering);
  EXPECT_EQ(result.cause.rule_id, "even_clear");
  EXPECT_EQ(result.cause.blame, Blame::driver);
  EXPECT_TRUE(result.message.ends_with("got (127, 77, 28, 255)")) << result.message;
}

TEST(Claims, normals_must_keep_their_directions) {
  const auto ask_too_much = [](Frame& frame) { claim_of<KeepsDirections>(frame).codes->step /= 4; };
  expect_untrue("Normal.angular_error/subpass_8bit", ask_too_much, "degrees");
}

TEST(Claims, light_must_differ_only_where_a_channel_has_a_meaning) {
  const auto invert = [](Frame& frame) { claim_of<Differs>(frame).differs ^= true; };
  expect_untrue("Reuse.shared_channel/subpass_highp", invert, "the lighting of");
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
  for (const auto& [name, mend] : mended) expect_untrue(name, mend, "did no damage");
}

TEST(Claims, a_control_blames_a_device_that_does_not_make_the_mistake) {
  IdealDevice never_clears_again([](Plan plan, Capture& capture) {
    if (plan.passes().size() > 1) plan.passes()[1]->attachments[1].load = Load::load;
    capture = ideal_capture(plan);
  });
  EXPECT_EQ(result_of("LoadStore.control_clear_for_load/subpass", never_clears_again).cause,
            (Cause{Blame::driver, Basis::spec, "output", "attachment 1"}));
}

// One that did not would hide a driver's failure as the suite's.
TEST(EveryClaim, holds_of_the_reference) {
  const Suite suite;
  int claims = 0;
  for (size_t index = 0; index < suite.cases().size(); ++index) {
    if (suite.cases()[index].options.at("path") != "subpass") continue;
    const Trial trial = suite.trial(index, {});
    for (const Trial::Entry& entry : trial.entries()) {
      // Every deferred frame has twins, and a few stand for all.
      const Frame frame =
          on_a_few_cells(index % 16 == 0 ? entry.frame : without_twins(entry.frame));
      if (frame.checks.claims.empty()) continue;
      IdealBench ideal;
      try {
        const Finding finding = judge(frame, ideal).finding;
        EXPECT_FALSE(finding.failed()) << suite.cases()[index].name << ": " << sentence(finding);
        ++claims;
      } catch (const InvalidPlan&) {
        continue;  // Only a driver can answer it.
      }
    }
  }
  EXPECT_GT(claims, 50);
}

TEST(Claims, a_control_fails_when_the_damage_is_in_another_field) {
  const auto predict_another = [](Frame& frame) {
    frame.checks.claims[0].control->field = "depth";
  };
  expect_untrue("Decal.control_plain_alpha/subpass", predict_another, "did other damage");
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
      add(capture.planes[0], 0, 0, 1 << 10);
  });
  const CaseResult result = result_of("Precision.half_float_range/subpass", device);
  EXPECT_EQ(result.status, Status::fail);
  EXPECT_EQ(result.frame, 1U);
}

TEST(Attempt, a_frame_that_leaves_much_unchecked_is_the_suites_fault) {
  Frame frame = trial_of("Precision.smooth_highlight/subpass_float16").entries()[0].frame;
  // The one cell that has no bound, in every cell.
  Draw& surface = *frame.plan.passes()[0]->steps[0].draws()[0];
  Mesh mesh = *surface.mesh;
  for (Vertex& vertex : mesh.vertices) vertex.material = 27;
  surface.mesh = mesh;
  EXPECT_EQ(judged_with(frame).cause.blame, Blame::suite);
}

TEST(Attempt, counts_only_samples_that_could_be_wrong) {
  const auto result_with = [](const std::function<void(Probe&)>& change) {
    Probe probe({.formats = {Format::R8G8B8A8_UNORM}});
    probe.add_step({probe.paint(probe.quad({0, 0, 10, 10}))});
    change(probe);
    Trial trial({}, builtin_layout("compact"), {});
    trial.verify(probe).expect(OneColour{});
    IdealDevice device;
    return attempt([&] { return trial; }, device);
  };
  const CaseResult discarded =
      result_with([](Probe& probe) { probe.attachment(0).store = Store::dont_care; });
  EXPECT_EQ(discarded.cause.blame, Blame::suite);
  EXPECT_EQ(discarded.message, "the frame keeps no value that could be wrong");
  EXPECT_EQ(std::get<double>(discarded.metrics.at("checked_samples")), 0);

  const CaseResult partly =
      result_with([](Probe& probe) { probe.attachment(0).load = Load::dont_care; });
  EXPECT_EQ(partly.cause.blame, Blame::suite);
  EXPECT_TRUE(partly.message.ends_with("attachment 0, which is undefined")) << partly.message;
}

TEST(Traits, see_what_only_a_plans_shape_shows) {
  const std::pair<const char*, const char*> cases[]{
      {"attachment_remapping", "Visibility.remapped_attachments/subpass"},
      {"preserved_attachments", "LoadStore.preserved/subpass"},
      {"subpass_after_resolve", "Msaa.post_process_subpass/subpass_4x"},
      {"overlapping_self_read", "Visibility.self_read_within_a_draw/raster_order_1x"},
      {"reversed_depth", "Visibility.reversed_depth/subpass"}};
  const Traits plain = trial_of("Visibility.self_read/subpass_1x_rgba8").traits();
  for (const auto& [trait, name] : cases) {
    EXPECT_TRUE(trial_of(name).traits().contains(trait)) << name;
    EXPECT_FALSE(plain.contains(trait)) << trait;
  }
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
