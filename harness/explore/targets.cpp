#include "explore/targets.h"

#include <bit>

#include "base/text.h"
#include "plan/levels.h"

namespace tileproof::explore {
namespace {

// An image gets no levels or layers that it does not need once there are so many.
constexpr int kPlanesToSpare = 40;

Size random_sides(Sketch& sketch) {
  Dice& dice = sketch.dice;
  // Primes, so that no tile lines up with a cell.
  if (sketch.has(Feature::phone_sized))
    return {dice.pick({79, 83, 89, 97}), dice.pick({79, 83, 89})};
  if (sketch.has(Feature::tiny)) return {dice.from(1, 7), dice.from(1, 7)};
  const bool is_odd = sketch.has(Feature::odd_size);
  if (sketch.has(Feature::long_sides)) {
    const Size size = is_odd ? Size{dice.from(129, 300), dice.from(17, 24)} : Size{256, 32};
    return dice.one_in(2) ? size : Size{size.height, size.width};
  }
  if (!is_odd) return {dice.pick({32, 32, 64}), 32};
  const int least = sketch.has(Feature::many_primitives) ? 24 : 17;
  return {dice.from(least, dice.one_in(4) ? 80 : 48), dice.from(least, dice.one_in(6) ? 70 : 36)};
}

void add_depth_and_stencil(Sketch& sketch, Targets& targets, const ImageSpec& wanted) {
  const int view = add_random_image(sketch, wanted);
  if (is_depth(wanted.format)) targets.depth = view;
  if (has_stencil(wanted.format)) targets.stencil = view + is_depth(wanted.format);
}

// No draw can be judged through it, but it makes the image one of mutable format.
void add_view_of_other_format(Plan& plan, int view) {
  View other = plan.views[view];
  other.name = plan.unused_name(other.name + " as sRGB");
  other.format = Format::R8G8B8A8_SRGB;
  plan.views.push_back(std::move(other));
}

}  // namespace

Size random_size(Sketch& sketch) {
  const Size size = random_sides(sketch);
  const int side = std::min(size.width, size.height);
  return sketch.has(Feature::cube) ? Size{side, side} : size;
}

int random_samples(Sketch& sketch) {
  if (sketch.has(Feature::rare_samples)) return sketch.dice.pick({2, 8});
  return sketch.has(Feature::msaa) ? 4 : 1;
}

Format random_colour_format(Sketch& sketch) {
  using enum Format;
  if (!sketch.uses(Feature::formats, 75)) return R8G8B8A8_UNORM;
  if (sketch.uses(Feature::rare_formats, 45)) {
    return sketch.dice.pick({B10G11R11_UFLOAT_PACK32, B10G11R11_UFLOAT_PACK32, R8G8B8A8_SNORM,
                             R16G16_UNORM, R16G16_SNORM, R16_UNORM, R16G16B16A16_UNORM,
                             R4G4B4A4_UNORM_PACK16, R5G5B5A1_UNORM_PACK16,
                             A2R10G10B10_UNORM_PACK32});
  }
  if (sketch.dice.one_in(5)) {
    return sketch.dice.pick({R8G8B8A8_UINT, R8G8B8A8_UINT, R8_UINT, R8G8_UINT, R16_UINT,
                             R16G16_UINT, R16G16B16A16_UINT, R32_UINT, R32G32_UINT});
  }
  if (!sketch.has(Feature::msaa) && sketch.dice.one_in(8))
    return sketch.dice.pick({R32_SFLOAT, R32G32_SFLOAT, R32G32B32A32_SFLOAT, R32G32B32A32_UINT});
  return sketch.dice.pick({R8G8B8A8_SRGB, R8G8B8A8_SRGB, B8G8R8A8_UNORM, B8G8R8A8_SRGB, R8_UNORM,
                           R8G8_UNORM, A2B10G10R10_UNORM_PACK32, A2B10G10R10_UNORM_PACK32,
                           R16G16B16A16_SFLOAT, R16G16B16A16_SFLOAT, R16G16_SFLOAT, R16_SFLOAT,
                           R5G6B5_UNORM_PACK16, A1R5G5B5_UNORM_PACK16});
}

Format random_depth_format(Sketch& sketch, bool with_stencil) {
  using enum Format;
  if (!with_stencil) {
    return sketch.has(Feature::rare_depth_format) ? X8_D24_UNORM_PACK32
                                                  : sketch.dice.pick({D16_UNORM, D32_SFLOAT});
  }
  if (!sketch.has(Feature::rare_depth_format)) return sketch.depth_stencil_format;
  if (!sketch.has(Feature::on_chip) && sketch.dice.one_in(3)) return S8_UINT;
  return sketch.depth_stencil_format == D24_UNORM_S8_UINT ? D32_SFLOAT_S8_UINT : D24_UNORM_S8_UINT;
}

Vec4 random_clear_value(Sketch& sketch, int view, bool may_be_rough) {
  Dice& dice = sketch.dice;
  const Format format = sketch.plan().format_of(view);
  if (format == Format::S8_UINT) return {dice.pick<double>({0, 0, 1, 2, 0x81, 0xff})};
  if (is_depth(format)) {
    if (dice.one_in(sketch.has(Feature::depth_tests) ? 2 : 6))
      return {dice.from(4, 11) / 16. + 0.03};
    return {sketch.has(Feature::reversed_depth) ? 0.0 : 1.0};
  }
  // Hardware has fast clears for these.
  if (dice.one_in(3))
    return level_value(format, dice.pick<Codes>({{0, 0, 0, 0}, {0, 0, 0, 7}, {7, 7, 7, 7}}));
  if (info(format).is_integer() || !may_be_rough || !sketch.uses(Feature::noise))
    return level_value(format, {dice.next(), dice.next(), dice.next(), dice.next()});
  sketch.roughen(view);
  const auto any = [&] { return dice.below(1024) / 1024.0; };
  return {any(), any(), any(), any()};
}

int add_random_image(Sketch& sketch, ImageSpec wanted) {
  Dice& dice = sketch.dice;
  Plan& plan = sketch.plan();
  const bool has_room = plan.plane_of_buffer(0) < kPlanesToSpare;
  const bool is_plain = !has_room || wanted.samples > 1;
  const int needed_layers = wanted.layers;
  int level = 0;
  if (!is_plain && wanted.size.width == wanted.size.height && sketch.uses(Feature::cube)) {
    wanted.is_cube = true;
    wanted.layers = 6;
  } else if (has_room && sketch.uses(Feature::layers)) {
    wanted.layers += dice.from(1, 2);
  }
  if (!is_plain && sketch.uses(Feature::levels)) {
    level = wanted.is_cube ? 0 : dice.pick({0, 1, 1, 1, 2});
    const int odd_part = dice.below(size_t{1} << level);
    wanted.size = {(wanted.size.width << level) + odd_part,
                   (wanted.size.height << level) + odd_part};
    const auto most = std::bit_width<unsigned>(std::max(wanted.size.width, wanted.size.height));
    wanted.levels = std::min<int>(level + dice.from(level == 0 ? 2 : 1, 3), most);
  }
  const int layer = dice.from(0, wanted.layers - needed_layers);
  const int first = plan.add_image(std::move(wanted));
  return level == 0 && layer == 0 ? first : plan.add_view(first, level, layer);
}

Targets add_main_targets(Sketch& sketch) {
  Dice& dice = sketch.dice;
  Targets targets{random_size(sketch), sketch.has(Feature::on_chip) ? 1 : random_samples(sketch)};
  if (sketch.has(Feature::multiview))
    targets.view_mask = dice.pick<uint8_t>({0b11, 0b11, 0b11, 0b1, 0b10, 0b101, 0b111, 0b1111});
  if (sketch.has(Feature::render_area)) targets.area = dice.part_of(whole(targets.size));
  ImageSpec wanted{.size = targets.size,
                   .samples = targets.samples,
                   .layers = std::max<int>(std::bit_width(targets.view_mask), 1)};
  int count = 1;
  if (sketch.has(Feature::attachments)) count = dice.pick({2, 2, 2, 3, 3, 4});
  if (sketch.has(Feature::many_attachments)) count = dice.pick({5, 6, 7, 8, 8});
  if (sketch.has(Feature::shadow_map)) count = std::max(count, 2);
  if (sketch.recipe.genre == Genre::walk && sketch.has(Feature::depth_only)) count = 0;
  for (int i = 0; i < count; ++i) {
    wanted.name = text("colour {}", i);
    wanted.format = random_colour_format(sketch);
    // It keeps all the bits of what a step relays.
    if (i == 0 && sketch.has(Feature::relay))
      wanted.format =
          targets.samples > 1 ? Format::R16G16B16A16_SFLOAT : Format::R32G32B32A32_SFLOAT;
    const int view = targets.colours.emplace_back(add_random_image(sketch, wanted));
    if (wanted.format == Format::R8G8B8A8_UNORM && sketch.uses(Feature::other_format_view))
      add_view_of_other_format(sketch.plan(), view);
  }
  if (!sketch.has(Feature::depth)) return targets;
  wanted.name = "depth";
  wanted.format = random_depth_format(sketch, sketch.has(Feature::stencil));
  add_depth_and_stencil(sketch, targets, wanted);
  return targets;
}

Targets add_side_target(Sketch& sketch, const std::string& name, Format format) {
  Targets targets{{sketch.dice.from(17, 32), sketch.dice.from(17, 24)}};
  const ImageSpec wanted{name, format, targets.size};
  if (is_color(format)) {
    targets.colours = {add_random_image(sketch, wanted)};
  } else {
    add_depth_and_stencil(sketch, targets, wanted);
  }
  return targets;
}

bool mixes_everywhere(Format format) {
  return is_color(format) && !info(format).is_integer() && info(format).channels[0].bits < 32;
}

bool has_plain_bits(Format format) {
  const Channel& channel = info(format).channels[0];
  return is_color(format) &&
         (info(format).is_integer() || (channel.numeric == Numeric::unorm && channel.bits == 8));
}

}  // namespace tileproof::explore
