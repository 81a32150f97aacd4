// A multiview pass is judged as one pass for each view index, each in its own layer.

#include "plan/multiview.h"

#include <gtest/gtest.h>

#include "gpu/spirv_edits.h"
#include "ideal_device.h"
#include "plan/probe.h"
#include "program/library.h"
#include "program/tree/builder.h"

namespace tileproof {
namespace {

// View indices 0 and 2. The first three planes are the layers of the first attachment.
Frame frame_of_two_views(int samples = 1) {
  Probe probe({.depth = Format::D24_UNORM_S8_UINT, .samples = samples, .size = {32, 8}});
  probe.add_step({probe.paint(probe.quad({4, 2, 8, 4}), kOpaque)});
  probe.add_checkpoint();
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 4, 32, 4});
  if (samples > 1) probe.resolve(0, ResolveBy::in_pass);
  return with_multiview(probe.frame(), 0b101);
}

TEST(Multiview, each_view_index_moves_the_mesh_by_a_sixteenth_of_the_width) {
  const Capture capture = ideal_capture(frame_of_two_views().plan);
  for (const int index : {0, 2}) {
    const Image& layer = capture.planes[index];
    for (int x = 0; x < 32; ++x) {
      EXPECT_EQ(layer.codes(layer.index(x, 3)) != layer.codes(0),
                x >= 4 + 2 * index && x < 12 + 2 * index)
          << index << " at " << x;
    }
  }
}

TEST(Multiview, a_wrong_value_shows_in_any_layer_in_the_mask_or_not) {
  for (const int samples : {1, 4}) {
    const Frame frame = frame_of_two_views(samples);
    ASSERT_EQ(judged_with(frame).status, Status::pass);
    for (size_t plane = 0; plane < frame.plan.planes().size(); ++plane) {
      const Finding finding = judged_with(frame, [&](const Plan&, Capture& capture) {
        capture.planes[plane].bytes[0] ^= 0x40;
        if (is_depth(capture.planes[plane].format)) capture.planes[plane].bytes[2] ^= 0x40;
      });
      EXPECT_EQ(finding.cause.blame, Blame::driver) << frame.plan.name_of_plane(plane);
    }
  }
}

TEST(Multiview, a_driver_may_not_mistake_the_mask_or_ignore_the_view_index) {
  const Frame frame = frame_of_two_views();
  for (const uint8_t mask : {0b001, 0b011, 0b111}) {
    EXPECT_TRUE(
        judged_with(frame, mistaking_passes([=](Pass& pass) { pass.view_mask = mask; })).failed())
        << int{mask};
  }
  EXPECT_TRUE(
      judged_with(frame, mistaking_draws([](Draw& draw) { draw.vertex_program = mesh_program(); }))
          .failed());
}

TEST(Multiview, a_program_that_reads_its_layer_has_the_version_for_that) {
  for (const auto& [own, raised] : {std::pair{0, 3U}, {5, 5U}}) {
    tree::Builder b({.inputs = {Scalar::real}, .outputs = {Scalar::real}}, {.version = own});
    b.output(0).set(b.read(b.attachment(0)));
    EXPECT_EQ(gpu::with_layer_of_view(b.finish().spirv(Read::texture))[1], 0x10000 | raised << 8);
  }
}

}  // namespace
}  // namespace tileproof
