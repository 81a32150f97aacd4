#include "reference/sample_pipeline.h"

#include "reference/depth_stencil.h"

namespace tileproof::reference {
namespace {

bool is_cut_out(int x, int y) { return ((x + 1) / 2 + (y + 1) / 2 * 2) % 3 == 0; }

int within(int pixel, int period) { return period == 0 ? pixel : pixel % period; }

bool reads_undefined(const Drawing& drawing, const Fragment& fragment) {
  const auto is_undefined = [&](const Wiring::Port& port) {
    return port.is_used() &&
           (fragment.texels[port.texel].state.undefined & all_ones(port.format->channel_count));
  };
  return drawing.has_undefined_texture ||
         (drawing.reads_attachments && std::ranges::any_of(drawing.wiring.inputs, is_undefined)) ||
         (drawing.reads_depth && is_undefined(drawing.wiring.depth));
}

}  // namespace

bool SamplePipeline::run(std::span<const Event> events, int x, int y, int sample,
                         std::span<const uint32_t> nearby, Choices& choices,
                         Expected::Outcome& texels) {
  const Point offset = work_.position_of(sample);
  const Point position{x + offset.x, y + offset.y};
  bounded_ = true;
  std::ranges::fill(counts_, 0);
  size_t next = 0;
  for (const Event& event : events) {
    const bool inside = event.area.contains(x, y);
    if (inside && event.kind == Event::Kind::set) texels[event.texel] = event.value;
    if (inside && event.kind == Event::Kind::discard) {
      texels[event.texel].state.undefined = kAllChannels;
    }
    for (; next < nearby.size() && nearby[next] < event.end_primitive; ++next) {
      const Primitive& primitive = work_.primitives[nearby[next]];
      const Drawing& drawing = *event.drawing;
      if (!inside || !((drawing.draw.sample_mask >> sample) & 1) ||
          !primitive.covers(position, choices)) {
        continue;
      }
      bool is_undefined = false;
      draw_fragment(drawing,
                    {drawing.wiring, primitive, within(x, drawing.period.width),
                     within(y, drawing.period.height), sample, texels, drawing.textures, choices,
                     is_undefined},
                    position, texels);
    }
  }
  return bounded_;
}

// Between 0 and 1, the samples that an alpha covers are the driver's choice.
bool SamplePipeline::survives_alpha_to_coverage(const Drawing& drawing, const Fragment& fragment) {
  drawing.shader->shade(fragment, outputs_);
  const Real alpha = outputs_[0][3].real;
  const bool is_known = !fragment.is_undefined && !reads_undefined(drawing, fragment);
  if (is_known && (alpha.high <= 0 || alpha.low >= 1)) return alpha.low >= 1;
  return fragment.choices.choose(alpha.value >= 0.5);
}

void SamplePipeline::draw_fragment(const Drawing& drawing, const Fragment& fragment, Point position,
                                   Expected::Outcome& texels) {
  const Draw& draw = drawing.draw;
  if (on_fragment) on_fragment(drawing, fragment);
  const auto is_discarded = [&] {
    if (drawing.may_discard) return drawing.shader->discards(fragment);
    return drawing.cuts_holes && is_cut_out(fragment.x, fragment.y);
  };
  // Early tests come before the shader, and so before its alpha.
  const bool tests_early = drawing.effect == Effect::early_discard;
  if (!tests_early && is_discarded()) return;
  const auto passes_tests = [&] {
    return passes_depth_and_stencil(draw, *drawing.shader, fragment, position, texels);
  };
  if (tests_early && (!passes_tests() || is_discarded())) return;
  if (draw.alpha_to_coverage && !survives_alpha_to_coverage(drawing, fragment)) return;
  if (!tests_early && !passes_tests()) return;
  if (draw.query != kUnused) ++counts_[draw.query];

  fragment.is_undefined |= reads_undefined(drawing, fragment);
  drawing.shader->shade(fragment, outputs_);
  for (size_t location = 0; location < drawing.wiring.outputs.size(); ++location) {
    const Wiring::Port& port = drawing.wiring.outputs[location];
    if (!port.is_used()) continue;
    const Target target = draw.target(location);
    TexelRange& texel = texels[port.texel];
    write(*port.format, outputs_[location], target, draw.blend_constant, work_.packed[port.texel],
          texel);
    if (target.mask == 0) continue;
    if (drawing.reads_attachments) texel.state.origin = Origin::fetched;
    if (!drawing.textures.empty()) texel.state.origin = Origin::copied;
    if (fragment.is_undefined) texel.state.undefined |= target.mask;
    for (const Output& output : outputs_[location]) bounded_ &= output.real.is_bounded();
  }
}

}  // namespace tileproof::reference
