#include "judge/highlight.h"

#include <cmath>

#include "base/text.h"

namespace tileproof {

Finding shows_highlight(const Image& lit, const Image& ideal) {
  constexpr double kBlackShare = 0.1;
  for (size_t texel = 0; texel < lit.texel_count(); ++texel) {
    const double got = lit.values(texel)[0];
    const double wanted = ideal.values(texel)[0];
    if (std::isfinite(got) && got >= kBlackShare * wanted) continue;
    return warning(
        Rule::half_range,
        text("the highlight of a very smooth metal is {} where it should be {:.3g}; "
             "that is legal in half precision, so clamp roughness to 0.09 or light in highp",
             std::isnan(got)   ? "NaN"
             : std::isinf(got) ? "infinite"
                               : "black",
             wanted));
  }
  return {};
}

}  // namespace tileproof
