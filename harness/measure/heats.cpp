#include "measure/heats.h"

#include "base/errors.h"
#include "base/shortage.h"
#include "base/text.h"

namespace tileproof::measure {

void in_heats(std::span<const int64_t> bytes, const HeatSteps& steps) {
  for (size_t next = 0; next < bytes.size();) {
    int64_t loaded = 0;
    for (; next < bytes.size(); ++next) {
      // A phone's kernel would sooner kill the process than refuse it.
      if (loaded > 0 && (loaded + bytes[next] > kHeatBytes || memory_is_scarce())) break;
      try {
        steps.load(next);
        loaded += bytes[next];
      } catch (const DriverError& error) {
        if (!error.is_out_of_memory) throw;
        if (loaded > 0) break;
        steps.skip(next, does_not_fit(error));
      }
    }
    if (loaded > 0) steps.time_and_unload();
  }
}

std::string does_not_fit(const std::exception& refusal) {
  return text("it does not fit in memory at this size: {}", refusal.what());
}

}  // namespace tileproof::measure
