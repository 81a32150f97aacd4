// Passes and attachments with only depth or only stencil, and several resolves at once.
#include "axes.h"

namespace tileproof {
namespace {

enum class Alone { depth, stencil, stencil_format };
const Axis<Alone> kAlone{
    "only", {{"depth", Alone::depth}, {"stencil", Alone::stencil}, {"s8", Alone::stencil_format}}};
const Axis<int> kResolvingStep{"resolving_subpass", {{"first", 0}, {"middle", 1}, {"last", 2}}};
const Axis<bool> kHasDraws{"its_draws", {{"drawn", true}, {"empty", false}}};

// One aspect is cleared and drawn with no colour, and then masks a pass that has both. The other
// aspect must come through from the pass before.
CASE(Visibility, one_aspect, every_path() * kAlone * kOneOrFourSamples, quick({"1x"})) {
  const bool is_depth_alone = t[kAlone] == Alone::depth;
  Probe probe(
      {.depth = t[kAlone] == Alone::stencil_format ? Format::S8_UINT : t.depth_stencil_format(),
       .samples = t[kOneOrFourSamples]});
  const DepthState opaque = probe.depth() == kUnused ? DepthState{} : kOpaque;
  Draw ground = probe.paint(probe.triangle(0, 5), opaque);
  ground.stencil = {Compare::always, 9, StencilOp::replace};
  probe.add_step({ground});

  const int alone = is_depth_alone ? probe.depth() : probe.stencil();
  probe.add_pass().attachments = {{alone, Load::clear, Store::store, {is_depth_alone ? 1.0 : 4.0}}};
  Draw mask = probe.paint(probe.triangle(1, 2), is_depth_alone ? kOpaque : DepthState{});
  if (!is_depth_alone) mask.stencil = {.on_pass = StencilOp::increment};
  probe.add_step({mask, ClearRect{alone, {4, 20, 30, 5}, {0}}}).outputs = {};

  probe.add_pass();
  Draw masked =
      probe.paint(probe.everywhere(4), probe.depth() == kUnused ? opaque : kDepthTestOnly);
  masked.stencil = {Compare::less, 4};
  probe.add_step({masked});
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 14, 28});
  t.verify(probe);
  t.verify(probe).recording.ways = ways_of({"read_only", "narrow"});
}

// One subpass of three resolves all its colour attachments, and its depth where the device can.
CASE(Msaa, several_resolves, every_path() * kResolvingStep * kHasDraws, quick({"middle"}),
     about("msaa")) {
  for (const bool with_depth : {false, true}) {
    Probe probe(
        {{Format::R8G8B8A8_UNORM, Format::A2B10G10R10_UNORM_PACK32, Format::R16G16B16A16_SFLOAT},
         Format::D16_UNORM,
         4,
         {24, 20}});
    for (int step = 0; step < 3; ++step) {
      const bool resolves = step == t[kResolvingStep];
      probe.add_step({probe.paint(probe.triangle(step, 5 - step), kOpaque)});
      if (resolves && !t[kHasDraws]) probe.pass().steps.back().commands.clear();
      for (int view = 0; resolves && view < 3 + with_depth; ++view) {
        // With depth, a gap lies between the colours that are resolved.
        if (!with_depth || view != 1) probe.resolve(view, ResolveBy::in_pass);
      }
    }
    for (int view = 0; with_depth && view < 4; ++view) probe.make_transient(view);
    with_depth ? t.verify_if_supported(probe.frame(), {}) : void(t.verify(probe));
  }
}

}  // namespace
}  // namespace tileproof
