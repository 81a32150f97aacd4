// Textures, and the operations outside passes.
#include <algorithm>

#include "explain/need_parts.h"

namespace tileproof::explain {
namespace {

Need need_of_texture(std::string name, std::string title, bool (*has_it)(const Texture&),
                     void (*change)(Texture&)) {
  const auto is_in = [=](const Frame& frame) {
    return std::ranges::any_of(frame.plan.invocations(), [&](const Invocation* each) {
      return std::ranges::any_of(each->textures, has_it);
    });
  };
  const auto removal = [=](Frame& frame) {
    for_each_invocation(frame.plan, [&](Invocation& each) {
      for (Texture& texture : each.textures) {
        if (has_it(texture)) change(texture);
      }
    });
  };
  return need(std::move(name), std::move(title), Breadth::narrow, is_in, {removal});
}

// It is taken away by `change`, or else the operation goes.
Need need_of_operation(std::string name, std::string title, Breadth breadth,
                       bool (*has_it)(const Operation&), void (*change)(Operation&) = drop) {
  return need(
      std::move(name), std::move(title), breadth,
      [=](const Frame& frame) { return std::ranges::any_of(frame.plan.operations, has_it); },
      {[=](Frame& frame) {
        for (Operation& each : frame.plan.operations) {
          if (has_it(each)) change(each);
        }
      }});
}

template <class Kind>
bool is_a(const Operation& operation) {
  return std::holds_alternative<Kind>(operation);
}

bool is_blit_with(const Operation& operation, bool Blit::* member) {
  return is_a<Blit>(operation) && std::get<Blit>(operation).*member;
}

bool has_region(const Operation& given) {
  if (is_a<Pass>(given) || is_a<Dispatch>(given)) return false;
  Operation operation = given;
  return *region_in(operation) || transfer_in(operation)->layers > 1 ||
         is_blit_with(given, &Blit::mirrored);
}

void transfer_wholes(Frame& frame) {
  for (Operation& operation : frame.plan.operations) {
    if (!has_region(operation)) continue;
    ViewTransfer& transfer = *transfer_in(operation);
    if (*region_in(operation) && frame.plan.views[transfer.to].level == 0)
      frame.plan.image_of(transfer.to).size = frame.plan.size_of(transfer.from);
    region_in(operation)->reset();
    transfer.layers = 1;
    if (auto* blit = std::get_if<Blit>(&operation)) blit->mirrored = false;
  }
}

}  // namespace

std::vector<Need> needs_of_transfers() {
  using enum Breadth;
  return {need("transfer_region", "a transfer of a part, of several layers, or mirrored", narrow,
               [](const Frame& frame) {
                 return std::ranges::any_of(frame.plan.operations, has_region);
               },
               {transfer_wholes}),
          need_of_operation(
              "storage_image", "a storage image", narrow,
              [](const Operation& each) {
                return is_blit_with(each, &Blit::by_dispatch) ||
                       (is_a<Dispatch>(each) && std::get<Dispatch>(each).target != kUnused);
              },
              [](Operation& each) {
                is_a<Blit>(each) ? void(std::get<Blit>(each).by_dispatch = false) : drop(each);
              }),
          need_of_operation("copy", "a copy of an image", middling, is_a<Copy>),
          need_of_operation("blit", "a blit", middling,
                            [](const Operation& each) {
                              return is_a<Blit>(each) && !is_blit_with(each, &Blit::by_dispatch);
                            }),
          need_of_operation("resolve_command", "vkCmdResolveImage", middling, is_a<Resolve>),
          need_of_operation("dispatch", "a dispatch", middling, is_a<Dispatch>)};
}

std::vector<Need> needs_of_textures() {
  const Need filtered_texture = need_of_texture(
      "", "",
      [](const Texture& each) {
        return each.filter == Filter::linear || each.between_levels == Filter::linear;
      },
      [](Texture& each) { each.filter = each.between_levels = Filter::nearest; });
  const Need filtered_blit = need_of_operation(
      "", "", Breadth::narrow,
      [](const Operation& each) {
        return is_a<Blit>(each) && std::get<Blit>(each).filter == Filter::linear;
      },
      [](Operation& each) { std::get<Blit>(each).filter = Filter::nearest; });
  const auto compares = [](const Invocation* each) {
    return !each->textures.empty() && each->textures[0].compare;
  };
  // The nearest texel can enlarge only by a whole factor.
  const Edit without_scaling = [](Frame& frame) {
    for (const Operation& each : frame.plan.operations) {
      const auto* blit = std::get_if<Blit>(&each);
      if (blit && blit->filter == Filter::linear)
        frame.plan.image_of(blit->to).size = frame.plan.size_of(blit->from);
    }
  };
  const Edit nearest = all_of({filtered_texture.removals({})[0], filtered_blit.removals({})[0]});
  const auto has_textures = [](const Invocation* each) { return !each->textures.empty(); };
  return {need("shadow_compare", "a comparison sampler", Breadth::narrow,
               [=](const Frame& frame) {
                 return std::ranges::any_of(frame.plan.invocations(), compares);
               },
               {[=](Frame& frame) {
                 for_each_invocation(frame.plan, [&](Invocation& each) {
                   if (compares(&each)) each.textures.clear();
                 });
               }}),
          need_of_texture(
              "mipmapped_texture", "a mipmapped texture",
              [](const Texture& each) { return each.kind == TextureKind::mipmapped; },
              [](Texture& each) { each.kind = TextureKind::flat; }),
          need_of_texture(
              "sampler_addressing", "a sampler that repeats or has a border",
              [](const Texture& each) { return each.repeats || each.has_border; },
              [](Texture& each) { each.repeats = each.has_border = false; }),
          need("linear_filter", "a linear filter", Breadth::narrow,
               [=](const Frame& frame) {
                 return filtered_texture.is_in(frame, {}) || filtered_blit.is_in(frame, {});
               },
               {nearest, all_of({without_scaling, nearest})}),
          need("texture", "a texture", Breadth::common,
               [=](const Frame& frame) {
                 return std::ranges::any_of(frame.plan.invocations(), has_textures);
               },
               {[=](Frame& frame) {
                 for_each_draw(frame.plan, [](Draw& draw) { draw.textures.clear(); });
                 for (Operation& each : frame.plan.operations) {
                   if (is_a<Dispatch>(each) && has_textures(&std::get<Dispatch>(each))) drop(each);
                 }
               }})};
}

}  // namespace tileproof::explain
