#pragma once

#include "plan/plan.h"
#include "program/library.h"

namespace tileproof {

// Whether a program with this interface can serve a draw in its step, or a dispatch.
bool fits(const Interface& interface, const Plan& plan, const Pass& pass, const Step& step,
          const Draw& draw);
bool fits(const Interface& interface, const Plan& plan, const Dispatch& dispatch);

// Gives each wanted program that the library has. The others stay wanted.
void link(Plan& plan, const Library& library);

}  // namespace tileproof
