// The staged checks, against a device made of the reference and a fault.
#include "judge/judge.h"

#include <gtest/gtest.h>

#include <algorithm>

#include <cmath>

#include "base/embedded.h"
#include "cases/scenes.h"
#include "judge/rules.h"
#include "plan/probe.h"
#include "reference/after_pass.h"
#include "reference/render.h"

namespace tileproof {
namespace {

using Fault = std::function<void(const Plan&, Capture&)>;

Capture ideal_device(const Plan& plan) {
  Capture capture;
  for (const ExpectedImage& image : reference::render({plan}).images) {
    const Attachment& attachment = plan.attachments[capture.images.size()];
    capture.resolved.push_back(
        attachment.resolve == Resolve::none
            ? Image()
            : reference::resolve(image.ideal, attachment.resolve_mode()).ideal);
    capture.images.push_back(image.ideal);
  }
  for (const Post& post : plan.posts) {
    capture.posts.push_back(
        reference::post_process(capture.images[post.attachment], post.kind, 0).ideal);
  }
  return capture;
}

Finding judged_with(const Plan& plan, const Fault& fault) {
  return judge(plan, plan,
               [&](const Plan& rendered) {
                 Capture capture = ideal_device(rendered);
                 fault(rendered, capture);
                 return capture;
               })
      .finding;
}

void add(Image& image, size_t texel, int channel, int amount) {
  Codes codes = image.codes(texel);
  codes[channel] += amount;
  image.set_codes(texel, codes);
}

bool has_run(const Plan& plan, Stage stage) {
  return std::ranges::any_of(plan.steps(), [&](const Step* step) {
    return step->stage == stage && !step->commands.empty();
  });
}

// Its first pixel is class 5 with the mask at 16; its second class 5 with the mask at 0.
Frame two_pixels(DecalMethod method = DecalMethod::write_mask) {
  const Material hair{.class_id = kHair, .normal = {0, 0, 1}, .occlusion = 16 / 31.0};
  Material dark = hair;
  dark.occlusion = 0;
  return {&builtin_layout("compact"),
          scenes::cells({hair, dark}, 2),
          {{.area = {0, 0, 2, 1}, .method = method}}};
}

Fault in_stage(Stage stage, int image, size_t texel, int channel, int amount) {
  return [=](const Plan& plan, Capture& capture) {
    const bool is_last = stage == Stage::main_light ||
                         !has_run(plan, static_cast<Stage>(static_cast<int>(stage) + 1));
    if (has_run(plan, stage) && is_last) add(capture.images[image], texel, channel, amount);
  };
}

TEST(Judge, passes_an_ideal_device) {
  const Finding finding = judged_with(plan_of(two_pixels()), [](auto&, auto&) {});
  EXPECT_EQ(finding.status, Status::pass) << finding.message;
}

TEST(Judge, says_in_a_sentence_what_a_decal_did_to_a_class) {
  const Finding finding = judged_with(plan_of(two_pixels()), in_stage(Stage::decals, 1, 1, 3, -64));
  EXPECT_EQ(finding.message,
            "class changed after the decal stage at 1 of 2 pixels; first at (1, 0): 5 (Hair), now "
            "3 (Character)");
  EXPECT_EQ(finding.basis, Basis::spec);
  EXPECT_EQ(finding.rule, rules::kUntouched);
  for (const char* name : {"expected", "actual", "difference", "field_class", "field_normal"}) {
    EXPECT_TRUE(finding.pictures.contains(name)) << name;
  }
  EXPECT_EQ(finding.values->lanes[0].actual, (std::vector<double>{5, 3}));
}

TEST(Judge, a_masked_byte_may_not_move_by_even_one_code) {
  const Finding finding = judged_with(plan_of(two_pixels()), in_stage(Stage::decals, 1, 0, 3, 1));
  EXPECT_EQ(finding.basis, Basis::spec);
}

TEST(Judge, a_written_byte_that_rounds_to_its_neighbour_is_legal) {
  Plan plan = plan_of(two_pixels(DecalMethod::zero_one));
  plan.passes[0].steps.resize(2);
  EXPECT_EQ(judged_with(plan, in_stage(Stage::decals, 1, 0, 3, 1)).status, Status::warn);
  const Finding new_class = judged_with(plan, in_stage(Stage::decals, 1, 1, 3, -1));
  EXPECT_EQ(new_class.status, Status::fail);
  EXPECT_EQ(new_class.basis, Basis::contract);
  EXPECT_EQ(judged_with(plan, in_stage(Stage::decals, 1, 0, 3, 2)).basis, Basis::spec);
}

TEST(Judge, before_storage_one_code_is_wrong) {
  Plan plan = plan_of(two_pixels());
  plan.passes[0].steps.resize(1);
  plan.attachments[1].widened = true;
  EXPECT_EQ(judged_with(plan, in_stage(Stage::geometry, 1, 0, 3, -1)).lane, "occlusion");
}

TEST(Judge, a_normal_may_take_either_neighbouring_code_and_no_other) {
  Plan plan = plan_of(two_pixels());
  plan.passes[0].steps.resize(1);
  EXPECT_FALSE(judged_with(plan, in_stage(Stage::geometry, 2, 0, 0, -1)).failed());
  EXPECT_EQ(judged_with(plan, in_stage(Stage::geometry, 2, 0, 0, 1)).lane, "normal.x");
}

TEST(Judge, sees_one_percent_of_light_and_never_accepts_nan) {
  const Plan plan = plan_of(two_pixels());
  EXPECT_EQ(judged_with(plan, in_stage(Stage::main_light, 0, 0, 1, 12)).lane, "lighting green");
  const Finding nan = judged_with(plan, [](const Plan& rendered, Capture& capture) {
    if (has_run(rendered, Stage::main_light)) capture.images[0].set_values(0, {NAN, 0, 0, 1});
  });
  EXPECT_TRUE(nan.message.ends_with("got nan")) << nan.message;
}

TEST(Judge, checks_a_transient_frame_against_its_stored_twin) {
  Frame frame = two_pixels();
  frame.transient = true;
  const Finding finding = judged_with(plan_of(frame), [](const Plan& plan, Capture& capture) {
    if (plan.attachments[1].transient) capture.images[0].set_values(0, {});
  });
  EXPECT_NE(finding.message.find("transient"), std::string::npos) << finding.message;
}

TEST(Judge, takes_either_side_of_an_edge_and_nothing_else) {
  Probe probe({.size = {2, 1}});
  probe.add_step({probe.paint(FlatMesh({2, 1}).triangle({0.47, -4}, {0.47, 4}, {9, 0}, 0.5))});
  Plan uncovered = probe.plan();
  uncovered.passes[0].steps[0].commands.clear();
  const auto uncover = [&](size_t pixel, int images) {
    return judged_with(probe.plan(), [&](const Plan&, Capture& capture) {
      for (int i = 0; i < images; ++i) {
        capture.images[i].set_codes(pixel, ideal_device(uncovered).images[i].codes(pixel));
      }
    });
  };
  EXPECT_FALSE(uncover(0, 2).failed());
  EXPECT_TRUE(uncover(0, 1).failed()) << "the attachments disagree about the coverage";
  EXPECT_TRUE(uncover(1, 2).failed());
}

TEST(Judge, a_resolve_that_takes_one_sample_is_legal_only_by_command) {
  const auto taking_one = [](Resolve how, int offset) {
    Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .samples = 4});
    probe.add_step({probe.paint(probe.triangle(0))});
    probe.attachment(0).resolve = how;
    return judged_with(probe.plan(), [&](const Plan&, Capture& capture) {
      capture.resolved[0] = reference::resolve(capture.images[0], ResolveMode::sample_zero).ideal;
      add(capture.resolved[0], 0, 0, offset);
    });
  };
  EXPECT_EQ(taking_one(Resolve::in_pass, 0).basis, Basis::spec);
  EXPECT_EQ(taking_one(Resolve::command, 0).basis, Basis::contract);
  EXPECT_EQ(taking_one(Resolve::command, 20).basis, Basis::spec);
}

TEST(Judge, a_copy_must_keep_every_bit) {
  Plan plan = plan_of(two_pixels());
  plan.posts = {{PostKind::copy, 1}};
  const Finding finding = judged_with(plan, [](const Plan&, Capture& capture) {
    if (!capture.posts.empty()) add(capture.posts[0], 0, 0, 1);
  });
  EXPECT_EQ(finding.rule, rules::kCopy);
}

}  // namespace
}  // namespace tileproof
