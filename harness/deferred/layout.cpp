#include "deferred/layout.h"

#include "base/archive.h"

namespace tileproof {

Layout with_stencil_of(Layout layout, Format depth_stencil_format) {
  if (!layout.class_in_stencil() || layout.depth_format) return layout;
  layout.depth_format = depth_stencil_format;
  if (layout.generated) {
    layout.generated =
        std::make_shared<const Layout>(with_stencil_of(*layout.generated, depth_stencil_format));
  }
  return layout;
}

void transfer(Archive& archive, Layout& layout) {
  archive.object("layout", layout, [](Members<Layout> members) {
    members.required("name", &Layout::name);
    members.required("hash", &Layout::hash);
    members.required("samples", &Layout::samples, "", list_of(ByType{}, {1, 8}));
    members.required("precisions", &Layout::precisions, "", list_of(ByType{}, {1, 8}));
    members.required("classes", &Layout::classes);
    members.required("lighting_format", &Layout::lighting_format);
    members.required("depth_format", &Layout::depth_format);
    members.required("position_from_depth", &Layout::position_from_depth);
    members.optional("functions", &Layout::functions);
    transfer_members(members.archive, members.value);
  });
  if (layout.class_in_stencil() && layout.depth_format && !has_stencil(*layout.depth_format))
    archive.refuse("its class is in stencil, and its depth format has none");
  if (is_color(layout.lighting_format) &&
      is_depth(layout.depth_format.value_or(Format::D16_UNORM))) {
    return;
  }
  archive.refuse("it needs a colour format for lighting, and a depth format for depth");
}

}  // namespace tileproof
