#include "axes.h"

namespace tileproof {

const Axis<Precision> kPrecision{"precision",
                                 {{"highp", Precision::highp},
                                  {"mediump", Precision::mediump},
                                  {"float16", Precision::float16}}};
const Axis<int> kMsaa{"samples", {{"2x", 2}, {"4x", 4}, {"8x", 8}}};
const Axis<int> kOneOrFourSamples{"samples", {{"1x", 1}, {"4x", 4}}};
const Axis<bool> kWithColour{"targets", {{"with_colour", true}, {"depth_only", false}}};
const Axis<DecalMethod> kDecalMethod{"decal",
                                     {{"write_mask", DecalMethod::write_mask},
                                      {"zero_one", DecalMethod::zero_one},
                                      {"fetch", DecalMethod::fetch}}};
const Axis<Format> kDepthFormat{"depth",
                                {{"d16", Format::D16_UNORM},
                                 {"d24", Format::X8_D24_UNORM_PACK32},
                                 {"d32", Format::D32_SFLOAT},
                                 {"d24s8", Format::D24_UNORM_S8_UINT},
                                 {"d32s8", Format::D32_SFLOAT_S8_UINT}}};
const Axis<Format> kFormat{"format",
                           {{"r8", Format::R8_UNORM},
                            {"rgba8", Format::R8G8B8A8_UNORM},
                            {"bgra8", Format::B8G8R8A8_UNORM},
                            {"srgb", Format::R8G8B8A8_SRGB},
                            {"snorm", Format::R8G8B8A8_SNORM},
                            {"rgba8_uint", Format::R8G8B8A8_UINT},
                            {"r32_uint", Format::R32_UINT},
                            {"rgb565", Format::R5G6B5_UNORM_PACK16},
                            {"a1rgb5", Format::A1R5G5B5_UNORM_PACK16},
                            {"rgb5a1", Format::R5G5B5A1_UNORM_PACK16},
                            {"rgba4", Format::R4G4B4A4_UNORM_PACK16},
                            {"rgb10a2", Format::A2B10G10R10_UNORM_PACK32},
                            {"rg11b10f", Format::B10G11R11_UFLOAT_PACK32},
                            {"rg16", Format::R16G16_UNORM},
                            {"rg16f", Format::R16G16_SFLOAT},
                            {"rgba16f", Format::R16G16B16A16_SFLOAT},
                            {"r32f", Format::R32_SFLOAT}}};

Variants both_kinds_of_pass() { return on({Path::subpass, Path::dynamic}); }

Ways ways_of(std::initializer_list<std::string_view> words) {
  Ways ways;
  for (const std::string_view word : words) {
    if (!ways.choose(word)) throw std::logic_error(text("there is no way {}", word));
  }
  return ways;
}

Axis<Ways> ways_named(const std::vector<std::string>& words) {
  Axis<Ways> axis{"way"};
  for (const std::string& word : words) axis.options.emplace_back(word, ways_of({word}));
  return axis;
}

const Axis<Ways>& ways_of_state() {
  static const Axis<Ways> axis =
      ways_named({"static_state", "dynamic_state", "extended_state", "extended_state3"});
  return axis;
}

Axis<Format> formats(std::initializer_list<Format> wanted) {
  return kFormat.where([&](Format format) { return std::ranges::count(wanted, format); });
}

Axis<Precision> precisions_of(const Layout& layout) {
  return kPrecision.where([&](Precision p) { return std::ranges::count(layout.precisions, p); });
}

Axis<Format> depth_formats_of(const Layout& layout) {
  return kDepthFormat.where(
      [&](Format each) { return has_stencil(each) || !layout.class_in_stencil(); });
}

Axis<int> samples_of(const Layout& layout, const Axis<int>& axis) {
  return axis.where([&](int n) { return n == 1 || std::ranges::count(layout.samples, n); });
}

Axis<DecalMethod> decal_methods_of(const Layout& layout, bool colour_only) {
  const bool has_field = std::ranges::any_of(layout.fields, [&](const Field& field) {
    return field.decals && (!colour_only || field.role == Role::albedo);
  });
  return kDecalMethod.where([&](DecalMethod method) {
    return method == DecalMethod::fetch ? has_field
                                        : blendable_decal_channels(layout, colour_only) != 0;
  });
}

}  // namespace tileproof
