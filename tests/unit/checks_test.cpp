// The checks that come after the staged comparison.
#include <gtest/gtest.h>

#include <cmath>

#include "judge/angles.h"
#include "judge/banding.h"
#include "judge/highlight.h"
#include "judge/merging.h"
#include "judge/pictures.h"
#include "judge/similarity.h"

namespace tileproof {
namespace {

// Even grey light, of which the first pixels are brighter.
Image light(double level, size_t bright_pixels = 0) {
  Image image(Format::R16G16B16A16_SFLOAT, {10, 10});
  for (size_t i = 0; i < image.texel_count(); ++i) {
    const double value = i < bright_pixels ? 2 * level : level;
    image.set_values(i, {value, value, value, 1});
  }
  return image;
}

ExpectedImage exactly(const Image& image) {
  ExpectedImage expected;
  expected.ideal = expected.low = expected.high = image;
  return expected;
}

TEST(Golden, allows_what_the_devices_own_codes_explain) {
  const Image device = light(0.5, 3);
  EXPECT_FALSE(matches_golden({device, exactly(device)}, display(light(0.5)), light(0.5)).failed());
}

TEST(Golden, fails_on_anything_else) {
  const Image ideal = light(0.5);
  EXPECT_EQ(matches_golden({light(0.5, 3), exactly(ideal)}, display(ideal), ideal).bad_pixels, 3U);
  EXPECT_TRUE(matches_golden({ideal, exactly(ideal)}, display(light(0.55)), ideal).failed());
  EXPECT_TRUE(matches_golden({ideal, exactly(ideal)}, Picture{}, ideal).failed());
}

TEST(SamePicture, warns_of_a_few_pixels_and_fails_on_a_visible_share) {
  const auto with = [](size_t pixels) {
    const Image first = light(0.5);
    const Image second = light(0.5, pixels);
    return same_picture({first, exactly(first)}, {second, exactly(second)}, "differs").status;
  };
  EXPECT_EQ(with(0), Status::pass);
  EXPECT_EQ(with(2), Status::warn);
  EXPECT_EQ(with(3), Status::fail);
}

TEST(Identical, sees_one_bit_of_alpha) {
  Image other = light(0.5);
  other.bytes.back() ^= 1;
  EXPECT_EQ(identical(light(0.5), other, "differs").bad_pixels, 1U);
  EXPECT_EQ(is_one_colour(other, "dithered").cause.basis, Basis::contract);
  EXPECT_FALSE(is_one_colour(light(0.5), "dithered").failed());
}

TEST(Banding, fails_only_beyond_the_legal_encoder) {
  EXPECT_FALSE(bands_within({0.1, 0.2}, {90, 26}, {140, 26}).failed());
  EXPECT_EQ(sentence(bands_within({0.1, 0.2}, {90, 60}, {140, 50})),
            "the highlight at roughness 0.20 bands by 60 levels; a legal encoder of this width "
            "bands by at most 50");
}

TEST(Angles, a_doubled_error_is_legal_and_more_is_not) {
  const OctahedralCodes nearest{2.0 / 255, 0.3};
  EXPECT_EQ(is_as_precise({0.31, 1.9}, nearest).status, Status::pass);
  EXPECT_EQ(is_as_precise({0.6, 1.9}, nearest).status, Status::warn);
  EXPECT_EQ(is_as_precise({0.3, 1.91}, nearest).status, Status::fail);
  const Vec3 up{0, 0, 1};
  EXPECT_EQ(angular_error({&up, 1}, light(NAN)).worst, 180);
}

TEST(Highlight, black_and_nan_are_reported) {
  EXPECT_EQ(shows_highlight(light(3), light(4)).status, Status::pass);
  EXPECT_NE(sentence(shows_highlight(light(0), light(4))).find("black"), std::string::npos);
  EXPECT_NE(sentence(shows_highlight(light(NAN), light(4))).find("NaN"), std::string::npos);
}

constexpr uint32_t kNoRoom = 9;

TEST(Merging, takes_any_first_status_and_any_first_index) {
  const Pass pass{.steps = {{"geometry"}, {"light"}}};
  EXPECT_FALSE(is_consistent({1, {{kMerged, 0}, {kMerged, 0}}}, pass, {}).failed());
  EXPECT_FALSE(is_consistent({1, {{13, 1}, {kMerged, 1}}}, pass, {}).failed());
  const MergeFeedback apart{2, {{kMerged, 0}, {kNoRoom, 1, "over 128 bits"}}};
  EXPECT_FALSE(is_consistent(apart, pass, {}).failed());
  EXPECT_EQ(sentence(all_merged(apart, pass)),
            "subpass 1 (light) did not merge: insufficient_storage: over 128 bits");
}

TEST(Merging, finds_each_contradiction) {
  const Pass pass{.steps = {{"geometry"}, {"light"}}};
  Recording recording;
  const MergeFeedback merged{1, {{kMerged, 0}, {kMerged, 0}}};
  const MergeFeedback wrong[]{{2, {{kMerged, 0}, {kMerged, 1}}},
                              {1, {{kMerged, 0}, {kNoRoom, 0}}},
                              {2, merged.subpasses},
                              {kMergeNotWritten, merged.subpasses},
                              {2, {{kMerged, 0}, {kMergeDisallowed, 1}}},
                              {2, {{kMerged, 0}, {kSingleSubpass, 1}}},
                              {2, {{kMerged, 0}, {99, 1}}},
                              {2, {{kMerged, 0}, {kMergeNotWritten, 1}}},
                              {1, {{kMerged, 0}, {kMerged, 0, "", false}}}};
  for (const MergeFeedback& feedback : wrong) {
    EXPECT_TRUE(is_consistent(feedback, pass, recording).failed()) << &feedback - wrong;
  }
  recording.unmerged_steps = {"light"};
  EXPECT_TRUE(is_consistent(merged, pass, recording).failed());
  recording.disallow_merging = true;
  EXPECT_TRUE(is_consistent({2, {{kMerged, 0}, {kMergeDisallowed, 1}}}, pass, recording).failed());
  EXPECT_FALSE(
      is_consistent({2, {{kMergeDisallowed, 0}, {kMergeDisallowed, 1}}}, pass, recording).failed());
}

}  // namespace
}  // namespace tileproof
