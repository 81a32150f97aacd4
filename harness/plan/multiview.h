#pragma once

#include "plan/frame.h"

// A multiview pass is an ordinary one for each of its view indices, and is judged as those.
namespace tileproof {

// The plan in which the pass that is this operation has only that view index, and no multiview.
// Its views keep their numbers and move to other layers, so only that pass still means anything.
Plan as_seen_by(Plan plan, size_t operation, int view_index);

// Gives a frame of passes the layers and the mask. Its first steps' meshes and materials then
// differ with the view index; a step that reads attachments covers each layer alike.
Frame with_multiview(Frame frame, uint8_t view_mask);

}  // namespace tileproof
