#include "deferred/layout.h"

#include "base/archive.h"

namespace tileproof {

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
    transfer_members(members.archive, members.value);
  });
  if (is_color(layout.lighting_format) &&
      is_depth(layout.depth_format.value_or(Format::D16_UNORM))) {
    return;
  }
  archive.refuse("it needs a colour format for lighting, and a depth format for depth");
}

}  // namespace tileproof
