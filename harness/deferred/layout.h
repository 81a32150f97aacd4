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
};

// Reading refuses an unsound one.
void transfer(Archive& archive, Layout& layout);

}  // namespace tileproof
