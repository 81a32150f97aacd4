#include "judge/similarity.h"

#include <algorithm>

#include "base/phase_clock.h"
#include "base/text.h"
#include "judge/pictures.h"

namespace tileproof {
namespace {

// Two values that are each rounded to a display level.
constexpr int kDisplayRounding = 1;
constexpr double kVisibleShare = 0.02;

// Of each of its samples.
std::string codes_of_pixel(const Image& image, size_t pixel) {
  std::vector<std::string> samples;
  for (int sample = 0; sample < image.samples; ++sample) {
    const Codes codes = image.codes(pixel * image.samples + sample);
    std::vector<std::string> channels(info(image.format).channel_count);
    for (size_t c = 0; c < channels.size(); ++c) channels[c] = std::to_string(codes[c]);
    samples.push_back(text("({})", joined(channels)));
  }
  return joined(samples);
}

// `excess` gives the levels by which a byte of the picture is out of bounds. The finding is a
// failure with no basis yet. It gives the codes of `images`, where the pictures only stand for
// them.
template <class Excess>
Finding compare_pictures(const Picture& expected, const Picture& actual, const std::string& what,
                         Excess excess, std::array<const Image*, 2> images = {}) {
  std::vector<Mark> marks(actual.rgb.size() / 3);
  int worst = 0;
  for (size_t at = 0; at < actual.rgb.size(); ++at) {
    const int levels = excess(at);
    if (levels > 0) marks[at / 3] = Mark::wrong;
    worst = std::max(worst, levels);
  }
  if (worst == 0) return {};
  const size_t first = std::ranges::find(marks, Mark::wrong) - marks.begin();
  const auto colour = [&](const Picture& picture, const Image* image) {
    if (image) return codes_of_pixel(*image, first);
    const uint8_t* rgb = &picture.rgb[3 * first];
    return text("({}, {}, {})", rgb[0], rgb[1], rgb[2]);
  };
  const size_t count = std::ranges::count(marks, Mark::wrong);
  return {
      .status = Status::fail,
      .cause = {Blame::driver},
      .seen = text("{} at {} of {} pixels; first at ({}, {}): expected {}, got {}", what,
                   with_commas(count), with_commas(marks.size()), first % actual.width,
                   first / actual.width, colour(expected, images[0]), colour(actual, images[1])),
      .bad_pixels = count,
      .first_pixel = {first % actual.width, first / actual.width},
      .worst_error = static_cast<double>(worst),
      .pictures = {{"expected", expected},
                   {"actual", actual},
                   {"difference", difference_view(expected, marks)}}};
}

Finding citing(Finding finding, Basis basis, Rule rule) {
  if (finding.failed()) finding.cite(basis, rule);
  return finding;
}

}  // namespace

Finding matches_golden(const Lit& lit, const Picture& golden, const Image& ideal) {
  const PhaseTimer timer(Phase::comparison);
  const Picture got = display(lit.image);
  if (golden.width != got.width || golden.height != got.height) {
    return breakdown(Blame::suite, Rule::valid_use, "the golden image has another size");
  }
  const Picture low = display(lit.allowed.low);
  const Picture high = display(lit.allowed.high);
  const Picture unrounded = display(ideal);
  return citing(compare_pictures(
                    golden, got, "the picture differs from its golden",
                    [&](size_t at) {
                      const int level = got.rgb[at] + unrounded.rgb[at] - golden.rgb[at];
                      return std::max(low.rgb[at] - level, level - high.rgb[at]) - kDisplayRounding;
                    }),
                Basis::contract, Rule::one_picture);
}

Finding same_picture(const Lit& first, const Lit& second, const std::string& what) {
  const PhaseTimer timer(Phase::comparison);
  if (first.image == second.image) return {};
  const Picture one = display(first.image);
  const Picture other = display(second.image);
  const Picture low = display(first.allowed.low);
  const Picture high = display(first.allowed.high);
  Finding finding = compare_pictures(one, other, what, [&](size_t at) {
    return std::abs(one.rgb[at] - other.rgb[at]) - (high.rgb[at] - low.rgb[at]) - kDisplayRounding;
  });
  if (finding.failed() && finding.bad_pixels <= kVisibleShare * one.width * one.height) {
    return warning(Rule::one_picture, sentence(finding));
  }
  return citing(std::move(finding), Basis::contract, Rule::one_picture);
}

Finding identical(const Image& first, const Image& second, const std::string& what) {
  const PhaseTimer timer(Phase::comparison);
  if (first == second) return {};
  const size_t bytes = static_cast<size_t>(info(first.format).bytes) * first.samples;
  return citing(compare_pictures(raw_view(first), raw_view(second), what,
                                 [&](size_t at) -> int {
                                   return std::memcmp(&first.bytes[at / 3 * bytes],
                                                      &second.bytes[at / 3 * bytes], bytes) != 0;
                                 },
                                 {&first, &second}),
                Basis::spec, Rule::invariance);
}

Finding is_one_colour(const Image& image, const std::string& what) {
  Image even = image;
  even.fill(image.codes(0));
  return citing(identical(even, image, what), Basis::contract, Rule::even_clear);
}

int worst_difference(const Picture& first, const Picture& second, Rect area) {
  int worst = 0;
  for (int y = area.y; y < area.y + area.height; ++y) {
    const int row = 3 * (y * first.width + area.x);
    for (int at = row; at < row + 3 * area.width; ++at) {
      worst = std::max(worst, std::abs(first.rgb[at] - second.rgb[at]));
    }
  }
  return worst;
}

}  // namespace tileproof
