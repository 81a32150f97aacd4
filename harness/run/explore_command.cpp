#include "base/errors.h"
#include "run/commands.h"

namespace tileproof {

Exit explore_command(RunOptions /*options*/, const ExploreOptions& /*exploring*/) {
  throw CannotRun("not written yet");
}

}  // namespace tileproof
