#pragma once

#include "judge/trial.h"

namespace tileproof {

enum class Scrutiny { judged, dry_run };

// Makes a trial, validates and judges its frames, and says whose fault anything that goes wrong
// is. Only DeviceLost and a lack of memory or threads come out of it.
CaseResult attempt(const std::function<Trial()>& make_trial, Bench& bench,
                   Scrutiny scrutiny = Scrutiny::judged);

// Puts a finding into a result, in place of whatever it held.
void record(Finding finding, CaseResult& result);

}  // namespace tileproof
