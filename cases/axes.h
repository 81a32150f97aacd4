#pragma once

#include "judge/case.h"

// The axes that several groups share.
namespace tileproof {

extern const Axis<Precision> kPrecision;
extern const Axis<int> kMsaa;
extern const Axis<int> kOneOrFourSamples;
extern const Axis<DecalMethod> kDecalMethod;
extern const Axis<Format> kDepthFormat;
extern const Axis<Format> kFormat;  // Every colour format that a case names.

Axis<Format> formats(std::initializer_list<Format> wanted);
Axis<Precision> precisions_of(const Layout& layout);
// Those of an axis's sample counts that a layout lists.
Axis<int> samples_of(const Layout& layout, const Axis<int>& axis = kMsaa);
// The ways in which a layout's decals can be drawn; none if it has no field for them.
Axis<DecalMethod> decal_methods_of(const Layout& layout, bool colour_only = true);

}  // namespace tileproof
