#include "reference/shader.h"

#include "plan/repetition.h"
#include "program/probes.h"

namespace tileproof::reference {

// Of is_cut_out(), across and down.
constexpr int kPeriodOfHoles = 6;

void require_repeatable(const DrawUse& use, const FragmentShader& shader) {
  if (!use.plan.repetition) return;
  const Effect effect = use.meaning().effect;
  const bool cuts_holes = effect == Effect::discard || effect == Effect::early_discard;
  const bool has_period = use.draw.program.interface().constant(kPeriodConstant) != nullptr;
  const Size cell = cell_of(use.plan);
  const bool holes_repeat =
      has_period || (cell.width % kPeriodOfHoles == 0 && cell.height % kPeriodOfHoles == 0);
  use.require(
      shader.is_alike_in_each_cell() && (holes_repeat || !cuts_holes) && shader.period() == Size{},
      "a plan that does not repeat, since it depends on where a pixel is");
}

}  // namespace tileproof::reference
