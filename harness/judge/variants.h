#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/path.h"

namespace tileproof {

// One way in which a case's variants differ. Each label becomes part of a name, for good.
template <class T>
struct Axis {
  std::string name;
  std::vector<std::pair<std::string, T>> options;

  template <class Predicate>
  Axis where(Predicate is_wanted) const {
    Axis some = *this;
    std::erase_if(some.options, [&](const auto& option) { return !is_wanted(option.second); });
    return some;
  }
};

struct Variant {
  Path path = Path::sampled;
  std::vector<std::pair<std::string, std::string>> labels;  // Axis name and label, in order.
};

// Paths vary fastest, so that the six renderings of a frame share one run of the reference.
using Variants = std::vector<Variant>;

Variants on(std::initializer_list<Path> paths);
Variants every_path();
Variants combine(const Variants& variants, const std::string& axis,
                 const std::vector<std::string>& labels);

template <class T>
Variants operator*(const Variants& variants, const Axis<T>& axis) {
  std::vector<std::string> labels;
  labels.reserve(axis.options.size());
  for (const auto& option : axis.options) labels.push_back(option.first);
  return combine(variants, axis.name, labels);
}

// For a case that does not apply to some layouts.
inline Variants only_if(bool applies, const Variants& variants) {
  return applies ? variants : Variants{};
}

}  // namespace tileproof
