#pragma once

#include "plan/plan.h"
#include "program/library.h"

namespace tileproof {

// Whether a program with this interface can serve a draw in its step, or a dispatch.
bool fits(const Interface& interface, const Plan& plan, const Pass& pass, const Step& step,
          const Draw& draw);
bool fits(const Interface& interface, const Plan& plan, const Dispatch& dispatch);

// The attachments and textures of a program that is to be made for a draw in this step.
Interface interface_in(const Plan& plan, const Pass& pass, const Step& step,
                       const std::vector<Texture>& textures, bool reads_attachments);

// Makes each wanted probe, and gives each other wanted program that the library has. The rest stay
// wanted.
void link(Plan& plan, const Library& library);

// Such a program runs for each sample, where there are several.
bool reads_own_sample(const Program& program);
// Whether any of its programs reads an input at a sample of its own choice.
bool reads_any_sample(const Step& step);

// Whether the reference interprets any of its programs.
bool has_generated_programs(const Plan& plan);

}  // namespace tileproof
