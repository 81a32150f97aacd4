// The judge of occlusion queries.

#include <gtest/gtest.h>

#include "ideal_device.h"
#include "plan/multiview.h"
#include "plan/probe.h"

namespace tileproof {
namespace {

// A wall hides the columns left of 8. The query counts a quad of 6 by 4 pixels, once in each step.
Frame counting_frame(bool is_precise, int left, int samples = 1, int steps = 1) {
  Probe probe({.depth = Format::D16_UNORM, .samples = samples, .size = {32, 8}});
  // One triangle and a scissor leave no sample on an edge.
  Draw counted = probe.paint(FlatMesh(probe.size()).triangle({-40, -8}, {120, -8}, {-40, 40}, 0.5),
                             kDepthTestOnly);
  counted.scissor = Rect{left, 2, 6, 4};
  Draw wall = counted;
  wall.mesh = FlatMesh(probe.size()).triangle({-40, -8}, {120, -8}, {-40, 40}, 0.25);
  wall.depth = kOpaque;
  wall.scissor = Rect{0, 0, 8, 8};
  counted.query = probe.add_query({"lamp", is_precise});
  probe.add_step({wall, counted});
  for (int step = 1; step < steps; ++step) {
    probe.add_checkpoint();
    probe.add_step({counted});
  }
  if (samples > 1) probe.resolve(0, ResolveBy::in_pass);
  return probe.frame();
}

Finding judged_with_counts(const Frame& frame, QueryCounts counts) {
  return judged_with(frame, [=](const Plan&, Capture& capture) { capture.queries = {counts}; });
}

bool passes_with_count(const Frame& frame, uint64_t count) {
  return judged_with_counts(frame, {count, count, count}).status == Status::pass;
}

void expect_only_count(const Frame& frame, uint64_t count) {
  EXPECT_TRUE(passes_with_count(frame, count)) << count;
  EXPECT_FALSE(passes_with_count(frame, count - 1)) << count;
  EXPECT_FALSE(passes_with_count(frame, count + 1)) << count;
}

TEST(Queries, a_precise_one_counts_the_samples_that_pass_in_all_steps_and_views) {
  expect_only_count(counting_frame(true, 12), 24);
  expect_only_count(counting_frame(true, 4), 8);
  expect_only_count(counting_frame(true, 12, 4), 4 * 24);
  expect_only_count(counting_frame(true, 12, 1, 3), 3 * 24);
  expect_only_count(with_multiview(counting_frame(true, 12), 0b101), 2 * 24);
}

TEST(Queries, masked_samples_do_not_count_and_masked_colour_does) {
  Frame frame = counting_frame(true, 12, 4);
  Draw& counted = *frame.plan.passes()[0]->steps[0].draws()[1];
  counted.sample_mask = 0b1011;
  counted.targets = {{.mask = 0}, {.mask = 0}};
  expect_only_count(frame, 3 * 24);
}

TEST(Queries, a_sample_on_an_edge_may_count_or_not) {
  Frame frame = counting_frame(true, 12);
  // Its edge runs through the centres of the first of the six columns.
  frame.plan.passes()[0]->steps[0].draws()[1]->mesh =
      FlatMesh({32, 8}).triangle({12.5, 0}, {12.5, 80}, {90, 0}, 0.5);
  for (uint64_t count = 19; count <= 25; ++count)
    EXPECT_EQ(passes_with_count(frame, count), count >= 20 && count <= 24) << count;
  EXPECT_EQ(sentence(judged_with_counts(frame, {22, 22, 23})),
            "the occlusion query lamp, copied in 32 bits, is 23, and read by the host, it is 22");
}

TEST(Queries, an_imprecise_one_only_tells_none_from_some) {
  const Frame visible = counting_frame(false, 12);
  const Frame hidden = counting_frame(false, 1);
  for (const uint64_t count : {0, 1, 24, 1'000'000}) {
    EXPECT_EQ(passes_with_count(visible, count), count > 0) << count;
    EXPECT_EQ(passes_with_count(hidden, count), count == 0) << count;
  }
}

TEST(Queries, a_finding_names_the_query_and_how_its_result_was_fetched) {
  const Finding finding = judged_with_counts(counting_frame(true, 12), {24, 24, 0});
  EXPECT_EQ(finding.cause.blame, Blame::driver);
  EXPECT_EQ(finding.cause.rule_id, id_of(Rule::query));
  EXPECT_EQ(finding.cause.field, "lamp");
  EXPECT_EQ(sentence(finding),
            "the occlusion query lamp, copied in 32 bits, is 0, and 24 samples passed");
  EXPECT_EQ(sentence(judged_with_counts(counting_frame(false, 12), {kNoCount, 1, 1})),
            "the occlusion query lamp, read by the host, is not available, and at least 1 samples "
            "passed");
}

}  // namespace
}  // namespace tileproof
