#include "reference/sample_pipeline.h"

#include "reference/depth_stencil.h"

namespace tileproof::reference {
namespace {

constexpr uint8_t kAllChannels = 15;

bool is_cut_out(int x, int y) { return ((x + 1) / 2 + (y + 1) / 2 * 2) % 3 == 0; }

Event clearing(const Plan& plan, int attachment, Rect area, const Vec4& value) {
  Event event{.area = area, .attachment = attachment};
  clear(info(plan.attachments[attachment].format), value, event.value);
  return event;
}

bool is_culled(const Triangle& triangle, Cull cull) {
  return triangle.is_degenerate() || cull == (triangle.faces_front() ? Cull::front : Cull::back);
}

}  // namespace

Work::Work(const Plan& whole_plan, size_t first_step, size_t end_step) : plan(whole_plan) {
  size_t index = 0;
  for (const Pass& pass : plan.passes) {
    const Rect area = plan.area_of(pass);
    for (const Step& step : pass.steps) {
      const size_t position = index++;
      if (position < first_step || position >= end_step) continue;
      for (int i = 0; &step == &pass.steps.front() && i < plan.attachment_count(); ++i) {
        if (!plan.uses(pass, i)) continue;
        const Ops& ops = pass.ops[i];
        if (ops.load == Load::clear) events.push_back(clearing(plan, i, area, ops.clear));
        if (ops.load == Load::dont_care) events.push_back({Event::Kind::discard, area, i});
        if (ops.load == Load::none && ops.store != Store::none) {
          events.push_back({Event::Kind::discard, area, i});
        }
      }
      for (const Command& command : step.commands) {
        if (const auto* rect = std::get_if<ClearRect>(&command)) {
          events.push_back(clearing(plan, rect->attachment, rect->area, rect->value));
          continue;
        }
        const Draw& draw = std::get<Draw>(command);
        for (size_t vertex = 0; vertex < draw.mesh->vertices.size(); vertex += 3) {
          if (is_culled(triangles.emplace_back(*draw.mesh, vertex, plan.size), draw.cull)) {
            triangles.pop_back();
          }
        }
        events.push_back({.kind = Event::Kind::draw,
                          .area = area,
                          .step = &step,
                          .draw = &draw,
                          .end_triangle = static_cast<uint32_t>(triangles.size())});
      }
      for (int i = 0; &step == &pass.steps.back() && i < plan.attachment_count(); ++i) {
        if (plan.uses(pass, i) && pass.ops[i].store == Store::dont_care) {
          events.push_back({Event::Kind::discard, area, i});
        }
      }
    }
  }
}

SamplePipeline::SamplePipeline(const Work& work)
    : work_(work), depth_(work.plan.depth()), stencil_(work.plan.stencil()) {
  if (work.plan.layout) packed_channels_ = work.plan.layout->packed_channels();
}

bool SamplePipeline::run(int x, int y, int sample, std::span<const uint32_t> nearby,
                         Choices& choices, Expected::Outcome& texels) {
  const Point offset = sample_position(work_.plan.samples, sample);
  const Point position{x + offset.x, y + offset.y};
  bounded_ = true;
  size_t next = 0;
  for (const Event& event : work_.events) {
    const bool inside = event.area.contains(x, y);
    if (inside && event.kind == Event::Kind::set) texels[event.attachment] = event.value;
    if (inside && event.kind == Event::Kind::discard) {
      texels[event.attachment].state.undefined = kAllChannels;
    }
    for (; next < nearby.size() && nearby[next] < event.end_triangle; ++next) {
      const Triangle& triangle = work_.triangles[nearby[next]];
      if (!inside || !triangle.covers(position, choices)) continue;
      draw_fragment({work_.plan, *event.step, *event.draw, triangle, x, y, texels, depth_, choices},
                    position, texels);
    }
  }
  return bounded_;
}

bool SamplePipeline::reads_undefined(const Fragment& fragment) const {
  const auto is_undefined = [&](int attachment) {
    return attachment != kUnused && (fragment.texels[attachment].state.undefined &
                                     all_ones(fragment.format(attachment).channel_count));
  };
  return std::ranges::any_of(fragment.step.inputs, is_undefined) ||
         (fragment.step.reads_depth && is_undefined(depth_));
}

void SamplePipeline::draw_fragment(const Fragment& fragment, Point position,
                                   Expected::Outcome& texels) {
  const Draw& draw = fragment.draw;
  const bool cut_out = is_cut_out(fragment.x, fragment.y);
  if (draw.effect == Effect::discard && cut_out) return;
  if (draw.alpha_to_coverage) {
    shade_probe(fragment, outputs_);
    if (outputs_[0][3].real.value == 0) return;
  }
  if (!passes_depth_and_stencil(fragment, position, stencil_, texels)) return;
  if (draw.effect == Effect::early_discard && cut_out) return;

  const bool fetches = reads_inputs(draw.program);
  const bool is_undefined = fetches && reads_undefined(fragment);
  (is_probe(draw.program) ? shade_probe : shade_deferred)(fragment, outputs_);
  for (size_t location = 0; location < fragment.step.outputs.size(); ++location) {
    const int attachment = fragment.step.outputs[location];
    if (attachment == kUnused) continue;
    const Target target = draw.target(location);
    TexelRange& texel = texels[attachment];
    write(fragment.format(attachment), outputs_[location], target, draw.constants.amount,
          channels_in_slot(packed_channels_, attachment), texel);
    if (target.mask == 0) continue;
    if (fetches) texel.state.origin = Origin::fetched;
    if (is_undefined) texel.state.undefined |= target.mask;
    for (const Output& output : outputs_[location]) bounded_ &= output.real.is_bounded();
  }
}

}  // namespace tileproof::reference
