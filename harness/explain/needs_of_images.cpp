// Formats, samples, sizes, levels and layers.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "explain/need_parts.h"
#include "plan/traits.h"

namespace tileproof::explain {
namespace {

using ImageTest = std::function<bool(const ImageSpec&)>;

constexpr Format kUsualColour = Format::R8G8B8A8_UNORM;
constexpr std::array kDepthFormats{Format::D16_UNORM, Format::D32_SFLOAT,
                                   Format::X8_D24_UNORM_PACK32, Format::D24_UNORM_S8_UINT,
                                   Format::D32_SFLOAT_S8_UINT};

std::function<bool(const Frame&)> in_an_image(const ImageTest& holds) {
  return [=](const Frame& frame) { return std::ranges::any_of(frame.plan.images, holds); };
}

// Without a format, the images go.
Edit reformatting(const ImageTest& is_chosen, std::optional<Format> format) {
  return [=](Frame& frame) {
    for (int image = 0; image < std::ssize(frame.plan.images); ++image) {
      if (!is_chosen(frame.plan.images[image])) continue;
      format ? set_format(frame.plan, image, *format) : drop(frame.plan.images[image]);
    }
  };
}

ImageTest has_format_among(const Values& values, bool (*is_kind)(Format)) {
  return [=](const ImageSpec& image) {
    return is_kind(image.format) && is_meant(values, info(image.format).name);
  };
}

// The target of `copy` has 32-bit floats only to show what was read.
bool only_shows(const Plan& plan, const ImageSpec& image) {
  return any_step(plan, [&](const Pass&, const Step& step) {
    const auto copies = [](const Draw* draw) { return draw->program.meaning().name == "copy"; };
    return image.format == Format::R32G32B32A32_SFLOAT &&
           std::ranges::any_of(step.draws(), copies) &&
           &plan.image_of(step.outputs.back()) == &image;
  });
}

Values formats_in(const Frame& frame, bool (*is_kind)(Format)) {
  std::set<std::string> names;
  for (const ImageSpec& image : frame.plan.images) {
    if (is_kind(image.format) && !only_shows(frame.plan, image))
      names.emplace(info(image.format).name);
  }
  return {names.begin(), names.end()};
}

bool is_unusual_colour(Format format) { return is_color(format) && format != kUsualColour; }

Edit recolouring(const Values& values, Format format) {
  return [=](Frame& frame) {
    const Plan& plan = frame.plan;
    const ImageTest has_it = has_format_among(values, is_unusual_colour);
    reformatting([&](auto& image) { return has_it(image) && !only_shows(plan, image); },
                 format)(frame);
  };
}

Need need_of_colour_format() {
  Need own =
      need_with_values("colour_format", "the colour format", Breadth::common,
                       [](const Frame& frame) { return formats_in(frame, is_unusual_colour); });
  own.removals = [](const Values& values) {
    return std::vector{recolouring(values, kUsualColour)};
  };
  own.usual_value = info(kUsualColour).name;
  own.variants = [](const Frame& frame) {
    std::vector<Need::Variant> all;
    // With several, it is not known which of them to vary.
    if (formats_in(frame, is_unusual_colour).size() > 1) return all;
    for (const Format format : known_formats()) {
      if (is_unusual_colour(format))
        all.push_back({std::string(info(format).name), recolouring({}, format)});
    }
    return all;
  };
  return own;
}

// No format of depth is the usual one, so this is a need if any other passes.
Need need_of_depth_format() {
  Need own = need_with_values("depth_format", "the depth format", Breadth::common,
                              [](const Frame& frame) { return formats_in(frame, is_depth); });
  own.cuts.emplace();
  own.removals = [](const Values& values) {
    std::vector<Edit> all;
    for (const Format format : kDepthFormats) {
      if (is_meant(values, info(format).name)) continue;
      const ImageTest has_it = has_format_among(values, is_depth);
      all.push_back(reformatting(
          [=](auto& image) {
            return has_it(image) && has_stencil(image.format) <= has_stencil(format);
          },
          format));
    }
    return all;
  };
  own.variants = [](const Frame& frame) {
    const bool needs_stencil =
        in_an_image([](auto& each) { return has_two_aspects(each.format); })(frame);
    // A format that brings the usage for transfers with it would be two changes.
    const bool minds_usage = frame.recording.ways.usage == way::Usage::least_usage;
    std::vector<Need::Variant> all;
    for (const Format format : kDepthFormats) {
      if (needs_stencil && !has_stencil(format)) continue;
      if (minds_usage && is_read_back_only_by_transfer(format)) continue;
      all.push_back(
          {std::string(info(format).name), reformatting(has_format_among({}, is_depth), format)});
    }
    return all;
  };
  return own;
}

Edit resampling(int samples) {
  return [=](Frame& frame) {
    for (ImageSpec& image : frame.plan.images) {
      if (image.samples > 1) image.samples = samples;
    }
    for (Pass* pass : frame.plan.passes()) {
      if (pass->on_chip_samples)
        pass->on_chip_samples = samples > 1 ? std::optional(samples) : std::nullopt;
    }
  };
}

std::set<int> sample_counts_in(const Frame& frame) {
  std::set<int> counts;
  for (const ImageSpec& image : frame.plan.images) counts.insert(image.samples);
  for (const Pass* pass : frame.plan.passes()) counts.insert(pass->on_chip_samples.value_or(1));
  counts.erase(1);
  return counts;
}

Need need_of_samples() {
  Need own =
      need_with_values("samples", "the sample count", Breadth::middling, [](const Frame& frame) {
        Values all;
        for (const int count : sample_counts_in(frame)) {
          if (count != 4) all.push_back(text("{}x", count));
        }
        return all;
      });
  own.removals = [](const Values&) { return std::vector{resampling(4)}; };
  own.usual_value = "4x";
  own.variants = [](const Frame&) {
    return std::vector<Need::Variant>{{"2x", resampling(2)}, {"8x", resampling(8)}};
  };
  return own;
}

void attach_depth_too(Plan& plan) {
  for (Pass* pass : plan.passes()) {
    const int stencil = plan.stencil_of(*pass);
    if (stencil == kUnused || plan.depth_of(*pass) != kUnused) continue;
    View depth = plan.views[stencil];
    depth.name = plan.unused_name("depth");
    depth.is_stencil = false;
    plan.views.push_back(depth);
    pass->attachments.push_back({static_cast<int>(plan.views.size()) - 1, Load::clear});
  }
}

std::vector<Need> needs_of_aspects() {
  using enum Breadth;
  const ImageTest has_both = [](auto& image) { return has_two_aspects(image.format); };
  const ImageTest is_stencil = [](auto& image) { return image.format == Format::S8_UINT; };
  const ImageTest has_depth = [](auto& image) { return is_depth(image.format); };
  std::vector<Edit> without_stencil;
  std::vector<Edit> with_both;
  for (const Format format : kDepthFormats) {
    if (has_stencil(format)) {
      with_both.push_back(all_of(
          {reformatting(is_stencil, format), [](Frame& frame) { attach_depth_too(frame.plan); }}));
    } else {
      without_stencil.push_back(
          all_of({reformatting(is_stencil, {}), reformatting(has_both, format)}));
    }
  }
  const auto into_colour = [](bool of_stencil) {
    return [=](Frame& frame) {
      for (int image = 0; image < std::ssize(frame.plan.images); ++image) {
        const Format format = frame.plan.images[image].format;
        if (!is_color(format) && has_stencil(format) == of_stencil)
          turn_into_colour(frame.plan, image);
      }
    };
  };
  without_stencil.emplace_back(into_colour(true));
  const auto lacks_depth = [](const Frame& frame) {
    return std::ranges::any_of(frame.plan.passes(), [&](const Pass* pass) {
      return frame.plan.stencil_of(*pass) != kUnused && frame.plan.depth_of(*pass) == kUnused;
    });
  };
  Need depth = need("depth", "a depth attachment", broad, in_an_image(has_depth),
                    {all_of({reformatting(has_both, Format::S8_UINT), reformatting(has_depth, {})}),
                     into_colour(false)});
  depth.cuts = {reformatting(has_depth, {}), into_colour(false)};
  return {
      need("stencil_only", "stencil without depth", narrow, lacks_depth, with_both),
      need("msaa", "MSAA", broad,
           [](const Frame& frame) { return !sample_counts_in(frame).empty(); }, {resampling(1)}),
      need("stencil", "a stencil attachment", broad,
           in_an_image([](auto& image) { return has_stencil(image.format); }), without_stencil),
      depth};
}

std::vector<Need> needs_of_size() {
  constexpr int kTileSide = 32;
  const auto rounding_up = [](bool scales) {
    return [=](Frame& frame) {
      const auto rounded = [](int side) { return (side + kTileSide - 1) / kTileSide * kTileSide; };
      const auto [width, height] = size_of(frame.plan);
      resize(frame.plan, {rounded(width), rounded(height)}, scales);
    };
  };
  const auto making_small = [](bool scales) {
    return [=](Frame& frame) {
      frame.plan.repetition.reset();
      if (!large_size_in(frame.plan)) return;
      const auto [width, height] = size_of(frame.plan);
      resize(frame.plan, {std::max(width / 16, 1), std::max(height / 16, 1)}, scales);
    };
  };
  Need odd = need("odd_size", "a size that is no multiple of 32", Breadth::common,
                  [](const Frame& frame) {
                    const auto [width, height] = size_of(frame.plan);
                    return width % kTileSide != 0 || height % kTileSide != 0;
                  },
                  {rounding_up(false), rounding_up(true)});
  odd.cuts.emplace();
  return {
      need("large_target", "a large target", Breadth::middling,
           [](const Frame& frame) { return frame.plan.repetition || large_size_in(frame.plan); },
           {making_small(true), making_small(false)}),
      odd};
}

}  // namespace

std::vector<Need> needs_of_images() {
  using enum Breadth;
  std::vector<Need> all{
      need("cube", "a cube image", narrow, in_an_image(&ImageSpec::is_cube), {[](Frame& frame) {
             for (ImageSpec& image : frame.plan.images) image.is_cube = false;
             for_each_invocation(frame.plan, [](Invocation& each) {
               for (Texture& texture : each.textures) {
                 if (texture.kind == TextureKind::cube) texture.kind = TextureKind::flat;
               }
             });
           }}),
      need("other_format_view", "a view of another format", narrow,
           [](const Frame& frame) {
             return std::ranges::any_of(frame.plan.views,
                                        [](const View& view) { return view.format.has_value(); });
           },
           {[](Frame& frame) {
             for (View& view : frame.plan.views) view.format.reset();
           }}),
      need("mip_levels", "mip levels", middling,
           in_an_image([](auto& image) { return image.levels > 1; }),
           {[](Frame& frame) { separate_levels(frame.plan); }}),
      need("array_layers", "array layers", middling,
           in_an_image([](auto& image) { return image.layers > 1; }),
           {[](Frame& frame) { separate_layers(frame.plan); }}),
      need_of_samples(),
      need_of_colour_format(),
      need_of_depth_format()};
  for (const auto part : {needs_of_size, needs_of_aspects})
    std::ranges::move(part(), std::back_inserter(all));
  return all;
}

}  // namespace tileproof::explain
