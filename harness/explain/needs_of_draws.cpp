// State and meshes.
#include <algorithm>
#include <utility>

#include "explain/need_parts.h"
#include "explain/plain.h"

namespace tileproof::explain {
namespace {

constexpr size_t kManyPrimitives = 1000;

using DrawChange = std::function<void(Draw&)>;

// A draw has it if `has_it` says so, and only such a draw is changed.
Need need_of_draw(std::string name, std::string title, Breadth breadth,
                  const std::function<bool(const Draw&)>& has_it,
                  const std::vector<DrawChange>& changes) {
  std::vector<Edit> removals;
  for (const DrawChange& change : changes) {
    removals.push_back(on_draws([=](Draw& draw) {
      if (has_it(draw)) change(draw);
    }));
  }
  return need(
      std::move(name), std::move(title), breadth,
      [=](const Frame& frame) { return any_draw(frame.plan, has_it); }, removals);
}

template <class Member>
Need need_of_member(std::string name, std::string title, Breadth breadth, Member Draw::* member) {
  static const Draw usual;
  return need_of_draw(std::move(name), std::move(title), breadth,
                      [=](const Draw& draw) { return draw.*member != usual.*member; },
                      {[=](Draw& draw) { draw.*member = usual.*member; }});
}

Need need_of_target(std::string name, std::string title, bool (*has_it)(const Target&),
                    void (*change)(Target&)) {
  return need_of_draw(std::move(name), std::move(title), Breadth::middling,
                      [=](const Draw& draw) { return std::ranges::any_of(draw.targets, has_it); },
                      {[=](Draw& draw) {
                        for (Target& each : draw.targets) {
                          if (has_it(each)) change(each);
                        }
                      }});
}

DrawChange on_mesh(const std::function<void(Mesh&)>& change) {
  return [=](Draw& draw) {
    Mesh mesh = *draw.mesh;
    change(mesh);
    draw.mesh = std::move(mesh);
  };
}

void make_list(Mesh& mesh) {
  Mesh list = mesh;
  list.vertices.clear();
  list.restarts.clear();
  list.topology = mesh.corner_count() == 2 ? Topology::lines : Topology::triangles;
  for (const Corners corners : mesh.primitives()) {
    for (int i = 0; i < mesh.corner_count(); ++i)
      list.vertices.push_back(mesh.vertices[corners[i]]);
  }
  mesh = std::move(list);
}

void make_triangle(Draw& draw) {
  draw.mesh = plain_mesh(Cover::half, std::clamp(draw.mesh->vertices[0].position[2], 0.F, 0.99F));
  draw.line_width = 1;
}

bool has_perspective(const Draw& draw) {
  for (size_t v = 0; v < draw.mesh->vertices.size(); ++v) {
    const Vec4 clip = draw.mesh->clip_position(v);
    if (clip[3] != 1 || clip[2] < 0 || clip[2] > 1) return true;
  }
  return false;
}

void flatten(Mesh& mesh) {
  for (size_t v = 0; v < mesh.vertices.size(); ++v) {
    const Vec4 clip = mesh.clip_position(v);
    const auto along = [&](int axis, double least, double most) {
      return static_cast<float>(std::clamp(clip[axis] / std::max(clip[3], 0x1p-10), least, most));
    };
    mesh.vertices[v].position = {along(0, -2, 2), along(1, -2, 2), along(2, 0x1p-5, 1 - 0x1p-5)};
  }
  mesh.transform = kIdentity;
  mesh.unorm16_positions = false;
}

bool writes_reversed(const Draw& draw) { return draw.depth.write && direction_of(draw.depth) > 0; }

void mirror_test(Draw& draw) {
  using enum Compare;
  for (const auto& [one, other] : {std::pair{less, greater}, {less_or_equal, greater_or_equal}}) {
    if (draw.depth.test == one || draw.depth.test == other)
      draw.depth.test = draw.depth.test == one ? other : one;
  }
}

void turn_depths_round(Frame& frame) {
  Plan& plan = frame.plan;
  const auto turn = [&](int view, Vec4& value) {
    if (view != kUnused && is_depth(plan.format_of(view))) value[0] = 1 - value[0];
  };
  for_each_clear_value(plan, turn);
  const DrawChange turn_mesh = on_mesh([](Mesh& mesh) {
    if (mesh.transform == kIdentity) {
      for (Vertex& vertex : mesh.vertices) vertex.position[2] = 1 - vertex.position[2];
      return;
    }
    for (int column = 0; column < 4; ++column)
      mesh.transform[4 * column + 2] =
          mesh.transform[4 * column + 3] - mesh.transform[4 * column + 2];
  });
  for_each_draw(plan, [&](Draw& draw) {
    turn_mesh(draw);
    mirror_test(draw);
    draw.depth.slope_bias *= -1;
    draw.depth.constant_bias *= -1;
    draw.depth.bias_clamp *= -1;
  });
}

std::vector<Need> needs_of_depth_and_stencil() {
  using enum Breadth;
  const Edit in_one_direction = on_draws([](Draw& draw) {
    if (writes_reversed(draw)) mirror_test(draw);
  });
  const auto has_masks = [](const std::optional<StencilState>& face) {
    return face && (face->compare_mask != 0xff || face->write_mask != 0xff);
  };
  return {
      need_of_draw("depth_bounds", "the depth bounds test", narrow,
                   [](const Draw& draw) { return draw.depth.bounds.has_value(); },
                   {[](Draw& draw) { draw.depth.bounds.reset(); }}),
      need_of_draw("depth_clamp", "depth clamping", narrow,
                   [](const Draw& draw) { return draw.depth.clamp; },
                   {[](Draw& draw) { draw.depth.clamp = false; }}),
      need_of_draw("depth_bias", "depth bias", narrow,
                   [](const Draw& draw) { return draw.depth.is_biased(); }, {[](Draw& draw) {
                     draw.depth.slope_bias = draw.depth.constant_bias = draw.depth.bias_clamp = 0;
                   }}),
      need("depth_direction_change", "a change of depth direction within a pass", narrow,
           in_a_pass([](auto&, const Pass& pass) { return pass.changes_depth_direction(); }),
           {in_one_direction}),
      need("reversed_depth", "reversed depth", middling,
           [](const Frame& frame) { return any_draw(frame.plan, writes_reversed); },
           {turn_depths_round, in_one_direction}),
      need_of_draw("two_sided_stencil", "two-sided stencil", narrow,
                   [](const Draw& draw) { return draw.back_stencil.has_value(); },
                   {[](Draw& draw) { draw.back_stencil.reset(); },
                    [](Draw& draw) { draw.stencil = std::exchange(draw.back_stencil, {}); }}),
      need_of_draw(
          "stencil_masks", "stencil masks", narrow,
          [=](const Draw& draw) { return has_masks(draw.stencil) || has_masks(draw.back_stencil); },
          {[](Draw& draw) {
            for (auto* face : {&draw.stencil, &draw.back_stencil}) {
              if (*face) (*face)->compare_mask = (*face)->write_mask = 0xff;
            }
          }}),
      need_of_member("stencil_test", "the stencil test", common, &Draw::stencil),
      need_of_draw("depth_test", "the depth test", common,
                   [](const Draw& draw) {
                     return draw.depth.test.value_or(Compare::always) != Compare::always;
                   },
                   {[](Draw& draw) {
                     draw.depth.test =
                         draw.depth.write ? std::optional(Compare::always) : std::nullopt;
                   }}),
      need_of_draw("depth_write", "depth writes", common,
                   [](const Draw& draw) { return draw.depth.write; },
                   {[](Draw& draw) { draw.depth.write = false; }})};
}

std::vector<Need> needs_of_meshes() {
  using enum Breadth;
  const auto keeps_some = [](bool from_the_end) {
    return on_mesh([=](Mesh& mesh) {
      if (!mesh.is_list()) make_list(mesh);
      std::vector<Vertex>& all = mesh.vertices;
      const ptrdiff_t spare =
          std::ssize(all) - static_cast<ptrdiff_t>(kManyPrimitives / 4) * mesh.corner_count();
      from_the_end ? all.erase(all.begin(), all.begin() + spare)
                   : all.erase(all.end() - spare, all.end());
    });
  };
  return {
      need_of_draw("primitive_restart", "primitive restart", narrow,
                   [](const Draw& draw) { return !draw.mesh->restarts.empty(); },
                   {on_mesh([](Mesh& mesh) { mesh.restarts.clear(); })}),
      need_of_draw("strips", "strips or fans", narrow,
                   [](const Draw& draw) { return !draw.mesh->is_list(); }, {on_mesh(make_list)}),
      need_of_draw("lines", "lines", narrow,
                   [](const Draw& draw) { return draw.mesh->corner_count() == 2; },
                   {make_triangle}),
      need_of_draw("points", "points", narrow,
                   [](const Draw& draw) { return draw.mesh->corner_count() == 1; },
                   {make_triangle}),
      need_of_draw("unorm16_positions", "UNORM16 positions", narrow,
                   [](const Draw& draw) { return draw.mesh->unorm16_positions; },
                   {on_mesh([](Mesh& mesh) { mesh.unorm16_positions = false; })}),
      need_of_draw("many_primitives", "draws of many primitives", middling,
                   [](const Draw& draw) {
                     return draw.mesh->vertices.size() >= kManyPrimitives &&
                            draw.mesh->primitives().size() >= kManyPrimitives;
                   },
                   {keeps_some(false), keeps_some(true)}),
      need_of_draw("perspective", "perspective or clipping", common, has_perspective,
                   {on_mesh(flatten)})};
}

}  // namespace

std::vector<Need> needs_of_draws() {
  using enum Breadth;
  std::vector<Need> all{
      need_of_member("occlusion_query", "occlusion queries", narrow, &Draw::query),
      need_of_member("sample_mask", "sample masks", narrow, &Draw::sample_mask),
      need_of_member("alpha_to_coverage", "alpha to coverage", narrow, &Draw::alpha_to_coverage),
      need_of_member("rasterizer_discard", "rasterizer discard", narrow, &Draw::rasterizer_discard),
      need_of_draw("flipped_viewport", "a flipped viewport", narrow,
                   [](const Draw& draw) { return draw.viewport && draw.viewport->flipped; },
                   {[](Draw& draw) { draw.viewport->flipped = false; }}),
      need_of_draw(
          "reversed_viewport", "a reversed depth range", narrow,
          [](const Draw& draw) {
            return draw.viewport && draw.viewport->min_depth > draw.viewport->max_depth;
          },
          {[](Draw& draw) { std::swap(draw.viewport->min_depth, draw.viewport->max_depth); }}),
      need_of_member("viewport", "a custom viewport", middling, &Draw::viewport),
      need_of_member("culling", "culling", middling, &Draw::cull),
      need_of_target(
          "write_mask", "partial write masks",
          [](const Target& each) { return each.mask != 0 && each.mask != kAllChannels; },
          [](Target& each) { each.mask = kAllChannels; }),
      need_of_target(
          "masked_attachment", "a write mask of no channels",
          [](const Target& each) { return each.mask == 0; },
          [](Target& each) { each.mask = kAllChannels; }),
      need_of_target(
          "blending", "blending", [](const Target& each) { return each.op != BlendOp::off; },
          [](Target& each) { each = {each.mask}; })};
  for (const auto part : {needs_of_depth_and_stencil, needs_of_meshes})
    std::ranges::move(part(), std::back_inserter(all));
  return all;
}

}  // namespace tileproof::explain
