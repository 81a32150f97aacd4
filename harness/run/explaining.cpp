#include "run/explaining.h"

namespace tileproof {

Explanation explain_run(const RunOptions& /*options*/, const Results& /*results*/) { return {}; }

}  // namespace tileproof
