#include "reference/banding.h"

#include "reference/render.h"

namespace tileproof::reference {
namespace {

void copy_bits(const Slice& slice, const Image& from, Image& to) {
  const uint32_t mask = all_ones(slice.bits) << slice.shift;
  for (size_t texel = 0; texel < to.texel_count(); ++texel) {
    Codes codes = to.codes(texel);
    codes[slice.channel] =
        (codes[slice.channel] & ~mask) | (from.codes(texel)[slice.channel] & mask);
    to.set_codes(texel, codes);
  }
}

}  // namespace

bool can_unquantise(const Layout& layout) {
  return layout.field_with(Role::normal) && layout.attachments.size() < 7;
}

Layout with_float_normals(Layout layout) {
  const auto attachment = static_cast<int>(layout.attachments.size());
  layout.attachments.push_back({"normals", Format::R32G32B32A32_SFLOAT});
  layout.shaders.clear();
  for (Field& field : layout.fields) {
    if (field.role != Role::normal) continue;
    field.encoding = Encoding::normal;
    field.components.clear();
    for (int c = 0; c < 3; ++c) field.components.push_back({{{attachment, c, 0, 32}}, 32, true});
  }
  return layout;
}

Image unquantised_lighting(Frame frame) {
  const Layout layout = with_float_normals(*frame.layout);
  frame.layout = &layout;
  return render({.plan = plan_of(frame), .ideal_only = true}).images[kLighting].ideal;
}

std::vector<std::shared_ptr<const Expected>> lighting_of_legal_normals(
    const Plan& plan, const Expected& geometry, const std::vector<Image>& before_lighting) {
  const std::vector<Component>& components = plan.layout->field_with(Role::normal)->components;
  std::vector<std::shared_ptr<const Expected>> results;
  for (uint32_t highs = 0; highs < 1U << components.size(); ++highs) {
    Request request{plan, plan.steps().size() - 1, SIZE_MAX, before_lighting};
    request.start_is_exact = true;
    for (size_t i = 0; i < components.size(); ++i) {
      for (const Slice& slice : components[i].slices) {
        const ExpectedImage& legal = geometry.images[slice.slot()];
        copy_bits(slice, (highs >> i) & 1 ? legal.high : legal.low, request.start[slice.slot()]);
      }
    }
    results.push_back(render_cached(std::move(request)));
  }
  return results;
}

}  // namespace tileproof::reference
