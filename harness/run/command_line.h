#pragma once

namespace tileproof {

// The whole program. Returns its exit code.
int obey_command_line(int argc, char** argv);

}  // namespace tileproof
