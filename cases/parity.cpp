// Fixed scenes, which must look the same on every path and like their golden images.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

Frame gallery(const Layout& layout) { return {&layout, scenes::gallery({240, 150})}; }

Frame overlap(const Layout& layout) { return {&layout, scenes::overlap()}; }

Frame decals(const Layout& layout) {
  Frame frame{&layout, scenes::gallery({128, 80})};
  std::vector<DecalMethod> methods;
  for (const auto& option : decal_methods_of(layout).options) methods.push_back(option.second);
  frame.decals = scenes::stacked_decals(frame.scene.size, methods);
  return frame;
}

struct FixedScene {
  const char* name;
  Frame (*frame)(const Layout&);
};
const Axis<FixedScene> kScene{"scene",
                              {{"gallery", {"gallery", gallery}},
                               {"overlap", {"overlap", overlap}},
                               {"decals", {"decals", decals}}}};

const Golden kGoldens[]{{"gallery", [] { return plan_of(gallery(builtin_layout("compact"))); }},
                        {"overlap", [] { return plan_of(overlap(builtin_layout("compact"))); }},
                        {"decals", [] { return plan_of(decals(builtin_layout("compact"))); }}};

Axis<FixedScene> scenes_for(const Layout& layout) {
  return kScene.where([&](const FixedScene& scene) {
    return scene.frame != decals || !decal_methods_of(layout).options.empty();
  });
}

// Each scene matches the reference stage by stage, its golden, and the path without fetch.
LAYOUT_CASE(Parity, scene, every_path() * scenes_for(layout)) {
  const Plan plan = plan_of(t[kScene].frame(t.layout()));
  const Judged got = t.verify(plan);
  t.expect_golden(got, t[kScene].name);
  if (t.path() == Path::sampled) return;
  const Judged sampled = t.verify(plan, Path::sampled);
  t.expect(same_picture(sampled.lit(), got.lit(), "the picture differs from the sampled path's"));
}

}  // namespace
}  // namespace tileproof
