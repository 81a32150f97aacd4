#include "base/errors.h"
#include "run/commands.h"

namespace tileproof {

Exit export_command(const ExportOptions& /*options*/) { throw CannotRun("not written yet"); }

}  // namespace tileproof
