// Frames that repeat a cell, on a device made of the reference, which draws the whole of them.

#include <gtest/gtest.h>

#include <set>

#include "base/random.h"
#include "base/text.h"
#include "cases/scenes.h"
#include "deferred/bundle.h"
#include "ideal_device.h"
#include "judge/attempt.h"
#include "judge/mosaic.h"
#include "judge/rehearsal.h"
#include "judge/suite.h"
#include "judge/trial.h"
#include "plan/budget.h"
#include "plan/probe.h"
#include "plan/repetition.h"
#include "plan/shapes.h"
#include "reference/render.h"

namespace tileproof {
namespace {

constexpr Size kSmallCell{13, 11};
constexpr Size kScreen{71, 49};

// Views 0 and 1 are colour and 2 is depth. Nothing but a discard or a pattern tells pixels apart.
Frame repeating_probe(int samples = 1) {
  Probe probe({.depth = Format::D16_UNORM, .samples = samples, .size = kSmallCell});
  probe.attachment(1).load = Load::load;
  probe.add_step({probe.paint(probe.everywhere(6), kOpaque, Effect::discard),
                  probe.paint(probe.quad({1, 2, 7, 5}, 2), kOpaque),
                  ClearRect{0, {3, 3, 4, 4}, {1, 0, 0, 1}},
                  probe.paint(probe.quad({5, 1, 7, 9}, 4), kOpaque, Effect::discard)});
  Frame frame = probe.frame();
  frame.plan.repetition = {.over = kScreen, .patches = {2, 2}};
  return frame;
}

// With a render area that cuts cells on all sides, and cells that no draw reaches.
Frame probe_with_zones(int samples = 1) {
  Frame frame = repeating_probe(samples);
  frame.plan.repetition->area = Rect{4, 3, 63, 43};
  frame.plan.repetition->drawn = Rect{0, 0, 3, 5};
  return frame;
}

Frame repeating_deferred() {
  Scene scene{.size = kSmallCell, .materials = scenes::layers().materials, .shadow = Shadow::none};
  scene.objects = {{FlatMesh(kSmallCell).quad({0, 0, 9, 11}, 0.5, 1)},
                   {FlatMesh(kSmallCell).quad({4, 2, 9, 6}, 0.3, 2)}};
  return lower(
      {.layout = &builtin_layout("compact"),
       .scene = scene,
       .decals = scenes::stacked_decals(kSmallCell, {DecalMethod::write_mask, DecalMethod::fetch}),
       .repetition = Repetition{.over = kScreen, .patches = {3, 2}}});
}

IdealDevice::Fault spoiling(int plane, const std::vector<std::array<int, 2>>& pixels,
                            int sample = 0) {
  return [=](const Plan&, Capture& capture) {
    Image& image = capture.planes[plane];
    for (const auto [x, y] : pixels) {
      Codes codes = image.codes(image.index(x, y, sample));
      codes[0] ^= 1U << (info(image.format).channels[0].bits - 1);
      image.set_codes(image.index(x, y, sample), codes);
    }
  };
}

TEST(LargeFrame, every_cell_of_the_large_plan_has_the_answer_of_the_one) {
  for (const Frame& frame :
       {repeating_probe(), probe_with_zones(), probe_with_zones(4), repeating_deferred()}) {
    const Finding finding = judged_with(frame);
    EXPECT_EQ(finding.status, Status::pass) << sentence(finding);
  }
}

TEST(LargeFrame, one_wrong_sample_anywhere_is_found_and_named) {
  Random random(1);
  for (int round = 0; round < 120; ++round) {
    const int samples = round % 4 == 0 ? 4 : 1;
    // The last column and row come up often, since their cells are cut short.
    const int x = round % 5 == 0 ? kScreen.width - 1 : random.below(kScreen.width);
    const int y = round % 7 == 0 ? kScreen.height - 1 : random.below(kScreen.height);
    const Finding finding = judged_with(probe_with_zones(samples),
                                        spoiling(random.below(3), {{x, y}}, random.below(samples)));
    ASSERT_TRUE(finding.failed()) << x << ", " << y;
    EXPECT_EQ(finding.cause.blame, Blame::driver);
    EXPECT_EQ(finding.bad_pixels, 1U);
    const std::string words = text("in a 71x49 frame with 1 wrong pixel, such as ({}, {}),", x, y);
    EXPECT_TRUE(sentence(finding).starts_with(words)) << sentence(finding) << "\n" << words;
  }
}

TEST(LargeFrame, a_seam_is_counted_over_the_whole_frame_and_drawn_on_a_map) {
  std::vector<std::array<int, 2>> seams;
  for (int y = 0; y < kScreen.height; ++y) seams.insert(seams.end(), {{31, y}, {63, y}});
  const Finding finding = judged_with(repeating_probe(), spoiling(0, seams));
  EXPECT_EQ(finding.bad_pixels, seams.size());
  EXPECT_EQ(finding.in_large_frame->cell, (Rect{26, 0, 13, 11}));
  EXPECT_EQ(finding.pictures.at("actual").width, kSmallCell.width);
  const Picture& map = finding.pictures.at("map");
  for (size_t block = 0; block < map.rgb.size() / 3; ++block) {
    const size_t column = block % map.width;
    EXPECT_EQ(map.rgb[3 * block] == 255, column == 31 / 4 || column == 63 / 4) << block;
  }
}

TEST(LargeFrame, a_tile_in_the_wrong_place_is_seen) {
  const auto moves_a_tile = [](const Plan&, Capture& capture) {
    Image& image = capture.planes[0];
    for (int i = 0; i < 16 * 16; ++i) {
      image.set_codes(image.index(32 + i % 16, 16 + i / 16),
                      image.codes(image.index(16 + i % 16, 16 + i / 16)));
    }
  };
  EXPECT_GT(judged_with(repeating_probe(), moves_a_tile).bad_pixels, 200U);
}

TEST(LargeFrame, noise_in_every_cell_is_counted_only_so_far) {
  Frame frame = repeating_probe();
  frame.plan.repetition->over = {130, 66};
  const auto noise = [](const Plan&, Capture& capture) {
    Random random(2);
    for (uint8_t& byte : capture.planes[0].bytes) byte = random.next();
  };
  EXPECT_NE(sentence(judged_with(frame, noise)).find("with at least "), std::string::npos);
}

TEST(LargeFrame, the_earliest_stage_that_is_wrong_in_any_cell_is_named) {
  const size_t far = Image(Format::R8_UNORM, kScreen).index(57, 37);
  const auto fault = [=](const Plan& plan, Capture& capture) {
    after("main light", 0, 0, 0, 500)(plan, capture);
    after("decal", 1, far, 3, 32)(plan, capture);
  };
  const Finding finding = judged_with(repeating_deferred(), fault);
  EXPECT_EQ(finding.cause.step, "decal");
  EXPECT_EQ(finding.bad_pixels, 1U);
}

// A first step writes values between two codes, and a second shows what it reads of them.
Frame written_and_shown() {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM, Format::R8G8B8A8_UNORM}, .size = kSmallCell});
  probe.add_step({probe.noise(probe.everywhere())});
  probe.add_checkpoint();
  probe.add_reading_step();
  Frame frame = probe.frame();
  frame.plan.repetition = {.over = kScreen};
  return frame;
}

// It rounds up or down by the pixel's place on the screen, and reads what it stored if `reads_own`.
IdealDevice::Fault rounding_by_position(bool reads_own) {
  return [=](const Plan& plan, Capture& capture) {
    const Expected first = reference::render({.plan = plan, .end_step = 1});
    Image& stored = capture.planes[1];
    for (size_t texel = 0; texel < stored.texel_count(); ++texel) {
      if (scramble(texel) % 64 > 1) continue;
      stored.set_codes(texel,
                       (texel % 2 ? first.images[1].low : first.images[1].high).codes(texel));
    }
    if (!reads_own || plan.steps()[1]->commands.empty()) return;
    const reference::Request second{plan, 1, 2, {{first.images[0].ideal}, {stored}}};
    capture.planes[0] = reference::render(second).images[0].ideal;
  };
}

TEST(LargeFrame, each_pixel_is_judged_from_its_own_codes_of_the_stage_before) {
  const Finding finding = judged_with(written_and_shown(), rounding_by_position(true));
  EXPECT_EQ(finding.status, Status::pass) << sentence(finding);
  EXPECT_EQ(judged_with(written_and_shown(), rounding_by_position(false)).cause.step, "read");
}

TEST(LargeFrame, the_digest_sees_a_legal_change_far_from_the_first_cell) {
  const auto digest_with = [](int change) {
    IdealDevice device(after("main light", 0, kScreen.pixels() - 40, 0, change));
    const auto make_trial = [] {
      Trial trial({Path::sampled}, builtin_layout("compact"), Format::D24_UNORM_S8_UINT);
      trial.verify(repeating_deferred());
      return trial;
    };
    const CaseResult result = attempt(make_trial, device);
    EXPECT_EQ(result.status, Status::pass) << result.message;
    return result.metrics.at("digest");
  };
  EXPECT_EQ(digest_with(0), digest_with(0));
  EXPECT_NE(digest_with(0), digest_with(1));
}

TEST(LargeFrame, a_cell_that_starts_a_little_otherwise_gets_what_a_fresh_reference_gives) {
  Frame frame = repeating_deferred();
  const Capture before = ideal_capture(frame.plan);
  reference::Request request{.plan = frame.plan, .first_step = 3};
  for (const Image& plane : before.planes) request.start.push_back({plane});
  Random random(3);
  for (int round = 0; round < 20; ++round) {
    add(request.start[1 + round % 2].codes, random.below(kSmallCell.pixels()), round % 3,
        round % 2 ? 1 : -1);
    const Expected fresh = reference::render(request);
    const auto remembered = reference::render_cached(request);
    for (size_t i = 0; i < fresh.images.size(); ++i) {
      ASSERT_EQ(remembered->images[i].low, fresh.images[i].low);
      ASSERT_EQ(remembered->images[i].high, fresh.images[i].high);
    }
    ASSERT_EQ(remembered->alternatives, fresh.alternatives);
    ASSERT_EQ(remembered->unchecked, fresh.unchecked);
  }
}

TEST(Mosaic, gives_back_every_pixel_however_the_cells_differ) {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    Image large(seed % 2 ? Format::R8_UNORM : Format::R16G16B16A16_SFLOAT, kScreen, 1 << seed % 3);
    for (uint8_t& byte : large.bytes)
      byte = random.below(1 + 4 * seed * seed) == 0 ? random.next() : 7;
    Mosaic mosaic(large.format, large.size, large.samples, kSmallCell);
    const size_t strip = large.bytes.size() / kScreen.height * 2 * kSmallCell.height;
    for (size_t at = 0; at < large.bytes.size(); at += strip)
      mosaic.add_rows(std::span(large.bytes).subspan(at, std::min(strip, large.bytes.size() - at)));
    Image copied(large.format, kSmallCell, large.samples);
    for (int i = 0; i < 400; ++i) {
      const int x = random.below(kScreen.width);
      const int y = random.below(kScreen.height);
      const size_t cell = y / 11 * 6 + x / 13;
      const size_t texel = copied.index(x % 13, y % 11, large.samples - 1);
      mosaic.copy_pixel(cell, texel / large.samples, copied);
      const Codes wanted = large.codes(large.index(x, y, large.samples - 1));
      ASSERT_EQ(copied.codes(texel), wanted);
      ASSERT_EQ(mosaic.image_of(cell).codes(texel), wanted);
    }
  }
}

TEST(LargeFrame, draws_change_state_at_each_step_and_depth_turns_only_where_the_cells_does) {
  Probe probe({.depth = Format::D16_UNORM, .size = kSmallCell});
  const auto draw = [&](Compare test) {
    return probe.paint(probe.quad({1, 1, 5, 5}), {test, true});
  };
  probe.add_step({draw(Compare::less), draw(Compare::less_or_equal), draw(Compare::greater)});
  Plan plan = probe.plan();
  plan.repetition = {.over = kScreen, .patches = {2, 1}};
  const Plan large = repeated(plan);
  std::vector<Compare> tests;
  for (const Draw* each : large.steps()[0]->draws()) tests.push_back(*each->depth.test);
  using enum Compare;
  EXPECT_EQ(tests, (std::vector{less, less_or_equal, less, less_or_equal, greater, greater}));
}

TEST(LargeFrame, each_case_gives_a_device_a_valid_plan_of_a_phones_size_and_200_draws) {
  const Suite suite;
  int frames = 0;
  for (size_t index = 0; index < suite.cases().size(); ++index) {
    const CaseInfo& info = suite.cases()[index];
    if (info.name.find("phone_sized") == std::string::npos || info.options.at("path") != "subpass")
      continue;
    const Trial trial = suite.trial(index, {});
    for (const Trial::Entry& entry : trial.entries()) {
      EXPECT_NO_THROW(validate(repeated(entry.frame.plan))) << info.name;
      EXPECT_NO_THROW(require_within_budget(entry.frame)) << info.name;
      ++frames;
    }
    EXPECT_TRUE(trial.traits().contains("large_target") && trial.traits().contains("many_draws"))
        << info.name;
  }
  EXPECT_GT(frames, 12);
}

TEST(Repetition, is_refused_where_cells_would_have_different_answers) {
  const auto refusal = [](Frame frame, const std::function<void(Plan&)>& change) -> std::string {
    change(frame.plan);
    try {
      validate(frame);
    } catch (const InvalidPlan& error) {
      return error.what();
    }
    return "it was accepted";
  };
  const auto second = [](Plan& plan) -> Draw& { return *plan.passes()[0]->steps[0].draws()[1]; };
  const auto with_quad = [&](Rect area) {
    return [=](Plan& plan) { second(plan).mesh = FlatMesh(kSmallCell).quad(area, 0.5); };
  };
  const auto with_constant = [](size_t step, const char* name, const std::vector<double>& value) {
    return [=](Plan& plan) { plan.passes()[0]->steps[step].draws()[0]->constants[name] = value; };
  };
  const Frame probe = repeating_probe();
  const std::pair<std::string, const char*> refusals[]{
      {refusal(probe, with_quad({8, 0, 6, 4})), "must lie within the cell"},
      {refusal(repeating_probe(4), with_quad({0, 1, 6, 4})), "by 1/8 pixel"},
      {refusal(probe, [](Plan& p) { p.passes()[0]->area = Rect{0, 0, 12, 11}; }), "no pass may"},
      {refusal(probe, [](Plan& p) { p.repetition->area = Rect{1, 1, 20, 20}; }), "a whole cell"},
      {refusal(probe, [](Plan& p) { p.repetition->area = Rect{1, 1, 71, 20}; }),
       "within the frame"},
      {refusal(probe, [](Plan& p) { p.repetition->drawn = Rect{0, 0, 5, 4}; }),
       "a whole one of any"},
      {refusal(probe, [](Plan& p) { p.repetition->over = {16384, 16384}; }), "16,384 cells"},
      {refusal(probe, [](Plan& p) { p.repetition = {{1650, 1400}, {}, {}, {90, 90}}; }),
       "commands"},
      {refusal(probe, [](Plan& p) { p.repetition->patches = {0, 1}; }), "a patch"},
      {refusal(probe, [](Plan& p) { p.add_image({.name = "other", .size = {9, 9}}); }), "one size"},
      {refusal(probe, [](Plan& p) { p.operations.emplace_back(Blit{{"blit", 0, 1}}); }), "no blit"},
      {refusal(probe,
               [&](Plan& p) {
                 Mesh mesh = *second(p).mesh;
                 mesh.transform[2] = 0.01F;
                 second(p).mesh = mesh;
               }),
       "from z alone"},
      {refusal(probe_with_zones(),
               [](Plan& p) { p.operations.emplace_back(Copy{{"copy", 0, 1}}); }),
       "only passes"},
      {refusal(probe,
               [](Plan& p) {
                 for (ImageSpec& image : p.images) image.size = {513, 11};
               }),
       "from 8 to 512"},
      {refusal(repeating_probe(8),
               [](Plan& p) {
                 for (ImageSpec& image : p.images) image.size = {512, 512};
                 p.repetition->over = {4096, 512};
               }),
       "a row of cells"},
      {refusal(probe, with_constant(0, "period", {5, 5})), "depends on where a pixel is"},
      {refusal(repeating_deferred(), with_constant(2, "shadow", {1})), "depends on where"},
      {refusal(repeating_deferred(), with_constant(3, "spread", {0.01})), "depends on where"}};
  for (const auto& [said, wanted] : refusals)
    EXPECT_NE(said.find(wanted), std::string::npos) << said << "\nshould say: " << wanted;
}

// It lists what it is asked to render.
class ListingDevice : public IdealDevice {
 public:
  Capture render(const Plan& plan, Path path, const Recording& recording) override {
    asked.emplace_back(plan, path, recording);
    return IdealDevice::render(plan, path, recording);
  }

  std::vector<std::tuple<Plan, Path, Recording>> asked;
};

TEST(Rehearsal, renders_what_a_passing_run_does_for_each_kind_of_claim) {
  const Suite suite;
  std::set<size_t> kinds;
  for (size_t index = 0; index < suite.cases().size(); ++index) {
    if (suite.cases()[index].options.at("path") != "subpass") continue;
    const Trial trial = suite.trial(index, {});
    const Frame frame = on_a_few_cells(trial.entries().back().frame);
    bool is_new = suite.cases()[index].name.starts_with("Decal.phone_sized");
    for (const Check& check : frame.checks.claims)
      is_new |= kinds.insert(check.claim.index()).second;
    const auto is_wrong_on_purpose = [](const Check& check) {
      return check.control && other_plan_of(check.claim);
    };
    if (!is_new || std::ranges::any_of(frame.checks.claims, is_wrong_on_purpose)) continue;
    ListingDevice judged;
    ListingDevice rehearsed;
    judge(frame, judged);
    rehearse(frame, rehearsed);
    EXPECT_TRUE(judged.asked == rehearsed.asked) << suite.cases()[index].name;
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<Claim>);
}

}  // namespace
}  // namespace tileproof
