// Changes to a frame. They move no index, so any of them can be made together: what is dropped only
// loses its name. repaired() then makes a valid frame of the result.
#pragma once

#include <functional>

#include "plan/frame.h"

namespace tileproof::explain {

using Edit = std::function<void(Frame&)>;

inline void drop(ImageSpec& image) { image.name.clear(); }
inline void drop(View& view) { view.name.clear(); }
inline void drop(Step& step) { step.name.clear(); }
inline void drop(Operation& operation) { operation = Pass{}; }
inline void drop(Command& command) { command = ClearRect{kUnused}; }

void for_each_step(Plan& plan, const std::function<void(Pass&, Step&)>& visit);
void for_each_draw(Plan& plan, const std::function<void(Draw&)>& visit);
void for_each_invocation(Plan& plan, const std::function<void(Invocation&)>& visit);
void for_each_attachment(Plan& plan, const std::function<void(Attachment&)>& visit);
void for_each_program(Plan& plan, const std::function<void(Program&)>& visit);
// Of attachments and of commands. The view of a dropped command is kUnused.
void for_each_clear_value(Plan& plan, const std::function<void(int view, Vec4&)>& visit);
bool any_step(const Plan& plan, const std::function<bool(const Pass&, const Step&)>& holds);
bool any_draw(const Plan& plan, const std::function<bool(const Draw&)>& holds);
bool any_attachment(const Plan& plan, const std::function<bool(const Attachment&)>& holds);
// Null for a pass or a dispatch.
ViewTransfer* transfer_in(Operation& operation);
std::optional<Region>* region_in(Operation& operation);

// Of an image, whose clear values and aspects follow.
void set_format(Plan& plan, int image, Format format);
// An image of depth or stencil becomes one more colour attachment of the steps that had it.
void turn_into_colour(Plan& plan, int image);
// The size of the first pass, or of the large frame.
Size size_of(const Plan& plan);
// All other sizes follow. The picture is scaled, or else cut off or padded at its right and bottom.
void resize(Plan& plan, Size size, bool scales);
// Each level, or each layer, that a view names becomes an image of its own.
void separate_levels(Plan& plan);
void separate_layers(Plan& plan);

// A pass for each step.
void split_passes(Plan& plan);
// The steps of the second join the first, if both are passes of one size.
void join_passes(Plan& plan, size_t first, size_t second);
void clear_by_command(Plan& plan);
void clear_in_earlier_passes(Plan& plan);
void clear_by_drawing(Plan& plan);
// Passes come first that clear each level and layer of the attached images that have several.
void clear_subresources_first(Plan& plan);
// Of colour alone.
void resolve_by_command(Plan& plan);
void resolve_in_pass(Plan& plan);
void store_attachments(Frame& frame);

}  // namespace tileproof::explain
