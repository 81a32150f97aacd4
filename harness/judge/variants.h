#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/path.h"

namespace tileproof {

// One way in which a case's variants differ. Each label becomes part of a name, for good.
template <class T>
struct Axis {
  std::string name;
  std::vector<std::pair<std::string, T>> options;

  std::vector<T> values() const {
    std::vector<T> all;
    all.reserve(options.size());
    for (const auto& option : options) all.push_back(option.second);
    return all;
  }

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

// Variants that --quick runs: those with one of these labels, or with all of them joined as in the
// name; any if there is none. The usual path is `subpass`, where a tiler differs most.
struct Quick {
  std::vector<std::string> labels;
  bool on_every_path = false;
};

inline Quick quick(std::vector<std::string> labels = {}) { return {std::move(labels)}; }
inline Quick quick_on_every_path(std::vector<std::string> labels = {}) {
  return {std::move(labels), true};
}

// The technique that a case is about, if an engine can do without it: a feature's ID in fleet.json.
struct About {
  std::string topic;
};

inline About about(std::string topic) { return {std::move(topic)}; }

// A case that takes too long for --quick on a user's layout, which otherwise runs all on two paths.
struct Slow {};

// All that a case says of itself.
struct Listing {
  template <class... Notes>
  explicit Listing(Variants all, Notes... notes) : variants(std::move(all)) {
    (note(std::move(notes)), ...);
  }

  bool is_quick(const Variant& variant) const;

  Variants variants;
  std::string topic;
  bool is_slow = false;

 private:
  void note(Slow /*unused*/) { is_slow = true; }
  void note(Quick choice) { quick_ = std::move(choice); }
  void note(About subject) { topic = std::move(subject.topic); }

  std::optional<Quick> quick_;
};

}  // namespace tileproof
