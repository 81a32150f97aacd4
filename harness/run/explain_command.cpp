#include "base/errors.h"
#include "run/commands.h"

namespace tileproof {

Exit explain_command(RunOptions /*options*/) { throw CannotRun("not written yet"); }

}  // namespace tileproof
