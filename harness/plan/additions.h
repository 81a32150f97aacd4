#pragma once

#include "plan/frame.h"

// Work that frames of every kind end with. Each makes what it writes, and returns that one's view.
namespace tileproof {

TILEPROOF_ENUM(ResolveBy, none, in_pass, command)

// In the pass, it ends the last step that draws to the view.
int add_resolve(Plan& plan, int view, ResolveBy how, std::optional<ResolveMode> mode = {});
int add_copy(Frame& frame, int view);
// These two double the size.
int add_blit(Frame& frame, int view, bool mirrored = false);
int add_enlarging_pass(Frame& frame, int view, Filter filter);
// A pass that samples each texel once.
int add_post_process(Frame& frame, int view);
// A pass that marks where the class in alpha's top three bits changes.
int add_outline(Frame& frame, int view, bool gathers = false);
// A last step of one sample, which reads a view that the pass has resolved into.
int add_step_after_resolve(Plan& plan, int resolved);
// A dispatch that copies each sample to a buffer. Returns the buffer.
int add_dispatch(Plan& plan, int view);
// Makes such a dispatch's groups and buffer suit its texture. Its program is then only wanted.
void fit_sample_reader(Plan& plan, Dispatch& dispatch);

// A draw with the usual vertex program and the default state.
Draw draw_of(Program program, Shared<Mesh> mesh);

}  // namespace tileproof
