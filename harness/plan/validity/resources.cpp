// Images, views and buffers.

#include <algorithm>
#include <bit>
#include <cmath>

#include "plan/validity/parts.h"

namespace tileproof::validity {
namespace {

void check_image(const ImageSpec& image) {
  require(!info(image.format).name.empty(), "it needs a format that the reference knows");
  const auto [width, height] = image.size;
  require(std::min(width, height) >= 1 && std::max(width, height) <= limits::kSide,
          "each side must be from 1 to {}", limits::kSide);
  require(image.samples > 0 && image.samples <= 8 &&
              std::has_single_bit(static_cast<unsigned>(image.samples)),
          "it must have 1, 2, 4 or 8 samples");
  const auto most_levels = static_cast<int>(
      image.samples > 1 ? 1 : std::bit_width(static_cast<unsigned>(std::max(width, height))));
  require(image.levels >= 1 && image.levels <= most_levels, "it can have 1 to {} levels",
          most_levels);
  require(is_index(image.layers, limits::kPlanes + 1) && image.layers > 0,
          "it can have 1 to {} layers", limits::kPlanes);
  const Size period = image.poison_period.value_or(image.size);
  require(whole(image.size).contains(whole(period)), "its poison period must lie within its size");
  require(!image.is_cube || (width == height && image.layers >= 6 && image.samples == 1),
          "a cube is square, with one sample and at least 6 layers");
}

void check_view(const Plan& plan, const View& view) {
  require(is_index(view.image, plan.images.size()), "there is no image {}", view.image);
  const ImageSpec& image = plan.images[view.image];
  require(is_index(view.level, image.levels) && is_index(view.layer, image.layers),
          "its image has no level {} in layer {}", view.level, view.layer);
  require(!view.is_stencil || has_stencil(image.format), "its image has no stencil");
  require(view.is_stencil || image.format != Format::S8_UINT, "its image has only stencil");
  if (!view.format) return;
  require(is_color(image.format) && is_color(*view.format) &&
              info(*view.format).bytes == info(image.format).bytes,
          "it can only have another colour format of the same size");
}

void check_buffer(const Buffer& buffer) {
  require(!buffer.entries->empty(), "it needs an entry");
  require(
      buffer.format == Format::R32G32B32A32_UINT || buffer.format == Format::R32G32B32A32_SFLOAT,
      "its format must be R32G32B32A32_UINT or R32G32B32A32_SFLOAT");
}

template <class Item, class Checker>
void check_each(const std::vector<Item>& items, std::string_view kind, Checker check) {
  require(items.size() <= limits::kViews, "a plan can have up to {} {}s", limits::kViews, kind);
  std::vector<std::string> names;
  for (const Item& item : items) {
    within(kind, item.name, [&] { check(item); });
    names.push_back(item.name);
  }
  require_distinct_names(std::move(names), kind);
}

}  // namespace

void require_distinct_names(std::vector<std::string> names, std::string_view of_what) {
  std::ranges::sort(names);
  for (size_t i = 0; i < names.size(); ++i) {
    require(!names[i].empty() && names[i].size() <= limits::kNameLength,
            "each {} needs a name of 1 to {} bytes", of_what, limits::kNameLength);
    require(i == 0 || names[i] != names[i - 1], "more than one {} is named {}", of_what, names[i]);
  }
}

void require_clear_value(Format format, const Vec4& value) {
  for (int c = 0; c < 4; ++c) {
    const Channel& channel = info(format).channels[std::min(c, info(format).channel_count - 1)];
    if (channel.numeric == Numeric::uint) {
      const uint32_t most = all_ones(c < info(format).channel_count ? channel.bits : 32);
      require(value[c] >= 0 && value[c] <= most && value[c] == std::trunc(value[c]),
              "it must be cleared to whole numbers from 0 to {}", most);
    } else if (is_depth(format)) {
      require(value[c] >= 0 && value[c] <= 1, "depth must be cleared to a value from 0 to 1");
    } else {
      require(std::abs(value[c]) <= 0x1p15, "it must be cleared to values within 32,768 of 0");
    }
  }
}

void check_resources(const Plan& plan) {
  check_each(plan.images, "image", check_image);
  check_each(plan.views, "view", [&](const View& view) { check_view(plan, view); });
  check_each(plan.buffers, "buffer", check_buffer);
  check_each(plan.queries, "occlusion query", [](const Query&) {});
  require(static_cast<size_t>(plan.plane_of_buffer(0)) <= limits::kPlanes,
          "the images can have up to {} levels, layers and aspects between them", limits::kPlanes);
}

}  // namespace tileproof::validity
