// The programs and meshes that are no need: a failure that shows with them is not about shaders.
#pragma once

#include "plan/frame.h"

namespace tileproof::explain {

// `levels` are the probes, which no legal rounding can confuse. `all_bits` writes values between
// the codes, and reads every bit. Both keep a texture if they can, and `untextured` does not.
enum class Plainness { levels, all_bits, untextured };

bool is_plain(const Program& program);
bool is_plain(const Draw& draw);
// The programs are only wanted, until the frame is repaired.
void make_plain(const Plan& plan, Draw& draw, Plainness how);
// A dispatch has no plain program, and goes.
void make_plain(Frame& frame, Plainness how, const std::function<bool(const Program&)>& is_meant);
void make_plain(Frame& frame, Plainness how);

// The reader of `all_bits`. It needs a checkpoint before its step.
bool is_inspector(const Program& program);
Program inspector(const Plan& plan, const Pass& pass, const Step& step);

// One triangle, which covers the whole target, about half of it, or a corner.
enum class Cover { all, half, first_corner, last_corner };
Mesh plain_mesh(Cover cover, float depth = 0.53125F);
Draw plain_draw(Cover cover);
Frame plainest_frame(Path path);

}  // namespace tileproof::explain
