#pragma once

#include "judge/case.h"

// The axes that several groups share.
namespace tileproof {

extern const Axis<Precision> kPrecision;
extern const Axis<int> kMsaa;
extern const Axis<int> kOneOrFourSamples;
extern const Axis<bool> kWithColour;
extern const Axis<DecalMethod> kDecalMethod;
extern const Axis<Format> kDepthFormat;
extern const Axis<Format> kFormat;  // Every colour format that a case names.

// State in pipelines, and each way of setting it by command.
const Axis<Ways>& ways_of_state();

// One path for each of the two kinds of pass, where the way of reading matters little.
Variants both_kinds_of_pass();
// A label for each of these words, which is the usual recording but for that way.
Axis<Ways> ways_named(const std::vector<std::string>& words);
Ways ways_of(std::initializer_list<std::string_view> words);

Axis<Format> formats(std::initializer_list<Format> wanted);
Axis<Precision> precisions_of(const Layout& layout);
// Those that can hold what it keeps in stencil.
Axis<Format> depth_formats_of(const Layout& layout);
// Those of an axis's sample counts that a layout lists.
Axis<int> samples_of(const Layout& layout, const Axis<int>& axis = kMsaa);
// The ways in which a layout's decals can be drawn; none if it has no field for them.
Axis<DecalMethod> decal_methods_of(const Layout& layout, bool colour_only = true);

}  // namespace tileproof
