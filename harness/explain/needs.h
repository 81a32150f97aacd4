// The traits that a failure can need, and how each is taken away. docs/causes.md defines them.
#pragma once

#include "explain/edits.h"

namespace tileproof::explain {

using Values = std::vector<std::string>;

inline constexpr std::string_view kShaderCode = "shader_code";

// An engine gives up least in doing without the first. `shape` is no need if it can only go
// together with another.
enum class Breadth { narrow, middling, common, broad, shape };

struct Need {
  struct Variant {
    std::string value;
    Edit edit;
  };

  std::string name;
  std::string title;
  Breadth breadth = Breadth::narrow;
  // With no values, any of them is meant.
  std::function<bool(const Frame&, const Values&)> is_in;
  // Each takes it away by itself. It is needed if the frame passes after each that can be judged.
  std::function<std::vector<Edit>(const Values&)> removals;
  // What shrinking does in place of those, if they make a frame no simpler.
  std::optional<std::vector<Edit>> cuts;
  // What an engine can do where none of those can be. It takes more away, and so tests nothing.
  Edit last_resort;
  bool keeps_picture = false;
  bool hides_behind_others = breadth == Breadth::shape;

  // For one with values: those that a frame has, and the frame with each other one.
  std::function<Values(const Frame&)> values_in;
  std::function<std::vector<Variant>(const Frame&)> variants;
  std::string usual_value;  // The one that its removal gives, if that has a name.
};

// The narrowest first.
const std::vector<Need>& all_needs();
// Null for a name of a later release.
const Need* need_named(std::string_view name);

// Whether these values of kShaderCode are operations, and not the names of programs.
bool are_operations(const Values& values);

}  // namespace tileproof::explain
