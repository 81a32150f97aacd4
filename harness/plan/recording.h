#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/ways.h"

namespace tileproof {

// What separates a pass from the operation before it.
TILEPROOF_ENUM(Split, pass, command_buffer, submit)

// What a subpass says of the aspects of an attachment that is no input. Vulkan ignores it.
TILEPROOF_ENUM(NamedAspects, first, all, none)

// How a plan is put to the driver on a path. Nothing here may change the picture.
struct Recording {
  Split split = Split::pass;
  bool disallow_merging = false;            // Of any pass's steps.
  std::vector<std::string> unmerged_steps;  // Each is kept apart from the step before it.
  // On local_read, these give attachments that are no output no location, not a masked one.
  std::vector<std::string> steps_with_location_gaps;
  bool dispatches_in_parts = false;  // Each part starts at a workgroup of its own.
  std::optional<NamedAspects> named_aspects;
  Ways ways;

  // Unless it is given: the first in the usual ways, whose calls stay as they are, and otherwise
  // all.
  NamedAspects aspects_to_name() const;
  bool keeps_apart(const std::string& step) const;
  bool leaves_gaps_in(const std::string& step) const;
  bool operator==(const Recording&) const = default;
};

}  // namespace tileproof
