#pragma once

#include "export/allowed.h"
#include "export/observation.h"
#include "judge/lanes.h"

// A program has no room for the range of every sample, so it checks some areas.
namespace tileproof::exporting {

// Samples in which one channel has one range.
struct Area {
  int plane = 0;
  int channel = 0;
  Rect pixels;
  int first_sample = 0;
  int samples = 1;
  std::array<int64_t, 2> range{};
};

std::vector<Lane> channels_of(const Plan& plan, int plane);
// Such as "query lights, read by the host".
std::string name_of_count(const Query& query, QueryRoute route);

Observation wrong_results_in(const Capture& capture, const Plan& plan, const Allowed& allowed);

// Around those that were wrong, and then in turn around each kind of sample in each channel.
std::vector<Area> areas_to_check(const Allowed& allowed, const std::vector<WrongResult>& wrong);

}  // namespace tileproof::exporting
