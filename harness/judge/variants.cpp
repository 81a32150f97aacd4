#include "judge/variants.h"

namespace tileproof {

Variants on(std::initializer_list<Path> paths) {
  Variants variants;
  for (const Path path : paths) variants.push_back({path});
  return variants;
}

Variants every_path() {
  return on({Path::sampled, Path::subpass, Path::dynamic, Path::local_read, Path::raster_order,
             Path::tile_image});
}

Variants combine(const Variants& variants, const std::string& axis,
                 const std::vector<std::string>& labels) {
  Variants combined;
  for (const std::string& label : labels) {
    for (const Variant& variant : variants) {
      combined.emplace_back(variant).labels.emplace_back(axis, label);
    }
  }
  return combined;
}

}  // namespace tileproof
