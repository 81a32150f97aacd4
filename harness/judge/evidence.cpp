#include "judge/evidence.h"

#include <algorithm>
#include <cmath>

namespace tileproof {
namespace {

constexpr int kWindow = 16;

std::string file_safe(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return !std::isalnum(static_cast<uint8_t>(letter)); }, '_');
  return name;
}

std::vector<Lane> lanes_beside(const std::vector<Lane>& lanes, const std::string& field) {
  std::vector<Lane> own;
  std::ranges::copy_if(lanes, std::back_inserter(own),
                       [&](const Lane& lane) { return lane.is_field && lane.whole == field; });
  return own;
}

ValueWindow values_around(const std::vector<Lane>& lanes, const Expected& expected,
                          const Images& actual, const Image& shape, size_t first_texel) {
  const auto pixel = static_cast<int>(first_texel / shape.samples);
  const auto sample = static_cast<int>(first_texel % shape.samples);
  ValueWindow window{.width = std::min(kWindow, shape.size.width),
                     .height = std::min(kWindow, shape.size.height),
                     .sample = sample};
  window.x = std::clamp(pixel % shape.size.width - kWindow / 2, 0, shape.size.width - window.width);
  window.y =
      std::clamp(pixel / shape.size.width - kWindow / 2, 0, shape.size.height - window.height);
  for (const Lane& lane : lanes) {
    ValueWindow::Lane& values =
        window.lanes.emplace_back(ValueWindow::Lane{lane.name, lane.labels});
    for (int i = 0; i < window.width * window.height; ++i) {
      const size_t texel =
          shape.index(window.x + i % window.width, window.y + i / window.width, sample);
      const Lane::Part& part = lane.parts[0];
      const bool is_undefined =
          (expected.images[part.image].states[texel].undefined >> part.channel) & 1;
      const uint32_t ideal =
          lane.code([&](int n) { return expected.images[n].ideal.codes(texel); });
      values.expected.push_back(is_undefined ? NAN : lane.number(ideal));
      values.actual.push_back(
          lane.number(lane.code([&](int n) { return actual[n]->codes(texel); })));
    }
  }
  return window;
}

}  // namespace

void add_evidence(const Comparison& comparison, const Expected& expected, const Images& actual,
                  const Lane& wrong, size_t first_texel, const std::vector<Mark>& marks,
                  Finding& finding) {
  const int image = wrong.parts[0].image;
  const auto sample = static_cast<int>(first_texel % actual[image]->samples);
  Images ideal;
  ideal.reserve(expected.images.size());
  for (const ExpectedImage& each : expected.images) ideal.push_back(&each.ideal);

  const auto view = [&](const Images& images) {
    if (wrong.is_field) {
      return false_colour(lanes_beside(comparison.lanes, wrong.whole), images, sample);
    }
    if (image == comparison.light) return display(*images[image], sample);
    // Alpha has no place in an RGB picture.
    if (wrong.parts[0].channel == 3) return false_colour({&wrong, 1}, images, sample);
    return raw_view(*images[image], sample);
  };
  finding.marks = marks;
  finding.pictures["expected"] = view(ideal);
  finding.pictures["actual"] = view(actual);
  finding.pictures["difference"] = difference_view(finding.pictures["expected"], marks);
  for (const Lane& lane : comparison.lanes) {
    const std::string name = "field_" + file_safe(lane.whole);
    if (!lane.is_field || finding.pictures.contains(name)) continue;
    finding.pictures[name] =
        false_colour(lanes_beside(comparison.lanes, lane.whole), actual, sample);
  }
  finding.values = values_around(comparison.lanes, expected, actual, *actual[image], first_texel);
}

}  // namespace tileproof
