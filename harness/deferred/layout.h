#pragma once

#include "program/library.h"

namespace tileproof {

// A G-buffer layout, with the programs generated from it.
struct Layout : Packing {
  std::string name;
  std::string hash;
  std::vector<int> samples;
  std::vector<Precision> precisions;
  std::vector<std::string> classes;
  Format lighting_format = Format::R16G16B16A16_SFLOAT;
  std::optional<Format> depth_format;
  bool position_from_depth = false;
  Library programs;
  bool is_builtin = false;  // Its bundle is inside the runner.
  // The names of the engine's own, by what they stand in for: pack, unpack or repack.
  std::map<std::string, std::string> functions;
  // The same with generated functions in place of the engine's. Bundles of format 1 have none.
  std::shared_ptr<const Layout> generated;
};

// With this depth format, if its class is in stencil and it names none.
Layout with_stencil_of(Layout layout, Format depth_stencil_format);

// Reading refuses an unsound one.
void transfer(Archive& archive, Layout& layout);

}  // namespace tileproof
