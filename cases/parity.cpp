// Fixed scenes, which must look the same on every path and like their golden images.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

DeferredFrame gallery(const Layout& layout) { return {&layout, scenes::gallery({240, 150})}; }

DeferredFrame overlap(const Layout& layout) { return {&layout, scenes::overlap()}; }

DeferredFrame decals(const Layout& layout) {
  DeferredFrame frame{&layout, scenes::gallery({128, 80})};
  frame.decals = scenes::stacked_decals(frame.scene.size, decal_methods_of(layout).values());
  return frame;
}

struct FixedScene {
  const char* name;
  DeferredFrame (*frame)(const Layout&);
};
const Axis<FixedScene> kScene{"scene",
                              {{"gallery", {"gallery", gallery}},
                               {"overlap", {"overlap", overlap}},
                               {"decals", {"decals", decals}}}};

const Golden kGoldens[]{{"gallery", [] { return lower(gallery(builtin_layout("compact"))); }},
                        {"overlap", [] { return lower(overlap(builtin_layout("compact"))); }},
                        {"decals", [] { return lower(decals(builtin_layout("compact"))); }}};

Axis<FixedScene> scenes_for(const Layout& layout) {
  return kScene.where([&](const FixedScene& scene) {
    return scene.frame != decals || !decal_methods_of(layout).options.empty();
  });
}

// Each scene matches the reference stage by stage, its golden, and the path without fetch.
LAYOUT_CASE(Parity, scene, every_path() * scenes_for(layout), quick_on_every_path({"overlap"})) {
  MatchesGolden golden;
  if (t.layout().is_builtin) golden = {stored_golden(t[kScene].name)};
  t.verify(t[kScene].frame(t.layout()))
      .expect(golden)
      .expect(SamePicture{"the picture differs from the sampled path's", Path::sampled});
}

}  // namespace
}  // namespace tileproof
