// Walks over a plan, and changes to its images.
#include "explain/edits.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/visit.h"
#include "plan/levels.h"

namespace tileproof::explain {
namespace {

Vec4 in_other_format(Vec4 value, Format from, Format to) {
  if (info(from).is_integer() == info(to).is_integer() && !info(to).is_integer()) return value;
  Codes levels{};
  for (int c = 0; c < 4; ++c) {
    const double level = value[c] / level_step(from, c);
    levels[c] = static_cast<uint32_t>(std::clamp(std::round(level), 0.0, 7.0));
  }
  return level_value(to, levels);
}

void add_aspect(Plan& plan, int image, bool is_stencil) {
  const auto count = static_cast<int>(plan.views.size());
  for (int view = 0; view < count; ++view) {
    if (plan.views[view].image != image) continue;
    View other = plan.views[view];
    other.name = plan.unused_name(is_stencil ? "stencil" : "depth");
    other.is_stencil = is_stencil;
    plan.views.push_back(other);
    for (Pass* pass : plan.passes()) {
      if (!pass->attachment(view)) continue;
      Attachment added = *pass->attachment(view);
      added.view = static_cast<int>(plan.views.size()) - 1;
      added.clear = {1};
      pass->attachments.push_back(added);
    }
  }
}

// Keeps each vertex at its pixel in a target that is `across` and `down` times as large.
Mesh in_other_target(Mesh mesh, double across, double down) {
  for (const auto& [axis, factor] : {std::pair{0, 1 / across}, std::pair{1, 1 / down}}) {
    if (mesh.transform == kIdentity && !mesh.unorm16_positions) {
      for (Vertex& vertex : mesh.vertices)
        vertex.position[axis] = static_cast<float>((vertex.position[axis] + 1.0) * factor - 1);
      continue;
    }
    for (int column = 0; column < 4; ++column) {
      float& term = mesh.transform[4 * column + axis];
      term = static_cast<float>(term * factor + mesh.transform[4 * column + 3] * (factor - 1));
    }
  }
  return mesh;
}

class Resizing {
 public:
  Resizing(Size from, Size to, bool scales)
      : across_(1.0 * to.width / from.width),
        down_(1.0 * to.height / from.height),
        scales_(scales) {}

  Size operator()(Size size) const {
    return {std::max(along(size.width, across_), 1), std::max(along(size.height, down_), 1)};
  }

  // It keeps a pixel of the target.
  Rect operator()(Rect area, Size target) const {
    const Rect within = overlap_of(moved(area), whole(target));
    return within.width > 0 ? within : Rect{target.width - 1, target.height - 1, 1, 1};
  }

  void change(Draw& draw, Size target) const {
    if (draw.scissor) draw.scissor = (*this)(*draw.scissor, target);
    if (draw.viewport) draw.viewport->area = moved(draw.viewport->area);
    if (!scales_ && !draw.viewport) draw.mesh = in_other_target(*draw.mesh, across_, down_);
  }

 private:
  static int along(int length, double factor) { return std::lround(length * factor); }

  Rect moved(Rect area) const {
    if (!scales_) return area;
    const Size size = (*this)(Size{area.width, area.height});
    return {along(area.x, across_), along(area.y, down_), size.width, size.height};
  }

  double across_;
  double down_;
  bool scales_;
};

void separate(Plan& plan, int ImageSpec::* count, int View::* place) {
  std::map<std::pair<int, int>, int> own_images;
  for (View& view : plan.views) {
    ImageSpec image = plan.images[view.image];
    if (image.*count == 1 || image.name.empty() || view.name.empty()) continue;
    const auto [found, is_new] =
        own_images.try_emplace({view.image, view.*place}, plan.images.size());
    if (place == &View::level) image.size = image.size_of_level(view.level);
    image.*count = 1;
    image.is_cube &= image.layers > 1;
    image.name = plan.unused_name(image.name);
    if (is_new) plan.images.push_back(image);
    view.image = found->second;
    view.*place = 0;
  }
}

}  // namespace

void for_each_step(Plan& plan, const std::function<void(Pass&, Step&)>& visit) {
  for (Pass* pass : plan.passes()) {
    for (Step& step : pass->steps) visit(*pass, step);
  }
}

void for_each_draw(Plan& plan, const std::function<void(Draw&)>& visit) {
  for_each_step(plan, [&](Pass&, Step& step) {
    for (Draw* draw : step.draws()) visit(*draw);
  });
}

void for_each_invocation(Plan& plan, const std::function<void(Invocation&)>& visit) {
  for_each_draw(plan, visit);
  for (Operation& operation : plan.operations) {
    if (auto* dispatch = std::get_if<Dispatch>(&operation)) visit(*dispatch);
  }
}

void for_each_attachment(Plan& plan, const std::function<void(Attachment&)>& visit) {
  for (Pass* pass : plan.passes()) std::ranges::for_each(pass->attachments, visit);
}

void for_each_program(Plan& plan, const std::function<void(Program&)>& visit) {
  for_each_invocation(plan, [&](Invocation& each) { visit(each.program); });
  for_each_draw(plan, [&](Draw& draw) { visit(draw.vertex_program); });
}

void for_each_clear_value(Plan& plan, const std::function<void(int, Vec4&)>& visit) {
  for_each_attachment(plan, [&](Attachment& each) { visit(each.view, each.clear); });
  for_each_step(plan, [&](Pass&, Step& step) {
    for (Command& command : step.commands) {
      if (auto* clear = std::get_if<ClearRect>(&command)) visit(clear->view, clear->value);
    }
  });
}

bool any_step(const Plan& plan, const std::function<bool(const Pass&, const Step&)>& holds) {
  return std::ranges::any_of(plan.passes(), [&](const Pass* pass) {
    return std::ranges::any_of(pass->steps, [&](const Step& step) { return holds(*pass, step); });
  });
}

bool any_draw(const Plan& plan, const std::function<bool(const Draw&)>& holds) {
  return any_step(plan, [&](const Pass&, const Step& step) {
    return std::ranges::any_of(step.draws(), [&](const Draw* draw) { return holds(*draw); });
  });
}

bool any_attachment(const Plan& plan, const std::function<bool(const Attachment&)>& holds) {
  return std::ranges::any_of(plan.passes(), [&](const Pass* pass) {
    return std::ranges::any_of(pass->attachments, holds);
  });
}

ViewTransfer* transfer_in(Operation& operation) {
  return match(
      operation, [](ViewTransfer& transfer) { return &transfer; },
      [](Pass&) -> ViewTransfer* { return nullptr; },
      [](Dispatch&) -> ViewTransfer* { return nullptr; });
}

std::optional<Region>* region_in(Operation& operation) {
  using Place = std::optional<Region>*;
  return match(
      operation, [](Copy& copy) { return &copy.region; }, [](Blit& blit) { return &blit.region; },
      [](Resolve& resolve) { return &resolve.region; }, [](Pass&) { return Place{}; },
      [](Dispatch&) { return Place{}; });
}

void set_format(Plan& plan, int image, Format format) {
  const Format before = std::exchange(plan.images[image].format, format);
  if (is_color(format)) {
    const auto convert = [&](int view, Vec4& value) {
      if (view != kUnused && plan.views[view].image == image)
        value = in_other_format(value, before, format);
    };
    for_each_clear_value(plan, convert);
    return;
  }
  if (has_two_aspects(format) && !has_two_aspects(before))
    add_aspect(plan, image, is_depth(before));
  for (View& view : plan.views) {
    if (view.image == image && !(view.is_stencil ? has_stencil(format) : is_depth(format)))
      drop(view);
  }
}

void turn_into_colour(Plan& plan, int image) {
  constexpr Format kColour = Format::R8G8B8A8_UNORM;
  const bool keeps_stencils_views = has_stencil(plan.images[image].format);
  const auto is_its = [&](int view) {
    return view != kUnused && plan.views[view].image == image &&
           plan.views[view].is_stencil == keeps_stencils_views;
  };
  const auto convert = [&](int view, Vec4& value) {
    const auto code = static_cast<uint32_t>(keeps_stencils_views ? value[0] : value[0] * 255);
    if (is_its(view)) value = level_value(kColour, {code, code >> 3, code >> 6, 1});
  };
  for_each_step(plan, [&](Pass& pass, Step& step) {
    for (const Attachment& each : pass.attachments) {
      if (is_its(each.view) && step.has_depth) step.outputs.push_back(each.view);
    }
  });
  for_each_clear_value(plan, convert);
  for (View& view : plan.views) {
    if (view.image == image && std::exchange(view.is_stencil, false) != keeps_stencils_views)
      drop(view);
  }
  plan.images[image].format = kColour;
}

Size size_of(const Plan& plan) {
  if (plan.repetition) return plan.repetition->over;
  for (const Pass* pass : plan.passes()) {
    if (!pass->attachments.empty()) return plan.size_of(*pass);
  }
  return plan.images.empty() ? Size{1, 1} : plan.images[0].size;
}

void resize(Plan& plan, Size size, bool scales) {
  const Resizing resized(size_of(plan), size, scales);
  if (plan.repetition) {
    Repetition& repetition = *plan.repetition;
    repetition.over = size;
    if (repetition.area) repetition.area = resized(*repetition.area, size);
    repetition.drawn.reset();
    return;
  }
  for (ImageSpec& image : plan.images) {
    image.size = resized(image.size);
    image.poison_period.reset();
  }
  for (Operation& operation : plan.operations) {
    std::optional<Region>* region = region_in(operation);
    if (!region || !*region) continue;
    const ViewTransfer& transfer = *transfer_in(operation);
    auto& [from, to] = **region;
    const bool were_alike = from.width == to.width && from.height == to.height;
    from = resized(from, plan.size_of(transfer.from));
    to = resized(to, plan.size_of(transfer.to));
    if (!were_alike) continue;
    from.width = to.width = std::min(from.width, to.width);
    from.height = to.height = std::min(from.height, to.height);
  }
  for (Pass* pass : plan.passes()) {
    if (pass->area) pass->area = resized(*pass->area, plan.size_of(*pass));
  }
  for_each_step(plan, [&](Pass& pass, Step& step) {
    const Size target = plan.size_of(pass);
    for (Command& command : step.commands) {
      match(
          command, [&](Draw& draw) { resized.change(draw, target); },
          [&](ClearRect& clear) { clear.area = resized(clear.area, target); });
    }
  });
}

void separate_levels(Plan& plan) {
  separate(plan, &ImageSpec::levels, &View::level);
  for_each_invocation(plan, [](Invocation& invocation) {
    for (Texture& texture : invocation.textures) {
      if (texture.kind == TextureKind::mipmapped) texture.kind = TextureKind::flat;
    }
  });
}

void separate_layers(Plan& plan) {
  separate(plan, &ImageSpec::layers, &View::layer);
  for_each_invocation(plan, [](Invocation& invocation) {
    for (Texture& texture : invocation.textures) {
      if (texture.kind != TextureKind::mipmapped) texture.kind = TextureKind::flat;
    }
  });
  for (Operation& operation : plan.operations) {
    if (ViewTransfer* transfer = transfer_in(operation)) transfer->layers = 1;
  }
}

}  // namespace tileproof::explain
