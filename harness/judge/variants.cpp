#include "judge/variants.h"

#include <algorithm>

#include "base/text.h"

namespace tileproof {

Variants on(std::initializer_list<Path> paths) {
  Variants variants;
  for (const Path path : paths) variants.push_back({path});
  return variants;
}

Variants every_path() {
  Variants variants;
  for (const Path path : every<Path>()) variants.push_back({path});
  return variants;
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

bool Listing::is_quick(const Variant& variant) const {
  if (!quick_ || (variant.path != Path::subpass && !quick_->on_every_path)) return false;
  std::vector<std::string> spellings;
  for (const auto& each : variant.labels) spellings.push_back(each.second);
  spellings.push_back(joined(spellings, "_"));
  return quick_->labels.empty() ||
         std::ranges::find_first_of(spellings, quick_->labels) != spellings.end();
}

}  // namespace tileproof
