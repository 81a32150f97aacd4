#include "reference/contents.h"

#include "plan/levels.h"
#include "reference/texel.h"

namespace tileproof::reference {

Contents with_codes(Contents contents, const Plan& plan, int plane) {
  if (contents.codes.empty()) contents.codes = first_contents(plan, plane);
  return contents;
}

bool holds_flat_poison(const Contents& contents, const Plan& plan, int plane) {
  const int image = plan.planes()[plane].image;
  return contents.codes.empty() && image != kUnused && !has_poison_pattern(plan.images[image]);
}

ExpectedImage untouched(const Contents& contents, const Plan& plan, int plane) {
  ExpectedImage result;
  result.ideal = contents.codes.empty() ? first_contents(plan, plane) : contents.codes;
  result.low = result.high = result.ideal;
  result.states.resize(result.ideal.texel_count());
  if (holds_flat_poison(contents, plan, plane)) {
    TexelRange poison;
    clear(info(result.ideal.format), poison_value(result.ideal.format), poison);
    result.low.fill(poison.low);
    result.high.fill(poison.high);
  }
  for (size_t texel = 0; texel < contents.undefined.size(); ++texel) {
    result.states[texel].undefined = contents.undefined[texel];
  }
  return result;
}

}  // namespace tileproof::reference
