// Figures that were computed in double precision, apart from this project.
#include <gtest/gtest.h>

#include "base/random.h"
#include "cases/scenes.h"
#include "deferred/bundle.h"
#include "judge/angles.h"
#include "judge/pictures.h"
#include "reference/render.h"
#include "reference/transfers.h"
#include "shaders/deferred/normals.h"

namespace tileproof {
namespace {

using reference::Real;

constexpr Channel kByte{Numeric::unorm, 0, 8};
constexpr Channel kHalf{Numeric::sfloat, 0, 16};

Channel unorm(int bits) { return {Numeric::unorm, 0, bits}; }

Vec3 through(Encoding encoding, const Channel& channel, const Vec3& n) {
  reference::Choices choices;
  reference::Real4 parts = reference::encode_normal(encoding, {n[0], n[1], n[2]}, choices);
  for (Real& part : parts) part = channel.decode(channel.encode(part.value));
  const reference::Real3 back = reference::decode_normal(encoding, parts);
  return {back[0].value, back[1].value, back[2].value};
}

Codes stored_for(const Material& material) {
  const Plan plan = lower({&builtin_layout("compact"), scene_of_cells({material}, 1)}).plan;
  return reference::render({plan, 0, 1}).images[1].ideal.codes(0);
}

TEST(KnownValues, class_5_with_half_a_mask_is_byte_176) {
  EXPECT_EQ(stored_for({.class_id = 5, .normal = {0, 0, 1}, .occlusion = 0.5})[3], 176U);
}

TEST(KnownValues, the_mask_errs_by_at_most_one_62nd_and_the_class_not_at_all) {
  Random random(1);
  for (uint32_t i = 0; i < 200; ++i) {
    const double mask = random.between(-0.2, 1.2);
    const uint32_t byte =
        stored_for({.class_id = i % 8, .normal = {0, 0, 1}, .occlusion = mask})[3];
    ASSERT_EQ(byte / 32, i % 8);
    ASSERT_NEAR(byte % 32 / 31.0, std::clamp(mask, 0.0, 1.0), 1 / 62.0 + 1e-7);
  }
}

TEST(KnownValues, angular_errors_of_normal_encodings) {
  const struct {
    Encoding encoding;
    Channel channel;
    AngularError error;
  } rows[]{{Encoding::octahedral, unorm(8), {0.3355, 0.949}},
           {Encoding::octahedral, unorm(10), {0.0836, 0.237}},
           {Encoding::octahedral, unorm(12), {0.0209, 0.059}},
           {Encoding::octahedral, unorm(16), {0.0013, 0.0037}},
           {Encoding::octahedral, kHalf, {0.0295, 0.118}},
           {Encoding::normal_xy, unorm(8), {0.4675, 5.87}}};
  constexpr size_t kCount = 200'000;
  for (const auto& [encoding, channel, known] : rows) {
    const size_t used = encoding == Encoding::normal_xy ? kCount / 2 : kCount;
    AngularError error;
    for (size_t i = 0; i < used; ++i) {
      const Vec3 n = even_direction(i, kCount);
      const double degrees = degrees_between(n, through(encoding, channel, n));
      error = {error.mean + degrees / used, std::max(error.worst, degrees)};
    }
    // The table is of 4 million directions, whose worst is a little worse.
    EXPECT_NEAR(error.mean, known.mean, 0.01 * known.mean);
    EXPECT_NEAR(error.worst, 0.98 * known.worst, 0.03 * known.worst);
  }
}

// GGX with a peak of 4, in a close-up around one normal.
double worst_banding(double roughness, int bits) {
  const Vec3 centre = normalized({0.3, 0.2, 0.93});
  const double alpha = roughness * roughness;
  const auto level = [&](const Vec3& n) {
    const double cosine = n[0] * centre[0] + n[1] * centre[1] + n[2] * centre[2];
    const double light =
        4 * std::pow(alpha * alpha / (cosine * cosine * (alpha * alpha - 1) + 1), 2);
    return 255 * std::pow(light / (1 + light), 1 / 2.2);
  };
  double worst = 0;
  for (int y = -64; y < 64; ++y) {
    for (int x = -64; x < 64; ++x) {
      const Vec3 n =
          normalized({centre[0] + x * alpha / 21, centre[1] + y * alpha / 21, centre[2]});
      worst = std::max(worst,
                       std::abs(level(n) - level(through(Encoding::octahedral, unorm(bits), n))));
    }
  }
  return worst;
}

TEST(KnownValues, banding_of_a_highlight) {
  const std::pair<double, Vec4> rows[]{{0.05, {142, 89, 25, 1.5}},
                                       {0.1, {92, 25, 6.1, 0.4}},
                                       {0.2, {26, 6.6, 1.7, 0.1}},
                                       {0.4, {7.6, 1.9, 0.5, 0.0}}};
  constexpr std::array kBits{8, 10, 12, 16};
  for (const auto& [roughness, known] : rows) {
    for (size_t i = 0; i < kBits.size(); ++i) {
      // The table's close-up is framed a little differently.
      EXPECT_NEAR(worst_banding(roughness, kBits[i]), known[i], 0.15 * known[i] + 0.05)
          << roughness << " at " << kBits[i] << " bits";
    }
  }
}

TEST(KnownValues, bytes_survive_half_precision_only_with_the_half_step) {
  int wrong_without = 0;
  for (uint32_t byte = 0; byte < 256; ++byte) {
    const double half = kHalf.decode(kHalf.encode(byte / 255.0));
    EXPECT_EQ(kByte.encode(half), byte);
    wrong_without += kByte.encode(half, Rounding::down) != byte;
  }
  EXPECT_EQ(wrong_without, 131);
}

TEST(KnownValues, an_srgb_decode_ruins_the_byte_in_colour_and_spares_alpha) {
  const auto& channels = info(Format::R8G8B8A8_SRGB).channels;
  int bytes = 0;
  int classes = 0;
  for (uint32_t byte = 0; byte < 256; ++byte) {
    const uint32_t bent = kByte.encode(channels[0].decode(byte));
    bytes += bent != byte;
    classes += bent / 32 != byte / 32;
    EXPECT_EQ(kByte.encode(channels[3].decode(byte)), byte);
  }
  EXPECT_EQ(bytes, 254);
  EXPECT_EQ(classes, 209);
}

TEST(KnownValues, averaging_classes_5_and_0_invents_1_3_and_4) {
  Image samples(Format::R8_UNORM, {3, 1}, 4);
  for (size_t i = 0; i < 12; ++i) samples.set_codes(i, {i % 4 <= i / 4 ? 176U : 16U});
  EXPECT_EQ(reference::resolve(samples, ResolveMode::average).ideal.bytes,
            (std::vector<uint8_t>{56, 96, 136}));
}

TEST(KnownValues, a_linear_filter_between_classes_5_and_0_invents_4_and_1) {
  Frame frame;
  frame.plan.add_image({"bytes", Format::R8_UNORM, {2, 1}});
  add_enlarging_pass(frame, 0, Filter::linear);
  Image source(Format::R8_UNORM, {2, 1});
  source.bytes = {176, 16};
  const Image filtered =
      reference::render({.plan = frame.plan, .start = {{source}}}).images[0].ideal;
  EXPECT_EQ(filtered.codes(1)[0], 136U);
  EXPECT_EQ(filtered.codes(2)[0], 56U);
}

TEST(KnownValues, the_six_classes_light_one_surface_in_six_visibly_different_ways) {
  std::vector<Material> materials;
  for (uint32_t i = 0; i < 6 * 32; ++i) {
    materials.push_back({.class_id = i / 32,
                         .normal = even_direction(i % 32, 64),
                         .metallic = 0.5,
                         .translucency = 0.5,
                         .anisotropy = 0.5});
  }
  Scene scene = scene_of_cells(materials, 32);
  scene.shadow = Shadow::none;
  const Picture picture =
      display(reference::render({lower({&builtin_layout("compact"), scene}).plan}).images[0].ideal);
  for (int a = 0; a < 6; ++a) {
    for (int b = 0; b < a; ++b) {
      int most = 0;
      for (int i = 0; i < 96; ++i) {
        most = std::max(most, std::abs(picture.rgb[96 * a + i] - picture.rgb[96 * b + i]));
      }
      EXPECT_GT(most, 20) << "classes " << a << " and " << b;
    }
  }
}

}  // namespace
}  // namespace tileproof
