#include "reference/work.h"

#include <set>
#include <utility>

#include "base/visit.h"
#include "plan/repetition.h"
#include "program/tree/tree.h"

namespace tileproof::reference {
namespace {

bool have_same_depths(const Draw& one, const Draw& other) {
  const auto what_matters = [](const Draw& draw) {
    return std::tie(draw.mesh, draw.viewport, draw.depth.slope_bias, draw.depth.constant_bias,
                    draw.depth.bias_clamp, draw.depth.clamp);
  };
  const auto position_of = [](const Draw& draw) {
    const SharedTree& tree = draw.vertex_program.meaning().tree;
    return tree ? digest_of_position(*tree) : 0;
  };
  const bool have_one_expression = position_of(one) != 0 &&
                                   position_of(one) == position_of(other) &&
                                   one.buffer == other.buffer && one.constants == other.constants;
  const bool have_one_program =
      one.vertex_program == other.vertex_program && !one.vertex_program.meaning().tree;
  return (have_one_program || have_one_expression) && what_matters(one) == what_matters(other);
}

}  // namespace

std::vector<int> planes_drawn(const Plan& plan, const Pass& pass, const Step& step) {
  std::vector<int> planes;
  for (const Attachment& each : pass.attachments) {
    if (plan.image_of(each.view).samples != plan.samples_of(pass, step)) continue;
    if (!pass.resolves_into(each.view) || step.reads(each.view)) {
      planes.push_back(plan.plane_of(each.view));
    }
  }
  return planes;
}

Work::Work(const Request& request, bool is_lenient)
    : queries(request.plan.queries.size()),
      request_(request),
      plan_(request.plan),
      is_lenient_(is_lenient) {
  std::vector<std::pair<const Pass*, const Step*>> wanted;
  std::set<int> all_planes;
  size_t position = 0;
  for (const Pass* pass : plan_.passes()) {
    for (const Step& step : pass->steps) {
      const size_t number = position++;
      if (number < request.first_step || number >= request.end_step) continue;
      wanted.emplace_back(pass, &step);
      for (const int plane : planes_drawn(plan_, *pass, step)) all_planes.insert(plane);
      size = plan_.size_of(*pass);
      samples = plan_.samples_of(*pass, step);
    }
  }
  planes.assign(all_planes.begin(), all_planes.end());
  for (const int plane : planes) packed.push_back(start_of(plane).packed);
  for (const auto& [pass, step] : wanted) {
    const auto is_alike = [&, pass = pass](const Step& each) {
      return plan_.samples_of(*pass, each) == samples;
    };
    if (step == &*std::ranges::find_if(pass->steps, is_alike)) add_loads(*pass);
    add_step(*pass, *step);
    const bool is_stored = request.stores_last_pass && pass == wanted.back().first;
    if (step == &pass->steps.back() && !is_stored) add_stores(*pass);
  }
}

const Contents& Work::start_of(int plane) const {
  static const Contents first;
  return plane < std::ssize(request_.start) ? request_.start[plane] : first;
}

Wiring::Port Work::port_of(int view) const {
  if (view == kUnused) return {};
  const auto found = std::ranges::find(planes, plan_.plane_of(view));
  if (found == planes.end()) return {};
  return {static_cast<int>(found - planes.begin()), &info(plan_.format_of(view))};
}

// Whether the pass's load and store operations on a view are part of this work.
bool Work::has_own(const Pass& pass, int view) const {
  return plan_.uses(pass, view) && port_of(view).is_used();
}

void Work::add_clear(int view, Rect area, const Vec4& value) {
  const Wiring::Port port = port_of(view);
  clear(*port.format, value, events.emplace_back(Event{.area = area, .texel = port.texel}).value);
}

void Work::add_loads(const Pass& pass) {
  const Rect area = plan_.area_of(pass);
  for (const auto& [view, load, store, value] : pass.attachments) {
    if (!has_own(pass, view) || pass.resolves_into(view)) continue;
    if (load == Load::clear) add_clear(view, area, value);
    if (load == Load::dont_care || (load == Load::none && store != Store::none)) {
      events.push_back({Event::Kind::discard, area, port_of(view).texel});
    }
  }
}

void Work::add_stores(const Pass& pass) {
  for (const Attachment& each : pass.attachments) {
    if (!has_own(pass, each.view) || each.store != Store::dont_care) continue;
    events.push_back({Event::Kind::discard, plan_.area_of(pass), port_of(each.view).texel});
  }
}

void Work::add_step(const Pass& pass, const Step& step) {
  Wiring& wiring = wirings_.emplace_back(
      Wiring{.depth = port_of(plan_.depth_of(pass)), .stencil = port_of(plan_.stencil_of(pass))});
  if (wiring.depth.is_used()) wiring.depth_format = plan_.format_of(plan_.depth_of(pass));
  for (const int view : step.outputs) wiring.outputs.push_back(port_of(view));
  for (const int view : step.inputs) wiring.inputs.push_back(port_of(view));
  for (const Command& command : step.commands) {
    match(
        command, [&](const Draw& draw) { add_draw(pass, step, draw); },
        [&](const ClearRect& rect) { add_clear(rect.view, rect.area, rect.value); });
  }
}

uint32_t Work::first_identity_of(const Draw& draw) {
  if (draw.vertex_program.meaning().style != kInvariantStyle ||
      draw.program.meaning().effect == Effect::depth_output) {
    return 0;
  }
  for (const auto& [earlier, identity] : invariant_draws_) {
    if (have_same_depths(*earlier, draw)) return identity;
  }
  invariant_draws_.emplace_back(&draw, next_identity_);
  return std::exchange(next_identity_, next_identity_ + draw.mesh->vertices.size());
}

void Work::add_draw(const Pass& pass, const Step& step, const Draw& draw) {
  const Meaning& meaning = draw.program.meaning();
  const bool reads = draw.program.interface().reads_attachments();
  Drawing& drawing = drawings_.emplace_back(
      Drawing{draw, wirings_.back(),
              meaning_named(meaning.name).for_draw({{plan_, draw}, pass, step, draw}),
              meaning.effect, reads, reads && step.reads_depth});
  const auto add_texture = [&](int plane) {
    drawing.textures.push_back(with_codes(start_of(plane), plan_, plane));
    drawing.has_undefined_texture |= !start_of(plane).undefined.empty();
  };
  for (const int plane : plan_.textures_of(draw)) add_texture(plane);
  // Such a step starts a part, and leaves its inputs as they are.
  if (meaning.tree && meaning.tree->has(tree::Op::read_sample)) {
    for (const int view : step.inputs)
      view == kUnused ? void(drawing.textures.emplace_back()) : add_texture(plan_.plane_of(view));
  }
  Doubts doubts{.samples_lie_anywhere = samples_lie_anywhere(), .lines_may_stray = is_lenient_};
  if (plan_.repetition && !is_sheet(*draw.mesh)) doubts.copied_over = plan_.repetition->over;
  add_primitives(draw, size, doubts, first_identity_of(draw), primitives);
  Rect area = draw.scissor.value_or(plan_.area_of(pass));
  // Clipping keeps a triangle within the viewport, but not all of a wide line or a point.
  if (draw.viewport && draw.mesh->corner_count() == 3) area = overlap_of(area, draw.viewport->area);
  events.push_back({.kind = Event::Kind::draw,
                    .area = area,
                    .drawing = &drawing,
                    .end_primitive = static_cast<uint32_t>(primitives.size())});
}

}  // namespace tileproof::reference
