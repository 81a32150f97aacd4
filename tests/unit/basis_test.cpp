// Whose rule a wrong value breaks: the specification's, or only a bound of ours.

#include <gtest/gtest.h>

#include "ideal_device.h"
#include "judge/twins.h"
#include "plan/probe.h"
#include "reference/contents.h"

namespace tileproof {
namespace {

using enum Format;

std::string verdict(const Frame& frame, IdealDevice::Fault fault) {
  const Finding finding = judged_with(frame, std::move(fault));
  if (finding.status == Status::pass) return "pass";
  const std::string kind = finding.cause.basis ? std::string(name_of(*finding.cause.basis))
                                               : std::string(name_of(finding.status));
  return kind + " " + finding.cause.rule_id;
}

Frame on_path(Path path, Frame frame) {
  frame.path = path;
  return frame;
}

Probe edges(Format format, int samples) {
  Probe probe({.formats = {format}, .samples = samples});
  probe.add_step({probe.paint(probe.triangle(0))});
  return probe;
}

Frame resolving(Format format, ResolveBy how, Path path = Path::subpass) {
  Probe probe = edges(format, 4);
  probe.resolve(0, how);
  return on_path(path, probe.frame());
}

using SampleCodes = std::array<uint32_t, 4>;

// Resolves the first plane into the second, channel by channel.
IdealDevice::Fault resolves_with(const std::function<uint32_t(SampleCodes)>& combine) {
  return [=](const Plan&, Capture& capture) {
    for (size_t pixel = 0; pixel < capture.planes[1].texel_count(); ++pixel) {
      Codes resolved{};
      for (int c = 0; c < 4; ++c) {
        SampleCodes samples{};
        for (int i = 0; i < 4; ++i) samples[i] = capture.planes[0].codes(4 * pixel + i)[c];
        resolved[c] = combine(samples);
      }
      capture.planes[1].set_codes(pixel, resolved);
    }
  };
}

uint32_t last_sample(SampleCodes codes) { return codes[3]; }
uint32_t mean(SampleCodes codes) { return (codes[0] + codes[1] + codes[2] + codes[3] + 2) / 4; }
uint32_t uneven_mean(SampleCodes codes) {
  return (3 * codes[0] + 2 * codes[1] + 2 * codes[2] + codes[3] + 4) / 8;
}
uint32_t half_of_least(SampleCodes codes) { return std::ranges::min(codes) / 2; }

TEST(Basis, an_integer_resolve_gives_sample_zero_wherever_that_was_asked_for) {
  const auto taking_last = [](ResolveBy how, Path path) {
    return verdict(resolving(R8G8B8A8_UINT, how, path), resolves_with(last_sample));
  };
  for (const Path path : {Path::dynamic, Path::local_read, Path::tile_image}) {
    EXPECT_EQ(verdict(resolving(R8G8B8A8_UINT, ResolveBy::in_pass, path), {}), "pass");
    EXPECT_EQ(taking_last(ResolveBy::in_pass, path), "spec resolve");
    EXPECT_EQ(taking_last(ResolveBy::command, path), "pass");
  }
  for (const Path path : {Path::sampled, Path::subpass, Path::raster_order})
    EXPECT_EQ(taking_last(ResolveBy::in_pass, path), "pass");
}

TEST(Basis, so_does_one_on_chip) {
  Probe probe = edges(R8G8B8A8_UINT, 1);
  probe.pass().on_chip_samples = 4;
  const Image samples = ideal_capture(with_samples_in_memory(probe.plan())).planes[1];
  const auto taking_last = [&](const Plan& plan, Capture& capture) {
    for (size_t i = 0; plan.passes()[0]->on_chip_samples && i < samples.size.pixels(); ++i)
      capture.planes[0].set_codes(i, samples.codes(4 * i + 3));
  };
  EXPECT_EQ(verdict(on_path(Path::dynamic, probe.frame()), taking_last), "spec resolve");
  EXPECT_EQ(verdict(on_path(Path::subpass, probe.frame()), taking_last), "pass");
}

TEST(Basis, only_a_render_pass_object_can_be_read_as_averaging_integers) {
  const auto averaging = [](ResolveBy how, Path path) {
    return verdict(resolving(R8G8B8A8_UINT, how, path), resolves_with(mean));
  };
  EXPECT_EQ(averaging(ResolveBy::in_pass, Path::subpass), "contract our_bound");
  EXPECT_EQ(averaging(ResolveBy::in_pass, Path::dynamic), "spec resolve");
  EXPECT_EQ(averaging(ResolveBy::command, Path::subpass), "spec resolve");
}

TEST(Basis, an_average_of_encoded_srgb_warns) {
  for (const ResolveBy how : {ResolveBy::in_pass, ResolveBy::command}) {
    const Frame frame = resolving(R8G8B8A8_SRGB, how);
    EXPECT_EQ(verdict(frame, {}), "pass");
    EXPECT_EQ(verdict(frame, resolves_with(mean)), "warn linear_average");
    EXPECT_EQ(verdict(frame, resolves_with(last_sample)), "contract average");
    EXPECT_EQ(verdict(frame, resolves_with(half_of_least)), "spec resolve");
  }
}

TEST(Basis, a_coarse_average_breaks_only_our_bound) {
  const Frame frame = resolving(R8G8B8A8_UNORM, ResolveBy::in_pass);
  EXPECT_EQ(verdict(frame, resolves_with(mean)), "pass");
  EXPECT_EQ(verdict(frame, resolves_with(uneven_mean)), "contract our_bound");
  EXPECT_EQ(verdict(frame, resolves_with(last_sample)), "spec resolve");
  EXPECT_EQ(verdict(frame, resolves_with(half_of_least)), "spec resolve");
  const Image poison = reference::with_codes({}, frame.plan, 1).codes;
  EXPECT_EQ(verdict(frame, [&](const Plan&, Capture& capture) { capture.planes[1] = poison; }),
            "spec resolve");
}

TEST(Basis, a_coarse_linear_filter_breaks_only_our_bound) {
  Frame linear = edges(R8G8B8A8_UNORM, 1).frame();
  Frame nearest = linear;
  add_enlarging_pass(linear, 0, Filter::linear);
  add_enlarging_pass(nearest, 0, Filter::nearest);
  const Image unfiltered = ideal_capture(nearest.plan).planes[1];
  const auto with_share_of_nearest = [&](double share) {
    return verdict(linear, [&](const Plan&, Capture& capture) {
      for (size_t texel = 0; texel < unfiltered.texel_count(); ++texel) {
        Vec4 value = capture.planes[1].values(texel);
        for (int c = 0; c < 4; ++c) value[c] += share * (unfiltered.values(texel)[c] - value[c]);
        capture.planes[1].set_values(texel, value);
      }
    });
  };
  EXPECT_EQ(with_share_of_nearest(0), "pass");
  EXPECT_EQ(with_share_of_nearest(0.6), "contract our_bound");
  EXPECT_EQ(with_share_of_nearest(1), "spec copy");
  EXPECT_EQ(with_share_of_nearest(2), "spec copy");
}

// A second pass loads what the first has left, and draws nowhere near the first texel.
Probe reloading(Format format) {
  Probe::Setup setup{{R8G8B8A8_UNORM}};
  if (is_depth(format)) setup.depth = format;
  if (is_color(format)) setup.formats.push_back(format);
  Probe probe(setup);
  probe.attachment(1).clear = {0.5, 0.5, 0.5, 1};
  probe.add_step({probe.paint(probe.quad({20, 10, 4, 4}))});
  probe.add_checkpoint();
  probe.add_pass();
  probe.add_step({probe.paint(probe.quad({30, 10, 4, 4}))});
  return probe;
}

TEST(Basis, a_reload_may_round_only_a_format_that_a_pass_can_hold_in_another) {
  for (const Format format : {A2B10G10R10_UNORM_PACK32, R5G6B5_UNORM_PACK16, D16_UNORM}) {
    SCOPED_TRACE(info(format).name);
    const std::string kept = is_depth(format) ? "spec depth_stencil" : "spec untouched";
    Probe probe = reloading(format);
    EXPECT_EQ(verdict(probe.frame(), after("paint 2", 1, 0, 0, 1)), "contract our_bound");
    EXPECT_EQ(verdict(probe.frame(), after("paint 2", 1, 0, 0, -2)), kept);
    const auto lost = [](const Plan& plan, Capture& capture) {
      if (plan.operations.size() == 2) capture.planes[1].fill({});
    };
    EXPECT_EQ(verdict(probe.frame(), lost), kept);
    probe.pass().area = {1, 1, 40, 20};
    EXPECT_EQ(verdict(probe.frame(), after("paint 2", 1, 0, 0, 1)), kept) << "outside the area";
  }
  for (const Format format : {R8G8B8A8_UNORM, R8G8B8A8_SRGB, B10G11R11_UFLOAT_PACK32}) {
    EXPECT_EQ(verdict(reloading(format).frame(), after("paint 2", 1, 0, 0, 1)), "spec untouched");
  }
}

TEST(Basis, one_value_that_no_reload_explains_is_the_specifications) {
  const auto fault = [](const Plan& plan, Capture& capture) {
    after("paint 2", 1, 0, 0, 1)(plan, capture);
    after("paint 2", 1, 900, 0, 40)(plan, capture);
  };
  EXPECT_EQ(verdict(reloading(A2B10G10R10_UNORM_PACK32).frame(), fault), "spec untouched");
}

TEST(Basis, a_path_without_subpasses_reloads_between_steps) {
  Probe probe({{R5G6B5_UNORM_PACK16}});
  probe.attachment(0).clear = {0.5, 0.5, 0.5, 1};
  probe.add_step({probe.paint(probe.quad({20, 10, 4, 4}))});
  probe.add_step({probe.paint(probe.quad({30, 10, 4, 4}))});
  const IdealDevice::Fault moved = after("paint 2", 0, 0, 0, 1);
  EXPECT_EQ(verdict(on_path(Path::sampled, probe.frame()), moved), "contract our_bound");
  EXPECT_EQ(verdict(on_path(Path::subpass, probe.frame()), moved), "spec clear");
}

Probe grey_srgb(std::vector<Format> formats) {
  Probe probe({std::move(formats)});
  probe.pass().attachments.back().clear = {0.25, 0.25, 0.25, 1};
  probe.add_step({probe.paint(probe.quad({20, 10, 4, 4}))});
  return probe;
}

TEST(Basis, a_coarse_srgb_decoding_breaks_only_our_bound) {
  Probe probe = grey_srgb({R32G32B32A32_SFLOAT, R8G8B8A8_SRGB});
  probe.add_checkpoint();
  probe.add_reading_step({"copy"});
  Frame dispatching = grey_srgb({R8G8B8A8_SRGB}).frame();
  add_dispatch(dispatching.plan, 0);
  const auto decoding_as = [](const std::string& step, int plane, double red) {
    return [=](const Plan& plan, Capture& capture) {
      if (last_to_work(plan) != step) return;
      Vec4 value = capture.planes[plane].values(0);
      value[0] = red;
      capture.planes[plane].set_values(0, value);
    };
  };
  const std::string dispatch = dispatching.plan.step_names().back();
  EXPECT_EQ(verdict(probe.frame(), decoding_as("read", 0, 0.258)), "contract our_bound");
  EXPECT_EQ(verdict(dispatching, decoding_as(dispatch, 1, 0.258)), "contract our_bound");
  const double undecoded = linear_to_srgb(0.25);
  EXPECT_EQ(verdict(probe.frame(), decoding_as("read", 0, undecoded)), "spec fetch");
  EXPECT_EQ(verdict(dispatching, decoding_as(dispatch, 1, undecoded)), "spec copy");
}

TEST(Basis, so_does_a_coarse_srgb_encoding_but_not_in_alpha) {
  Frame frame = grey_srgb({R8G8B8A8_SRGB}).frame();
  EXPECT_EQ(verdict(frame, after("paint", 0, 0, 0, 2)), "contract our_bound");
  EXPECT_EQ(verdict(frame, after("paint", 0, 0, 0, 9)), "spec clear");
  EXPECT_EQ(verdict(frame, after("paint", 0, 0, 3, -2)), "spec clear");
  const int enlarged = add_blit(frame, 0);
  const std::string blit = frame.plan.step_names().back();
  EXPECT_EQ(verdict(frame, after(blit, enlarged, 0, 0, 3)), "contract our_bound");
  EXPECT_EQ(verdict(frame, after(blit, enlarged, 0, 0, 9)), "spec copy");
}

}  // namespace
}  // namespace tileproof
