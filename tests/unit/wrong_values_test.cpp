// What a failure records of its red pixels, read back as the schema describes it.
#include "judge/wrong_values.h"

#include <gtest/gtest.h>

#include <set>

#include "base/bytes.h"
#include "base/random.h"
#include "judge/compare.h"
#include "judge/pictures.h"
#include "judge/similarity.h"

namespace tileproof {
namespace {

// Pixel, values at that pixel, sample, lane, flags, low, high and actual.
using Record = std::array<int64_t, 8>;
using Records = std::set<Record>;

std::vector<int64_t> numbers_in(const WrongValues::Block& block) {
  const std::vector<uint8_t> bytes = inflated(from_base64(block.data).value(), block.size).value();
  std::vector<int64_t> numbers;
  int64_t bits = 0;
  int shift = 0;
  for (const uint8_t byte : bytes) {
    bits |= int64_t{byte & 127} << shift;
    shift += 7;
    if (byte > 127) continue;
    numbers.push_back(bits % 2 ? -(bits + 1) / 2 : bits / 2);
    bits = shift = 0;
  }
  return numbers;
}

Records records_in(const WrongValues& wrong) {
  Records records;
  for (const WrongValues::Block& block : wrong.blocks) {
    const std::vector<int64_t> numbers = numbers_in(block);
    const size_t count = numbers.size() / Record().size();
    auto pixel = static_cast<int64_t>(block.first_pixel);
    std::map<int64_t, int64_t> lows;
    for (size_t row = 0; row < count; ++row) {
      const auto at = [&](size_t column) { return numbers[column * count + row]; };
      pixel += at(0);
      const int64_t low = lows[at(3)] += at(5);
      records.insert({pixel, at(1), at(2), at(3), at(4), low, low + at(6), low + at(7)});
    }
    EXPECT_EQ(pixel, static_cast<int64_t>(block.last_pixel));
  }
  return records;
}

std::set<int64_t> pixels_in(const Records& records) {
  std::set<int64_t> pixels;
  for (const Record& record : records) pixels.insert(record[0]);
  return pixels;
}

// They must be of the red pixels, and of no others.
Records records_of(const Finding& finding) {
  const std::vector<uint8_t>& rgb = finding.pictures.at("difference").rgb;
  std::set<int64_t> red;
  for (int64_t pixel = 0; 3 * pixel < std::ssize(rgb); ++pixel) {
    if (rgb[3 * pixel] == 255) red.insert(pixel);
  }
  Records records = records_in(finding.values.value().wrong);
  EXPECT_EQ(pixels_in(records), red);
  return records;
}

Image filled(Format format, const Codes& codes, int samples = 1) {
  Image image(format, {40, 30}, samples);
  image.fill(codes);
  return image;
}

ExpectedImage between(const Image& low, const Image& high) {
  ExpectedImage expected(low.format, low.size, low.samples);
  expected.ideal = expected.low = low;
  expected.high = high;
  return expected;
}

Finding compared(const Expected& expected, const Image& actual) {
  Comparison comparison;
  add_channels("view", actual.format, 0, comparison.lanes);
  return compare(comparison, expected, {&actual});
}

TEST(WrongValues, are_of_each_pixels_own_samples_and_lanes_anywhere_in_the_frame) {
  Image actual = filled(Format::R8G8B8A8_UNORM, {10, 20, 30, 40}, 4);
  const Expected expected{{between(actual, filled(actual.format, {12, 22, 32, 42}, 4))}};
  actual.set_codes(actual.index(1, 0, 3), {13, 21, 30, 40});
  actual.set_codes(actual.index(2, 0, 1), {12, 22, 32, 42});
  actual.set_codes(actual.index(39, 29, 0), {11, 20, 30, 0});
  actual.set_codes(actual.index(39, 29, 2), {10, 255, 29, 40});
  const Finding finding = compared(expected, actual);
  EXPECT_EQ(records_of(finding), (Records{{1, 1, 3, 0, 0, 10, 12, 13},
                                          {1199, 3, 0, 3, 0, 40, 42, 0},
                                          {1199, 3, 2, 1, 0, 20, 22, 255},
                                          {1199, 3, 2, 2, 0, 30, 32, 29}}));
  EXPECT_EQ(finding.values->sample, 3);
  EXPECT_EQ(finding.values->wrong.samples, 4);
  EXPECT_EQ(finding.values->wrong.lanes[3].name, "view alpha");
}

TEST(WrongValues, have_the_range_of_the_nearest_legal_outcome) {
  Image actual = filled(Format::R8G8B8A8_UNORM, {10, 10, 10, 10});
  Expected expected{{between(actual, actual)}};
  const TexelRange other{{}, {90, 90, 90, 90}, {95, 95, 95, 95}};
  expected.alternatives = {{5, {{other}}}, {6, {{other}}}, {7, {}}};
  actual.set_codes(5, {92, 92, 92, 92});
  actual.set_codes(6, {10, 10, 11, 10});
  actual.set_codes(7, {50, 50, 50, 50});
  EXPECT_EQ(records_of(compared(expected, actual)), (Records{{6, 1, 0, 2, 2, 10, 10, 11}}));
}

TEST(WrongValues, mark_a_packed_field_that_legal_rounding_moved) {
  Image actual = filled(Format::R8_UNORM, {64});
  Expected expected{{between(actual, actual)}};
  std::ranges::fill(expected.images[0].states, TexelState{.written = 1, .writes = 1});
  actual.set_codes(0, {65});
  actual.set_codes(1, {70});
  const Lane mask{"mask", LaneKind::packed, {{0, 0, 0, 5}}, {Numeric::uint, 0, 5}};
  EXPECT_EQ(records_of(compare({{mask}}, expected, {&actual})),
            (Records{{0, 1, 0, 0, 1, 0, 0, 1}, {1, 1, 0, 0, 0, 0, 0, 6}}));
}

TEST(WrongValues, of_images_that_must_be_identical_tell_every_code_apart) {
  const Image half = filled(Format::R16G16B16A16_SFLOAT, {}, 2);
  Image signed_zero = half;
  signed_zero.set_codes(half.index(20, 1, 1), {0, 0, 0, 0x8000});
  const Finding finding = identical(half, signed_zero, "differs");
  EXPECT_EQ(records_of(finding), (Records{{60, 1, 1, 3, 0, 0, 0, 0x8000}}));
  EXPECT_EQ(finding.values->wrong.lanes[3], (WrongValues::Lane{"stored alpha", {}, 5, 10}));

  Image dithered = filled(Format::R8G8B8A8_SNORM, {0x81, 0, 0, 0});
  dithered.set_codes(9, {0x80, 0, 0, 0});
  EXPECT_EQ(records_of(is_one_colour(dithered, "dithered")),
            (Records{{9, 1, 0, 0, 0, -127, -127, -128}}));
}

TEST(WrongValues, of_whole_pictures_are_display_levels) {
  Image grey(Format::R16G16B16A16_SFLOAT, {4, 2});
  for (size_t i = 0; i < grey.texel_count(); ++i) grey.set_values(i, {0, 0.5, 0.5, 1});
  Image other = grey;
  other.set_values(2, {0, 0.505, 0.5, 1});
  other.set_values(7, {1, 0.5, 1, 1});
  const int64_t was = display_level(0.5);
  const int64_t now = display_level(1);
  const Records wanted{{7, 2, 0, 0, 0, 0, 1, now}, {7, 2, 0, 2, 0, was - 1, was + 1, now}};
  const ExpectedImage allowed = between(grey, grey);
  EXPECT_EQ(records_of(matches_golden({other, allowed}, display(grey), grey)), wanted);
  EXPECT_EQ(records_of(same_picture({grey, allowed}, {other, allowed}, "differs")), wanted);
}

// Four lanes are wrong at every pixel, and the finding names the last pixel.
template <class ActualOf>
WrongValues logged_for(size_t pixels, ActualOf actual_of) {
  WrongValueLog log;
  std::array<WrongValue, 4> values;
  for (size_t pixel = 0; pixel < pixels; ++pixel) {
    for (int lane = 0; lane < 4; ++lane) {
      values[lane] = {pixel, 0, lane, 1, 2, actual_of(4 * pixel + lane), lane == 0};
    }
    log.add(values);
  }
  return log.finish({}, 1, values);
}

size_t bytes_in(const WrongValues& wrong) {
  size_t bytes = 0;
  for (const WrongValues::Block& block : wrong.blocks) bytes += block.data.size();
  return bytes;
}

TEST(WrongValues, of_a_phones_frame_that_is_evenly_wrong_reach_its_last_pixel) {
  constexpr size_t kPixels = size_t{2400} * 1080;
  const WrongValues wrong = logged_for(kPixels, [](size_t) { return 7; });
  EXPECT_LT(bytes_in(wrong), kPixels / 8 + WrongValueLog::kOtherBytes);
  size_t next = 0;
  for (const WrongValues::Block& block : wrong.blocks) {
    if (block.first_pixel == next) next = block.last_pixel + 1;
  }
  EXPECT_EQ(next, kPixels);
}

TEST(WrongValues, of_noise_lose_detail_first_and_never_the_named_pixel) {
  const auto noise = [](size_t n) { return scramble(static_cast<uint32_t>(n)); };
  const Records records = records_in(logged_for(50'000, noise));
  EXPECT_EQ(pixels_in(records).size(), 50'000U);
  EXPECT_LT(records.size(), 4 * 50'000U);
  EXPECT_TRUE(records.contains({40'000, 4, 0, 1, 0, 1, 2, noise(160'001)})) << "no mere rounding";

  WrongValues cut = logged_for(400'000, noise);
  EXPECT_LT(bytes_in(cut), WrongValueLog::kLeadingBytes + WrongValueLog::kOtherBytes + 100);
  cut.blocks.resize(1);
  EXPECT_EQ(records_in(cut).size(), 4U);
  EXPECT_EQ(pixels_in(records_in(cut)), std::set<int64_t>{399'999});
}

}  // namespace
}  // namespace tileproof
