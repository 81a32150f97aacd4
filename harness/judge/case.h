#pragma once

#include "base/random.h"
#include "base/text.h"
#include "deferred/bundle.h"
#include "judge/goldens.h"
#include "judge/trial.h"

// All that a file in cases/ needs. docs/adding-a-case.md shows how to use it.
namespace tileproof {

// In the order in which they run.
enum class Group {
  RoundTrip,
  Parity,
  Banding,
  Decal,
  Merge,
  Normal,
  Reuse,
  Filter,
  Precision,
  Msaa,
  LoadStore,
  Tile,
  Visibility,
  Geometry,
  Subresource,
  Multiview,
  Engine,
  Recording,
  Shader
};

struct CaseDefinition {
  Group group;
  const char* name;
  bool takes_any_layout;
  Listing (*listing)(const Layout& layout);
  void (*body)(Trial& t);
};

bool define_case(const CaseDefinition& definition);
}  // namespace tileproof

#define TILEPROOF_CASE(group, name, takes_any_layout, ...)                                     \
  void group##_##name(Trial& t);                                                               \
  const bool group##_##name##_is_defined =                                                     \
      define_case({Group::group, #group "." #name, takes_any_layout,                           \
                   []([[maybe_unused]] const Layout& layout) { return Listing(__VA_ARGS__); }, \
                   group##_##name});                                                           \
  void group##_##name(Trial& t)

// Takes its variants, each named Group.name/path_label_label, then any of quick(), about() and
// Slow{}.
#define CASE(group, name, ...) TILEPROOF_CASE(group, name, false, __VA_ARGS__)
// A case that also runs on a user's layout. Its variants may depend on `layout`.
#define LAYOUT_CASE(group, name, ...) TILEPROOF_CASE(group, name, true, __VA_ARGS__)
