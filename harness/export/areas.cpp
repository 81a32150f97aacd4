#include "export/areas.h"

#include <numeric>

#include "base/text.h"
#include "export/ranks.h"
#include "judge/queries.h"

namespace tileproof::exporting {
namespace {

constexpr size_t kMostWrongKept = 10;
constexpr size_t kAreas = 48;
constexpr size_t kAreasOfAFailure = 28;

// Visits each of so many once, and far from the one before.
size_t stride_through(size_t count) {
  size_t stride = std::max<size_t>(static_cast<double>(count) * 0.618, 1);
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

struct Spot {
  int plane;
  int channel;
  size_t texel;
};

Area lone_area(const Allowed& allowed, Spot spot) {
  const Image& image = allowed.planes[spot.plane].ideal;
  const auto pixel = static_cast<int>(spot.texel / image.samples);
  return {spot.plane,
          spot.channel,
          {pixel % image.size.width, pixel / image.size.width, 1, 1},
          static_cast<int>(spot.texel % image.samples),
          1,
          allowed.range_of(spot.plane, spot.texel, spot.channel).value()};
}

WrongResult wrong_result(const Capture& capture, const Plan& plan, const Allowed& allowed,
                         Spot spot) {
  const Lane lane = channels_of(plan, spot.plane)[spot.channel];
  const Area area = lone_area(allowed, spot);
  const Image& image = capture.planes[spot.plane];
  const std::string low = lane.describe(code_of_rank(lane.channel, area.range[0]));
  const std::string high = lane.describe(code_of_rank(lane.channel, area.range[1]));
  return {lane.name,
          text("({}, {}){}", area.pixels.x, area.pixels.y,
               image.samples > 1 ? text(" sample {}", area.first_sample) : ""),
          low == high ? low : text("{} to {}", low, high),
          lane.describe(image.codes(spot.texel)[spot.channel]),
          spot.plane,
          spot.channel,
          spot.texel};
}

Area grown(const Allowed& allowed, Area area) {
  const Image& image = allowed.planes[area.plane].ideal;
  const auto is_alike = [&](Rect pixels, int first_sample, int samples) {
    if (!whole(image.size).contains(pixels)) return false;
    for (int i = 0; i < pixels.width * pixels.height * samples; ++i) {
      const size_t texel =
          image.index(pixels.x + i / samples % pixels.width, pixels.y + i / samples / pixels.width,
                      first_sample + i % samples);
      if (allowed.range_of(area.plane, texel, area.channel) != area.range) return false;
    }
    return true;
  };
  if (is_alike(area.pixels, 0, image.samples)) {
    area.first_sample = 0;
    area.samples = image.samples;
  }
  const auto fits = [&](Rect edge) { return is_alike(edge, area.first_sample, area.samples); };
  Rect& own = area.pixels;
  while (fits({own.x + own.width, own.y, 1, 1})) ++own.width;
  for (; fits({own.x - 1, own.y, 1, 1}); --own.x) ++own.width;
  while (fits({own.x, own.y + own.height, own.width, 1})) ++own.height;
  for (; fits({own.x, own.y - 1, own.width, 1}); --own.y) ++own.height;
  return area;
}

// By plane, channel and what last set them.
std::vector<std::vector<Spot>> spots_by_kind(const Allowed& allowed) {
  std::map<std::tuple<Origin, int, int>, std::vector<Spot>, std::greater<>> kinds;
  for (int plane = 0; plane < std::ssize(allowed.planes); ++plane) {
    const ExpectedImage& image = allowed.planes[plane];
    const size_t count = image.states.size();
    const size_t stride = count ? stride_through(count) : 0;
    for (size_t i = 0, texel = count / 2; i < count; ++i, texel = (texel + stride) % count) {
      for (int c = 0; c < info(image.ideal.format).channel_count; ++c) {
        std::vector<Spot>& spots = kinds[{image.states[texel].origin, c, plane}];
        if (spots.size() < kAreas && allowed.range_of(plane, texel, c))
          spots.push_back({plane, c, texel});
      }
    }
  }
  std::vector<std::vector<Spot>> all;
  for (auto& [kind, spots] : kinds) {
    // So that the channels are not all checked at the same places.
    std::ranges::rotate(spots, spots.begin() + spots.size() * std::get<1>(kind) / 4);
    all.push_back(std::move(spots));
  }
  return all;
}

}  // namespace

std::vector<Lane> channels_of(const Plan& plan, int plane) {
  std::vector<Lane> lanes;
  add_channels(plan.name_of_plane(plane), plan.planes()[plane].format, 0, lanes);
  return lanes;
}

std::string name_of_count(const Query& query, QueryRoute route) {
  return text("query {}, {}", query.name, text_of(route));
}

Observation wrong_results_in(const Capture& capture, const Plan& plan, const Allowed& allowed) {
  std::vector<Spot> spots;
  for (int plane = 0; plane < std::ssize(allowed.planes); ++plane) {
    const Image& image = capture.planes[plane];
    const FormatInfo& format = info(image.format);
    for (size_t texel = 0; !image.empty() && texel < allowed.planes[plane].states.size(); ++texel) {
      for (int c = 0; c < format.channel_count; ++c) {
        const auto range = allowed.range_of(plane, texel, c);
        const int64_t rank = format.channels[c].rank(image.codes(texel)[c]);
        if (range && (rank < (*range)[0] || rank > (*range)[1])) spots.push_back({plane, c, texel});
      }
    }
  }
  Observation seen{.wrong_count = spots.size()};
  const size_t kept = std::min(spots.size(), kMostWrongKept);
  for (size_t i = 0; i < kept; ++i)
    seen.wrong.push_back(wrong_result(capture, plan, allowed, spots[i * spots.size() / kept]));
  for (size_t query = 0; query < plan.queries.size(); ++query) {
    const SampleCount& range = allowed.counts[query];
    for (const QueryRoute route : every<QueryRoute>()) {
      const uint64_t count = capture.queries[query][static_cast<size_t>(route)];
      if (count >= range.least && count <= range.most) continue;
      ++seen.wrong_count;
      seen.wrong.push_back({name_of_count(plan.queries[query], route), "", text_of(range),
                            count == kNoCount ? "not available" : text("{}", count)});
    }
  }
  if (seen.wrong_count > 0) seen.symptom = Symptom::wrong_values;
  return seen;
}

std::vector<Area> areas_to_check(const Allowed& allowed, const std::vector<WrongResult>& wrong) {
  std::vector<Area> areas;
  const auto add = [&](Spot spot) {
    const Area lone = lone_area(allowed, spot);
    const auto covers_it = [&](const Area& each) {
      return each.plane == spot.plane && each.channel == spot.channel &&
             each.pixels.contains(lone.pixels) &&
             (each.samples > 1 || each.first_sample == lone.first_sample);
    };
    if (std::ranges::none_of(areas, covers_it)) areas.push_back(grown(allowed, lone));
  };
  for (const WrongResult& each : wrong) {
    if (each.plane != kUnused) add({each.plane, each.channel, each.texel});
  }
  const size_t wanted = wrong.empty() ? kAreas : kAreasOfAFailure;
  const std::vector<std::vector<Spot>> kinds = spots_by_kind(allowed);
  for (size_t round = 0; round < kAreas; ++round) {
    for (const std::vector<Spot>& spots : kinds) {
      if (round < spots.size() && (round == 0 || areas.size() < wanted)) add(spots[round]);
    }
  }
  return areas;
}

}  // namespace tileproof::exporting
