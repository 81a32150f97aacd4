#include "explore/textures.h"

#include "explore/meshes.h"
#include "explore/targets.h"
#include "plan/probe.h"

namespace tileproof::explore {
namespace {

Texture add_material(Sketch& sketch) {
  using enum TextureKind;
  Dice& dice = sketch.dice;
  const TextureKind kind = dice.pick({flat, flat, mipmapped, mipmapped, mipmapped, array, cube});
  ImageSpec image{"material", random_colour_format(sketch), {dice.from(3, 20), dice.from(3, 16)}};
  if (info(image.format).is_integer()) image.format = Format::R8G8B8A8_SRGB;
  if (kind == mipmapped) {
    image.size = dice.pick<Size>({{32, 32}, {32, 16}, {37, 21}});
    image.levels = dice.from(3, 6);
  }
  if (kind == array) image.layers = dice.from(2, 4);
  if (kind == cube) {
    image.size = {4, 4};
    image.layers = 6;
    image.is_cube = true;
  }
  Plan& plan = sketch.plan();
  const int view = plan.add_image(std::move(image));
  const bool starts_later = (kind == mipmapped || kind == array) && dice.one_in(4);
  return {.view = starts_later ? plan.add_view(view, kind == mipmapped, kind == array) : view,
          .kind = kind};
}

void add_random_sampler(Dice& dice, Texture& texture, bool can_filter) {
  if (texture.kind == TextureKind::cube) return;
  if (can_filter) texture.filter = dice.any<Filter>();
  if (can_filter && texture.kind == TextureKind::mipmapped)
    texture.between_levels = dice.any<Filter>();
  texture.repeats = dice.one_in(2);
  texture.has_border = !texture.repeats && dice.one_in(3);
}

// A quad over one face, which turns slowly enough for the reference to know each texel.
Mesh facing_a_cube(Dice& dice, Size target, Rect area) {
  const int axis = dice.below(3);
  const double sign = dice.one_in(2) ? 1 : -1;
  std::array<Vec3, 4> directions{};
  for (int corner = 0; corner < 4; ++corner) {
    directions[corner][axis] = sign;
    directions[corner][(axis + 1) % 3] = (corner % 2 ? 1 : -1) * std::min(area.width, 12) / 16.0;
    directions[corner][(axis + 2) % 3] = (corner / 2 ? 1 : -1) * std::min(area.height, 12) / 16.0;
  }
  return FlatMesh(target).curved_quad(area, random_depth(dice), 0, directions).mesh();
}

Mesh textured_mesh(Sketch& sketch, const Texture& texture) {
  Dice& dice = sketch.dice;
  const Plan& plan = sketch.plan();
  const Size target = plan.size_of(sketch.pass());
  const Rect area = dice.part_of(whole(target));
  if (texture.kind == TextureKind::cube) return facing_a_cube(dice, target, area);
  const Size size = plan.size_of(texture.view);
  const double texels_per_pixel = texture.kind == TextureKind::mipmapped
                                      ? dice.pick({0.4, 0.8, 1.6, 3.2, 6.4})
                                      : dice.pick({0.25, 0.5, 1.0, 1.0, 1.6});
  const Point from{dice.from(-3, 2) * 1.0 / size.width, dice.from(-3, 2) * 1.0 / size.height};
  const Point to{from.x + texels_per_pixel * area.width / size.width,
                 from.y + texels_per_pixel * area.height / size.height};
  const int layer = dice.below(plan.image_of(texture.view).layers);
  return FlatMesh(target).textured_quad(area, random_depth(dice), from, to, layer).mesh();
}

}  // namespace

std::vector<int> pictures_outside_pass(Sketch& sketch) {
  const Plan& plan = sketch.plan();
  const Pass& pass = sketch.pass();
  std::vector<int> attached = plan.planes_of(pass);
  std::vector<int> views = sketch.pictures;
  std::erase_if(views, [&](int view) {
    // The layers between those of a view mask count as attached.
    return !is_color(plan.format_of(view)) || std::ranges::count(attached, plan.plane_of(view)) ||
           (pass.view_mask && plan.image_of(view).layers > 1);
  });
  return views;
}

Draw random_textured_draw(Sketch& sketch) {
  Dice& dice = sketch.dice;
  const Plan& plan = sketch.plan();
  std::vector<int> pictures = pictures_outside_pass(sketch);
  std::erase_if(pictures, [&](int view) {
    return plan.image_of(view).samples > 1 || info(plan.format_of(view)).is_integer();
  });
  Texture texture =
      pictures.empty() || dice.one_in(4) ? add_material(sketch) : Texture{dice.pick(pictures)};
  add_random_sampler(dice, texture, mixes_everywhere(plan.format_of(texture.view)));
  const Mesh mesh = textured_mesh(sketch, texture);
  const bool has_levels = texture.kind == TextureKind::mipmapped;
  const bool is_explicit = has_levels && dice.one_in(3);
  const float lod = has_levels ? dice.pick({0.0F, 0.0F, 1.25F, 2.0F, -1.0F}) : 0;
  const Effect effect = sketch.uses(Feature::discard) ? Effect::alpha_test : Effect::none;
  return Probe::textured(mesh, texture, lod, is_explicit, effect);
}

Draw random_shadowed_draw(Sketch& sketch, int map, Shared<Mesh> mesh) {
  Dice& dice = sketch.dice;
  const Size size = sketch.plan().size_of(sketch.pass());
  Draw draw = draw_of(Program::wanted_reader({"shadowed"}), std::move(mesh));
  Texture texture{.view = map,
                  .compare = dice.pick({Compare::less, Compare::less_or_equal, Compare::greater,
                                        Compare::greater_or_equal})};
  add_random_sampler(dice, texture, true);
  draw.textures = {texture};
  const double span = dice.pick({0.75, 1.0, 1.5});
  draw.constants = {
      {"to_map", {span / size.width, span / size.height, dice.from(-8, 2) / 64.0, 1.0 / 64}},
      {"receiver", {0.25 / size.width, 0.5 / size.height, dice.from(2, 14) / 64.0}}};
  return draw;
}

}  // namespace tileproof::explore
