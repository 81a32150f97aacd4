#pragma once

#include "deferred/layout.h"

namespace tileproof {

// The migration of a bundle of format 1, whose manifest only names its shaders. From within that
// manifest, it works out the entries that format 2 would list.
std::vector<ProgramEntry> read_programs_of_format_1(Archive& archive, const Packing& packing);

}  // namespace tileproof
