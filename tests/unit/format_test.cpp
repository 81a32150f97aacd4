#include "plan/format.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <map>

#include "base/random.h"
#include "plan/image.h"

namespace tileproof {
namespace {

constexpr Channel kFloat16{Numeric::sfloat, 0, 16};
constexpr Channel kSingle{Numeric::sfloat, 0, 32};

template <class Visit>
void each_channel(Visit visit) {
  for (const Format known : known_formats()) {
    const FormatInfo& format = info(known);
    SCOPED_TRACE(format.name);
    for (int c = 0; c < format.channel_count; ++c) visit(format.channels[c]);
  }
}

TEST(Format, every_code_survives_decoding_and_encoding) {
  Random random(1);
  each_channel([&](const Channel& channel) {
    for (int i = 0; i < 300; ++i) {
      const uint32_t code = random.next() & all_ones(channel.bits);
      const double value = channel.decode(code);
      if (std::isnan(value)) continue;
      ASSERT_EQ(channel.rank(channel.encode(value)), channel.rank(code));
    }
  });
}

TEST(Format, rounding_down_and_up_gives_the_two_codes_around_a_value) {
  Random random(2);
  each_channel([&](const Channel& channel) {
    const bool is_signed = channel.numeric == Numeric::snorm || channel.numeric == Numeric::sfloat;
    for (int i = 0; i < 300; ++i) {
      const double value = std::pow(random.between(is_signed ? -1 : 0, 1), 7);
      const uint32_t down = channel.encode(value, Rounding::down);
      const uint32_t up = channel.encode(value, Rounding::up);
      ASSERT_LE(channel.decode(down), value);
      ASSERT_GE(channel.decode(up), value);
      ASSERT_LE(channel.rank(up) - channel.rank(down), 1);
      ASSERT_LE(channel.decode(up) - channel.decode(down), channel.step(value) * (1 + 1e-9));
    }
  });
}

TEST(Format, single_precision_agrees_with_the_compiler) {
  Random random(3);
  for (int i = 0; i < 1000; ++i) {
    const double value = std::pow(random.between(-3, 3), 41);
    ASSERT_EQ(kSingle.encode(value), std::bit_cast<uint32_t>(static_cast<float>(value)));
  }
}

TEST(Format, knows_the_landmarks_of_half_precision) {
  EXPECT_EQ(kFloat16.encode(1), 0x3c00U);
  EXPECT_EQ(kFloat16.decode(0x7bff), 65504);
  EXPECT_EQ(kFloat16.decode(1), 0x1p-24);
  EXPECT_EQ(kFloat16.encode(1e9, Rounding::down), 0x7bffU);
  EXPECT_EQ(kFloat16.encode(1e9, Rounding::up), 0x7c00U);
  EXPECT_GT(kFloat16.rank(kFloat16.encode(NAN)), kFloat16.rank(kFloat16.encode(INFINITY)));
}

TEST(Format, packs_channels_where_vulkan_puts_them) {
  Image image(Format::A2B10G10R10_UNORM_PACK32, {1, 1});
  image.set_codes(0, {1, 2, 3, 2});
  EXPECT_EQ(image.bytes, (std::vector<uint8_t>{0x01, 0x08, 0x30, 0x80}));
  EXPECT_EQ(image.codes(0), (Codes{1, 2, 3, 2}));
}

// A name spells out a format's components, so it is a second witness to the registry's table.
TEST(Format, has_the_widths_and_the_order_of_its_name) {
  for (const Format known : known_formats()) {
    const FormatInfo& format = info(known);
    if (!is_color(known)) continue;
    std::map<int, std::string> by_offset;
    for (int c = 0; c < format.channel_count; ++c) {
      by_offset[format.channels[c].offset] = "RGBA"[c] + std::to_string(format.channels[c].bits);
    }
    std::string spelt;
    const bool is_packed = format.name.find("PACK") != std::string::npos;
    for (const auto& each : by_offset) spelt.insert(is_packed ? 0 : spelt.size(), each.second);
    EXPECT_EQ(spelt, format.name.substr(0, format.name.find('_')));
  }
  EXPECT_EQ(info(Format::D24_UNORM_S8_UINT).bytes, 4);
  EXPECT_TRUE(info(Format::R8G8B8_UNORM).name.empty());
}

TEST(Format, only_odd_widths_and_depth_may_be_held_more_precisely) {
  EXPECT_TRUE(info(Format::R16G16B16A16_SFLOAT).held_exactly);
  EXPECT_FALSE(info(Format::A2B10G10R10_UNORM_PACK32).held_exactly);
  EXPECT_FALSE(info(Format::D16_UNORM).held_exactly);
}

}  // namespace
}  // namespace tileproof
