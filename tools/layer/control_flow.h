// Edits of a shader's branches. They change conditions and never edges, so phis stay valid.
#pragma once

#include "spirv_module.h"

namespace tileproof::layer {

enum class Jump { none, loop_break, loop_continue, early_return, discard };

// One side of a conditional branch that goes straight to a jump.
struct GuardedJump {
  Jump jump = Jump::none;
  bool on_true = false;
  bool is_loop_test = false;  // The branch has no selection of its own.
  uint32_t loops = 0;         // How many it is inside.
};

// Makes the branches that `chosen` picks go the other way. Loops still end.
bool never_take(Shader& shader, bool (*chosen)(const GuardedJump&));

// Leaves every loop once an invocation has run far more turns than any sound shader does.
void limit_loops(Shader& shader);

// A switch that should enter a case which falls through enters the next one instead.
bool skip_falling_cases(Shader& shader);

// A merge has to stand just before its branch. This takes it off `code`, to be put back after new
// instructions; it is OpNop if there is none.
Instruction take_merge(Code& code);

}  // namespace tileproof::layer
