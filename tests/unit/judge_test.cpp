// The staged checks, against a device made of the reference and a fault.

#include <gtest/gtest.h>

#include <cmath>

#include "cases/scenes.h"
#include "deferred/bundle.h"
#include "ideal_device.h"
#include "judge/twins.h"
#include "plan/probe.h"
#include "reference/transfers.h"

namespace tileproof {
namespace {

// Its first pixel is class 5 with the mask at 16; its second class 5 with the mask at 0.
DeferredFrame two_pixels(DecalMethod method = DecalMethod::write_mask) {
  const Material hair{.class_id = kHair, .normal = {0, 0, 1}, .occlusion = 16 / 31.0};
  Material dark = hair;
  dark.occlusion = 0;
  return {&builtin_layout("compact"),
          scene_of_cells({hair, dark}, 2),
          {{.area = {0, 0, 2, 1}, .method = method}}};
}

Frame with_steps(Frame frame, size_t count) {
  frame.plan.passes()[0]->steps.resize(count);
  frame.checks.checkpoints.resize(count);
  std::erase_if(frame.checks.lanes, [](const FieldLane& lane) { return !lane.from.empty(); });
  for (FieldLane& lane : frame.checks.lanes) lane.until.clear();
  return frame;
}

const std::string& lane_of(const Finding& finding) { return std::get<Mismatch>(finding.seen).lane; }

TEST(Judge, passes_an_ideal_device) {
  const Finding finding = judged_with(lower(two_pixels()));
  EXPECT_EQ(finding.status, Status::pass) << sentence(finding);
}

TEST(Judge, says_as_data_and_in_a_sentence_what_a_decal_did_to_a_class) {
  const Finding finding = judged_with(lower(two_pixels()), after("decal", 1, 1, 3, -64));
  EXPECT_EQ(finding.cause, (Cause{Blame::driver, Basis::spec, "untouched", "class", "decal"}));
  EXPECT_EQ(sentence(finding),
            "class changed after the decal stage at 1 of 2 pixels; first at (1, 0): 5 (Hair), now "
            "3 (Character)");
  for (const char* name : {"expected", "actual", "difference", "field_class", "field_normal"}) {
    EXPECT_TRUE(finding.pictures.contains(name)) << name;
  }
  EXPECT_EQ(finding.values->lanes[0].actual, (std::vector<double>{5, 3}));
}

TEST(Judge, a_masked_byte_may_not_move_by_even_one_code) {
  EXPECT_EQ(judged_with(lower(two_pixels()), after("decal", 1, 0, 3, 1)).cause.basis, Basis::spec);
}

TEST(Judge, a_written_byte_that_rounds_to_its_neighbour_is_legal) {
  const Frame frame = with_steps(lower(two_pixels(DecalMethod::zero_one)), 2);
  const Finding one_step = judged_with(frame, after("decal", 1, 0, 3, 1));
  EXPECT_EQ(one_step.status, Status::warn);
  EXPECT_EQ(one_step.cause, (Cause{{}, {}, "packed_bits", "occlusion", "decal"}));
  const Finding new_class = judged_with(frame, after("decal", 1, 1, 3, -1));
  EXPECT_EQ(new_class.status, Status::fail);
  EXPECT_EQ(new_class.cause.basis, Basis::contract);
  EXPECT_EQ(judged_with(frame, after("decal", 1, 0, 3, 2)).cause.basis, Basis::spec);
}

// The ideal device writes the stored plan's values, as floats.
class WideDevice : public IdealDevice {
 public:
  explicit WideDevice(const Frame& frame) : stored_(ideal_capture(frame.plan)) {}

  Capture render(const Plan& plan, Path /*path*/, const Recording& /*recording*/) override {
    EXPECT_EQ(plan.images[1].format, Format::R32G32B32A32_SFLOAT);
    Capture capture = stored_;
    add(capture.planes[1], 0, 3, -1);
    Image wide(plan.images[1].format, plan.images[1].size);
    for (size_t i = 0; i < wide.texel_count(); ++i) wide.set_values(i, capture.planes[1].values(i));
    capture.planes[1] = wide;
    return capture;
  }

 private:
  Capture stored_;
};

Finding one_code_off_before_storage() {
  Frame frame = with_steps(lower(two_pixels()), 1);
  frame.plan.images[1].poison = Poison::flat;
  frame.checks.before_storage = {1};
  WideDevice device(frame);
  return judge(frame, device).finding;
}

TEST(Judge, a_packed_byte_that_is_cleared_between_two_codes_may_be_either_and_no_other) {
  Frame frame = with_steps(lower(two_pixels()), 1);
  Pass& pass = *frame.plan.passes()[0];
  pass.steps[0].commands.clear();
  pass.attachments[1].load = Load::clear;
  pass.attachments[1].clear[3] = 95.5 / 255;  // Between two classes.
  for (const uint32_t code : {94, 95, 96, 97}) {
    const Finding finding = judged_with(
        frame, [&](const Plan&, Capture& capture) { capture.planes[1].fill({0, 0, 0, code}); });
    EXPECT_EQ(finding.failed(), code == 94 || code == 97) << code << ": " << sentence(finding);
  }
}

TEST(Judge, before_storage_one_code_is_wrong) {
  EXPECT_EQ(one_code_off_before_storage().cause,
            (Cause{Blame::driver, Basis::spec, "output", "occlusion", "geometry"}));
}

TEST(Judge, a_lane_with_a_condition_is_compared_only_where_that_holds) {
  Frame frame = with_steps(lower(two_pixels()), 1);
  FieldLane& lane = *std::ranges::find(frame.checks.lanes, "smoothness", &FieldLane::field);
  // The mask of the first pixel alone.
  lane.when = {{{{1, 3, 0, 5}}, {.mask = 16, .values = {16}}}};
  EXPECT_EQ(lane_of(judged_with(frame, after("geometry", 2, 0, 2, 9))), "smoothness");
  EXPECT_FALSE(judged_with(frame, after("geometry", 2, 1, 2, 9)).failed());
  lane.when[0].match.excludes = true;
  EXPECT_TRUE(judged_with(frame, after("geometry", 2, 1, 2, 9)).failed());
}

TEST(Judge, what_engines_only_count_on_fails_by_contract) {
  Frame frame = with_steps(lower(two_pixels()), 1);
  Plan other = frame.plan;
  other.passes()[0]->steps[0].draws()[0]->depth.test = Compare::less_or_equal;
  frame.expect(JudgedAlike{other, "ties must not matter"});
  const Finding finding = judged_with(frame, mistaking_draws([](Draw& draw) {
                                        if (draw.depth.test == Compare::less_or_equal)
                                          draw.depth.test = Compare::never;
                                      }));
  EXPECT_EQ(std::pair(finding.cause.blame, finding.cause.basis),
            std::pair(std::optional(Blame::driver), std::optional(Basis::contract)));
  EXPECT_TRUE(sentence(finding).starts_with("ties must not matter: "));
}

TEST(Judge, a_normal_may_take_either_neighbouring_code_and_no_other) {
  const Frame frame = with_steps(lower(two_pixels()), 1);
  EXPECT_FALSE(judged_with(frame, after("geometry", 2, 0, 0, -1)).failed());
  EXPECT_EQ(lane_of(judged_with(frame, after("geometry", 2, 0, 0, 1))), "normal.x");
}

TEST(Judge, sees_one_percent_of_light_and_never_accepts_nan) {
  const Frame frame = lower(two_pixels());
  EXPECT_EQ(lane_of(judged_with(frame, after("main light", 0, 0, 1, 12))), "lighting green");
  const Finding nan = judged_with(frame, [](const Plan& rendered, Capture& capture) {
    if (last_to_work(rendered) == "main light") capture.planes[0].set_values(0, {NAN, 0, 0, 1});
  });
  EXPECT_TRUE(sentence(nan).ends_with("got nan")) << sentence(nan);
}

TEST(Judge, checks_a_transient_frame_against_its_stored_twin) {
  DeferredFrame frame = two_pixels();
  frame.transient = true;
  const Finding finding = judged_with(lower(frame), [](const Plan& plan, Capture& capture) {
    if (plan.images[1].transient) capture.planes[0].set_values(0, {});
  });
  EXPECT_NE(sentence(finding).find("transient"), std::string::npos) << sentence(finding);
}

TEST(Judge, takes_either_side_of_an_edge_and_nothing_else) {
  Probe probe({.size = {2, 1}});
  probe.add_step({probe.paint(FlatMesh({2, 1}).triangle({0.47, -4}, {0.47, 4}, {9, 0}, 0.5))});
  const Capture uncovered = ideal_capture(truncated(probe.plan(), 0, 0));
  const auto uncover = [&](size_t pixel, int planes) {
    return judged_with(probe.frame(), [&](const Plan&, Capture& capture) {
      for (int i = 0; i < planes; ++i)
        capture.planes[i].set_codes(pixel, uncovered.planes[i].codes(pixel));
    });
  };
  EXPECT_FALSE(uncover(0, 2).failed());
  EXPECT_TRUE(uncover(0, 1).failed()) << "the attachments disagree about the coverage";
  EXPECT_TRUE(uncover(1, 2).failed());
}

Probe multisampled_triangle() {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .samples = 4});
  probe.add_step({probe.paint(probe.triangle(0))});
  return probe;
}

TEST(Judge, a_resolve_that_takes_one_sample_is_legal_only_by_command) {
  const auto taking_one = [](ResolveBy how, int offset) {
    Probe probe = multisampled_triangle();
    probe.resolve(0, how);
    return judged_with(probe.frame(),
                       [&](const Plan&, Capture& capture) {
                         capture.planes[1] =
                             reference::resolve(capture.planes[0], ResolveMode::sample_zero).ideal;
                         add(capture.planes[1], 0, 0, offset);
                       })
        .cause.basis;
  };
  EXPECT_EQ(taking_one(ResolveBy::in_pass, 0), Basis::spec);
  EXPECT_EQ(taking_one(ResolveBy::command, 0), Basis::contract);
  EXPECT_EQ(taking_one(ResolveBy::command, 20), Basis::spec);
}

TEST(Judge, a_resolve_in_an_early_step_must_not_show_a_later_ones_draws) {
  Probe probe = multisampled_triangle();
  const int early = probe.resolve(0, ResolveBy::in_pass);
  probe.add_step({probe.paint(probe.triangle(1))});
  EXPECT_EQ(judged_with(probe.frame()).status, Status::pass);
  const Finding late = judged_with(probe.frame(), [&](const Plan&, Capture& capture) {
    capture.planes[early] = reference::resolve(capture.planes[0], ResolveMode::average).ideal;
  });
  EXPECT_TRUE(late.failed());
  EXPECT_EQ(late.cause.field, "resolved attachment 0");
}

TEST(Judge, samples_on_chip_are_held_to_those_of_a_twin_in_memory) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}});
  probe.add_step({probe.paint(probe.triangle(0))});
  probe.pass().on_chip_samples = 4;
  EXPECT_EQ(judged_with(probe.frame()).status, Status::pass);
  const Finding finding = judged_with(probe.frame(), [](const Plan& plan, Capture& capture) {
    if (plan.passes()[0]->on_chip_samples) add(capture.planes[0], 0, 0, 9);
  });
  EXPECT_NE(sentence(finding).find("on chip"), std::string::npos) << sentence(finding);
}

TEST(Judge, each_operation_answers_for_what_it_writes) {
  const std::pair<int (*)(Frame&), const char*> operations[]{
      {[](Frame& frame) { return add_copy(frame, 1); }, "copy of colour"},
      {[](Frame& frame) { return add_blit(frame, 1, true); }, "mirrored blit of colour"},
      {[](Frame& frame) { return add_post_process(frame, 1); }, "post-process"},
      {[](Frame& frame) { return add_outline(frame, 1, true); }, "post-process"}};
  for (const auto& [add_operation, name] : operations) {
    Frame frame = lower(two_pixels());
    frame.plan.views[1].name = "colour";
    const int result = add_operation(frame);
    EXPECT_EQ(judged_with(frame).status, Status::pass) << name;
    const Finding finding = judged_with(frame, after(name, frame.plan.plane_of(result), 0, 0, 3));
    EXPECT_EQ(finding.cause.rule_id, "copy") << name;
    EXPECT_EQ(finding.cause.step, name);
  }
}

TEST(Judge, a_copy_must_keep_every_bit) {
  Frame frame = lower(two_pixels());
  const int copied = add_copy(frame, 1);
  const std::string name = frame.plan.step_names().back();
  EXPECT_EQ(judged_with(frame, after(name, copied, 0, 0, 1)).cause.field, "albedo");
}

TEST(Judge, sees_a_wrong_entry_in_a_dispatchs_buffer) {
  Frame frame = multisampled_triangle().frame();
  const int plane = frame.plan.plane_of_buffer(add_dispatch(frame.plan, 0));
  EXPECT_EQ(judged_with(frame).status, Status::pass);
  const Finding finding =
      judged_with(frame, after("dispatch over attachment 0", plane, 7, 2, 1 << 12));
  EXPECT_EQ(finding.cause.field, "samples of attachment 0");
}

TEST(Judge, sees_a_write_to_a_layer_that_nothing_names) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}});
  probe.add_step({probe.paint(probe.triangle(0))});
  Frame frame = probe.frame();
  frame.plan.images[0].layers = 2;
  const Finding finding = judged_with(
      frame, [](const Plan&, Capture& capture) { capture.planes[1] = capture.planes[0]; });
  EXPECT_EQ(finding.cause.field, "attachment 0 level 0 layer 1");
  EXPECT_EQ(finding.cause.rule_id, "untouched");
}

TEST(Judge, what_a_pass_discarded_may_be_anything_in_a_later_copy) {
  Probe probe({});
  probe.add_step({probe.paint(probe.triangle(0))});
  probe.attachment(1).store = Store::dont_care;
  Frame frame = probe.frame();
  const int copied = add_copy(frame, 1);
  EXPECT_FALSE(judged_with(frame, after("copy of attachment 1", copied, 0, 0, 1)).failed());
  EXPECT_TRUE(judged_with(frame, after("copy of attachment 1", 0, 0, 0, 5)).failed());
}

TEST(Judge, renders_once_for_each_stage_and_no_more) {
  Frame frame = lower(two_pixels());
  add_copy(frame, 1);
  add_post_process(frame, 2);
  IdealDevice device;
  judge(frame, device);
  EXPECT_EQ(device.renderings, 4);
}

}  // namespace
}  // namespace tileproof
