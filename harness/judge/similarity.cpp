#include "judge/similarity.h"

#include <algorithm>

#include "base/phase_clock.h"
#include "base/text.h"
#include "judge/pictures.h"
#include "judge/wrong_values.h"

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

// The wrong values of two pictures, or of the images that they stand for.
struct Differences {
  std::vector<Lane> lanes;
  int samples = 1;
  std::vector<Mark> marks;
  int worst = 0;
  std::vector<WrongValue> first;  // At the first wrong pixel.
  WrongValueLog log;

  Differences(const Image& image, const std::string& name, Format format)
      : samples(image.samples), marks(image.size.pixels()) {
    add_channels(name, format, 0, lanes);
  }

  // All those of one pixel, which it takes away.
  void add(std::vector<WrongValue>& values) {
    if (values.empty()) return;
    marks[values[0].pixel] = Mark::wrong;
    log.add(values);
    if (first.empty()) first = values;
    values.clear();
  }
};

// `allowed` gives the lowest and the highest level for a byte of the image's picture.
template <class Allowed>
Differences levels_outside(const Image& image, const Picture& picture, Allowed allowed) {
  Differences found(image, "displayed", Format::R8G8B8A8_UNORM);
  std::vector<WrongValue> values;
  for (size_t pixel = 0; pixel < found.marks.size(); ++pixel) {
    for (int c = 0; c < 3; ++c) {
      const int level = picture.rgb[3 * pixel + c];
      const auto [low, high] = allowed(3 * pixel + c);
      if (level >= low && level <= high) continue;
      found.worst = std::max({found.worst, low - level, level - high});
      // A range is cut to the levels that exist, unless it has none of them.
      values.push_back({pixel, 0, c, std::max(low, std::min(high, 0)),
                        std::min(high, std::max(low, 255)), level});
    }
    found.add(values);
  }
  return found;
}

Differences changed_codes(const Image& first, const Image& second) {
  const Format format = first.format;
  Differences found(first,
                    is_color(format)   ? "stored"
                    : is_depth(format) ? "depth"
                                       : "stencil",
                    format);
  std::vector<WrongValue> values;
  for (size_t pixel = 0; pixel < found.marks.size(); ++pixel) {
    for (int sample = 0; sample < first.samples; ++sample) {
      const Codes was = first.codes(pixel * first.samples + sample);
      const Codes now = second.codes(pixel * first.samples + sample);
      for (int c = 0; c < std::ssize(found.lanes); ++c) {
        if (was[c] == now[c]) continue;
        const Channel& channel = found.lanes[c].channel;
        const int64_t wanted = logged(channel, was[c]);
        values.push_back({pixel, sample, c, wanted, wanted, logged(channel, now[c])});
        found.worst = 1;
      }
    }
    found.add(values);
  }
  return found;
}

// The finding is a failure with no basis yet. It gives the codes of `images`, where the pictures
// only stand for them.
Finding as_finding(Differences found, const Picture& expected, const Picture& actual,
                   const std::string& what, std::array<const Image*, 2> images = {}) {
  if (found.first.empty()) return {};
  const std::vector<Mark>& marks = found.marks;
  const size_t first = found.first[0].pixel;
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
      .worst_error = static_cast<double>(found.worst),
      .pictures = {{"expected", expected},
                   {"actual", actual},
                   {"difference", difference_view(expected, marks)}},
      .values = ValueWindow{.wrong = found.log.finish(found.lanes, found.samples, found.first)},
      .marks = marks};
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
  Differences found = levels_outside(lit.image, got, [&](size_t at) {
    const int shift = golden.rgb[at] - unrounded.rgb[at];
    return std::pair(low.rgb[at] + shift - kDisplayRounding,
                     high.rgb[at] + shift + kDisplayRounding);
  });
  return citing(as_finding(std::move(found), golden, got, "the picture differs from its golden"),
                Basis::contract, Rule::one_picture);
}

Finding same_picture(const Lit& first, const Lit& second, const std::string& what) {
  const PhaseTimer timer(Phase::comparison);
  if (first.image == second.image) return {};
  const Picture one = display(first.image);
  const Picture other = display(second.image);
  const Picture low = display(first.allowed.low);
  const Picture high = display(first.allowed.high);
  Differences found = levels_outside(second.image, other, [&](size_t at) {
    const int reach = high.rgb[at] - low.rgb[at] + kDisplayRounding;
    return std::pair(one.rgb[at] - reach, one.rgb[at] + reach);
  });
  Finding finding = as_finding(std::move(found), one, other, what);
  if (finding.failed() && finding.bad_pixels <= kVisibleShare * one.width * one.height) {
    return warning(Rule::one_picture, sentence(finding));
  }
  return citing(std::move(finding), Basis::contract, Rule::one_picture);
}

Finding identical(const Image& first, const Image& second, const std::string& what) {
  const PhaseTimer timer(Phase::comparison);
  if (first == second) return {};
  return citing(as_finding(changed_codes(first, second), raw_view(first), raw_view(second), what,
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
