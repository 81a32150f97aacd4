// The small frame of each driver bug that exploring found, and that no other case shows.
#include "axes.h"
#include "plan/multiview.h"

namespace tileproof {
namespace {

constexpr Format kPlainColour = Format::R8G8B8A8_UNORM;
const Axis<uint8_t> kMaskWithHole{"view_mask", {{"second", 0b10}, {"gap", 0b101}}};
const Axis<Rect> kAreaOfLevel{"area", {{"whole", {0, 0, 16, 16}}, {"part", {4, 0, 12, 16}}}};
const Axis<ResolveBy> kFaceResolvedBy{
    "resolve", {{"in_pass", ResolveBy::in_pass}, {"command", ResolveBy::command}}};

// A clear of texels of one or two bytes leaves alone the layers that the view mask leaves out.
CASE(Multiview, narrow_clear, both_kinds_of_pass() * kMaskWithHole, about("multiview")) {
  for (const Format format : {Format::R8G8_UNORM, Format::R16_SFLOAT}) {
    Probe probe({.formats = {format}});
    probe.add_step({});
    t.verify(with_multiview(probe.frame(), t[kMaskWithHole]));
  }
}

// Depth is resolved in the layer of each view.
CASE(Multiview, depth_resolve, both_kinds_of_pass(), about("multiview")) {
  Probe probe({.formats = {kPlainColour}, .depth = Format::D16_UNORM, .samples = 4});
  probe.add_step({});
  probe.resolve(probe.depth(), ResolveBy::in_pass);
  t.verify(with_multiview(probe.frame(), 0b11));
}

// A triangle that must be clipped still goes to each view's own layer.
CASE(Multiview, clipped_triangle, both_kinds_of_pass(), about("multiview")) {
  Probe probe({.formats = {kPlainColour}, .size = {16, 16}});
  probe.add_step({probe.paint(FlatMesh(probe.size()).triangle({0, 0}, {0, 32}, {32, 0}, 0.5))});
  t.verify(with_multiview(probe.frame(), 0b11));
}

// A pass's first draw reads the clear from its own target, and not what was there before. A driver
// that lets the two race loses in the later rows, and not always, so there are several tall frames.
CASE(Visibility, self_read_after_clear, on({Path::subpass, Path::local_read}), about("self_read")) {
  for (const int samples : {4, 1}) {
    for (const Size size : {Size{22, 240}, Size{32, 256}, Size{64, 128}}) {
      Probe probe({.formats = {3, kPlainColour}, .samples = samples, .size = size});
      const std::vector<Attachment> cleared = probe.pass().attachments;
      probe.add_step({probe.paint(probe.everywhere())});
      probe.add_pass().attachments = cleared;
      probe.add_step({probe.fold(probe.everywhere())});
      t.verify(probe);
    }
  }
}

// A draw may leave the last attachment without a location while it reads that one.
CASE(Visibility, last_attachment_unmapped, on({Path::local_read}), about("location_map_gaps")) {
  Probe probe({});
  probe.add_step({probe.paint(probe.triangle(0))});
  const std::string reading = probe.add_reading_step().name;
  t.verify(probe).recording.steps_with_location_gaps = {reading};
}

// Coverage comes from the alpha at location 0, whichever attachment that is and whatever it keeps.
CASE(Msaa, remapped_alpha_to_coverage, on({Path::subpass, Path::local_read}) * kOneOrFourSamples,
     about("alpha_to_coverage")) {
  constexpr double kFirstAlphaIsZeroOrOne = 8;
  constexpr uint8_t kRedAndGreen = 0b11;
  Probe probe({.samples = t[kOneOrFourSamples]});
  Draw draw = probe.paint(probe.triangle(0));
  draw.alpha_to_coverage = true;
  draw.constants["narrow_channels"] = {kFirstAlphaIsZeroOrOne};
  draw.targets = {{kRedAndGreen}};
  probe.add_step({draw}).outputs = {1, 0};
  t.verify(probe);
}

// Multisampling on chip resolves the render area into the level that is attached.
CASE(Msaa, on_chip_at_a_level, both_kinds_of_pass() * kAreaOfLevel,
     about("render_to_single_sampled")) {
  Probe probe({.formats = {kPlainColour}, .size = {16, 16}});
  probe.add_step({});
  probe.pass().on_chip_samples = 4;
  probe.pass().area = t[kAreaOfLevel];
  Plan& plan = t.verify(probe).plan;
  plan.images[0].size = {32, 32};
  plan.images[0].levels = 3;
  plan.views[0].level = 1;
}

// Multisampling on chip leaves alone the layers of depth that are not attached.
CASE(Msaa, on_chip_at_a_layer, both_kinds_of_pass(), about("render_to_single_sampled")) {
  Probe probe({.formats = {kPlainColour}, .depth = Format::D16_UNORM});
  probe.add_step({probe.paint(probe.triangle(0))});
  probe.pass().on_chip_samples = 4;
  probe.attachment(probe.depth()) = {probe.depth(), Load::dont_care, Store::dont_care};
  Plan& plan = t.verify(probe).plan;
  plan.image_of(probe.depth()).layers = 3;
  plan.views[probe.depth()].layer = 1;
}

// A precise query counts no discarded fragment of a draw that adds its colour.
CASE(Engine, query_of_blended_discard, both_kinds_of_pass(), about("occlusion_query")) {
  Probe probe({.formats = {kPlainColour}});
  Draw draw = probe.paint(probe.quad({3, 2, 30, 20}), {}, Effect::discard);
  draw.targets = {{.op = BlendOp::add}};
  draw.query = probe.add_query({"glow", true});
  probe.add_step({draw});
  t.verify(probe);
}

// A query around a draw that rasterizes nothing still ends, with a count of none.
CASE(Engine, query_of_rasterizer_discard, on({Path::subpass}), about("occlusion_query")) {
  Probe probe({.formats = {kPlainColour}});
  Draw draw = probe.paint(probe.triangle(0));
  draw.rasterizer_discard = true;
  draw.query = probe.add_query({"unseen"});
  probe.add_step({draw});
  t.verify(probe);
}

// Each attachment keeps its own write mask after a draw that rasterizes nothing.
CASE(Decal, masks_after_rasterizer_discard, both_kinds_of_pass(), about("rasterizer_discard")) {
  Probe probe({});
  Draw unseen = probe.paint(probe.triangle(0));
  unseen.rasterizer_discard = true;
  Draw masked = probe.paint(probe.triangle(1));
  masked.targets = {{}, {.mask = 0}};
  probe.add_step({unseen, masked});
  t.verify(probe);
}

// A multisampled line that ends just outside the scissor writes no sample there.
CASE(Geometry, scissored_line, both_kinds_of_pass(), about("lines")) {
  Probe probe({.formats = {kPlainColour}, .samples = 4, .size = {16, 16}});
  Draw draw = probe.paint(FlatMesh(probe.size(), Topology::lines)
                              .vertex({14.375, 6.125}, 0.5, 0)
                              .vertex({5.625, 6.0625}, 0.5, 0));
  draw.scissor = Rect{6, 0, 10, 16};
  probe.add_step({draw});
  t.verify(probe);
}

// The depth bounds test only takes samples away: those beside a triangle stay uncovered.
CASE(Geometry, bounds_beside_a_triangle, both_kinds_of_pass(), about("depth_bounds")) {
  Probe probe({.formats = {kPlainColour}, .depth = Format::D16_UNORM});
  probe.attachment(probe.depth()).clear = {0.53125};
  probe.add_step({probe.paint(probe.triangle(0, 2),
                              {.test = Compare::always, .write = true, .bounds = {{0.375, 1}}})});
  t.verify(probe);
}

// A sample that is out of bounds never reaches the depth test, so it cannot fail that.
CASE(Geometry, bounds_before_depth_fail, both_kinds_of_pass(), about("depth_bounds")) {
  Probe probe({.formats = {kPlainColour}, .depth = t.depth_stencil_format()});
  Draw draw = probe.paint(probe.everywhere(), {.test = Compare::less, .bounds = {{0, 0.5}}});
  draw.stencil = {.on_depth_fail = StencilOp::increment};
  probe.add_step({draw});
  t.verify(probe);
}

// Every test of a sample at once, with many attachments.
CASE(Geometry, bounds_among_all_tests, on({Path::subpass}), about("depth_bounds")) {
  Probe probe({.formats = {6, kPlainColour},
               .depth = t.depth_stencil_format(),
               .samples = 4,
               .size = {4, 4}});
  probe.attachment(probe.stencil()).clear = {129};
  Draw draw = probe.paint(probe.everywhere(), {.test = Compare::less, .bounds = {{0.375, 0.625}}},
                          Effect::discard);
  draw.stencil = {Compare::greater_or_equal, 129, StencilOp::decrement,
                  StencilOp::increment_and_clamp};
  draw.back_stencil = {.reference = 198, .on_pass = StencilOp::replace};
  draw.clockwise = true;
  probe.add_step({draw});
  t.verify(probe);
}

// A sample mask also holds with one sample, of which only its lowest bit speaks.
CASE(Geometry, mask_of_one_sample, both_kinds_of_pass(), about("sample_mask")) {
  Probe probe({.formats = {kPlainColour}});
  Draw shown = probe.paint(probe.triangle(0));
  shown.sample_mask = 0b01;
  Draw hidden = probe.paint(probe.triangle(1));
  hidden.sample_mask = 0b10;
  probe.add_step({shown, hidden});
  t.verify(probe);
}

// A linear blit that mirrors and enlarges is clamped to the edge texels of its source.
CASE(Filter, mirrored_linear_blit, on({Path::subpass}), about("linear_filter")) {
  Probe probe({.formats = {kPlainColour}, .size = {8, 6}});
  probe.add_step({probe.paint(probe.everywhere())});
  const int larger = probe.add_image({"larger", kPlainColour, {16, 16}});
  t.verify(probe).plan.operations.emplace_back(
      Blit{{"enlarging blit", 0, larger}, true, Filter::linear});
}

// A resolve fills the first level of a cube's face.
CASE(Subresource, resolve_to_a_whole_face, on({Path::subpass}) * kFaceResolvedBy, about("cube")) {
  Probe probe({.formats = {kPlainColour}, .samples = 4, .size = {16, 16}});
  probe.add_step({probe.paint(probe.triangle(0))});
  const int face = probe.resolve(0, t[kFaceResolvedBy]);
  ImageSpec& cube = t.verify(probe).plan.image_of(face);
  cube.layers = 6;
  cube.is_cube = true;
}

}  // namespace
}  // namespace tileproof
