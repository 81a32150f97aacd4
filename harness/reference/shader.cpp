#include "reference/shader.h"

#include "plan/repetition.h"

namespace tileproof::reference {

void require_repeatable(const DrawUse& use, const FragmentShader& shader) {
  if (!use.plan.repetition) return;
  const Effect effect = use.meaning().effect;
  const bool cuts_holes = effect == Effect::discard || effect == Effect::early_discard;
  const bool has_period = use.draw.program.interface().constant(kPeriodConstant) != nullptr;
  use.require(
      shader.is_alike_in_each_cell() && (has_period || !cuts_holes) && shader.period() == Size{},
      "a plan that does not repeat, since it depends on where a pixel is");
}

}  // namespace tileproof::reference
