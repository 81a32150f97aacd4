#pragma once

#include "deferred/deferred_frame.h"

// Frames that take each field of a layout through its values.
namespace tileproof {

// For each field that lighting reads, a frame that shows it as the lighting shader decodes it.
std::vector<DeferredFrame> decoding_frames(const Layout& layout, Precision precision);
// The same for `sampled`, where no code is held more precisely than its format has it.
std::vector<Frame> frames_after_storage(const Layout& layout, Precision precision);
// They show the pack functions' own output, before an attachment can round it.
std::vector<Frame> frames_before_storage(const Layout& layout, Precision precision);
// For each custom field, one that shows what comes back of it.
std::vector<Frame> own_round_trip_frames(const Layout& layout, Precision precision);

// The axes, the diagonals, and each side of an octahedron's folds.
std::vector<Vec3> awkward_directions();

}  // namespace tileproof
