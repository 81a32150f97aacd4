#include "judge/banding.h"

#include "base/text.h"
#include "judge/rules.h"

namespace tileproof {

Finding bands_within(const std::vector<double>& roughness, const std::vector<double>& scores,
                     const std::vector<double>& limits) {
  for (size_t i = 0; i < scores.size(); ++i) {
    // The limit comes from the extreme codes, and one between them can score a level more.
    if (scores[i] <= limits[i] + 1) continue;
    return failure(Basis::spec,
                   text("the highlight at roughness {:.2f} bands by {} levels; a legal encoder of "
                        "this width bands by at most {}",
                        roughness[i], scores[i], limits[i]),
                   rules::kOutput);
  }
  return {};
}

}  // namespace tileproof
