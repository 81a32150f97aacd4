#include "judge/compare.h"

#include <algorithm>
#include <cmath>

#include "base/phase_clock.h"
#include "judge/evidence.h"
#include "judge/wrong_values.h"

namespace tileproof {
namespace {

// From best to worst. The middle two are packed bits that legal rounding of a channel explains.
enum class Fit { right, off_by_one, scrambled, wrong };

class Comparer {
 public:
  Comparer(Comparison comparison, const Expected& expected, const Images& actual)
      : comparison_(std::move(comparison)),
        expected_(expected),
        actual_(actual),
        got_(actual.size()),
        likeliest_(actual.size()) {
    std::erase_if(comparison_.lanes, [&](const Lane& lane) {
      return std::ranges::any_of(lane.parts, [&](const auto& part) { return !has(part.image); });
    });
    tallies_.resize(comparison_.lanes.size());
  }

  bool fits(const OtherOutcomes& others) {
    const auto will_do = [&](const Expected::Outcome& each) { return fit_of(each) != Fit::wrong; };
    return std::ranges::all_of(find_suspects(), [&](size_t texel) {
      const Expected::Outcome* closest = closest_outcome(texel);
      if (!closest || will_do(*closest)) return true;
      if (!others) return false;
      const std::vector<Expected::Outcome> outcomes = others(texel);
      return outcomes.empty() || std::ranges::any_of(outcomes, will_do);
    });
  }

  Finding run() {
    const std::vector<size_t> suspects = find_suspects();
    std::vector<WrongValue> at_pixel;
    for (size_t i = 0; i < suspects.size(); ++i) {
      examine(suspects[i], [&](const WrongValue& value, Fit fit) {
        count(value, fit);
        at_pixel.push_back(value);
      });
      if (i + 1 < suspects.size() && suspects[i + 1] / samples_ == suspects[i] / samples_) continue;
      log_.add(at_pixel);
      at_pixel.clear();
    }
    const auto worst = std::ranges::max_element(tallies_, {}, &Tally::fit);
    if (worst == tallies_.end() || worst->fit == Fit::right) return {};
    return describe(comparison_.lanes[worst - tallies_.begin()], *worst);
  }

 private:
  struct Tally {
    Fit fit = Fit::right;
    size_t first_texel = 0;
    std::vector<size_t> pixels;
    double worst_error = 0;
  };

  bool has(int image) const { return actual_[image] != nullptr; }

  std::vector<size_t> find_suspects() {
    std::vector<size_t> suspects;
    for (int image = 0; image < std::ssize(actual_); ++image) {
      if (!has(image)) continue;
      samples_ = actual_[image]->samples;
      find_suspects(image, suspects);
    }
    std::ranges::sort(suspects);
    suspects.erase(std::unique(suspects.begin(), suspects.end()), suspects.end());
    return suspects;
  }

  // A quick pass over one image, which clears most texels without looking at fields.
  void find_suspects(int image, std::vector<size_t>& suspects) const {
    constexpr size_t kRun = 32;
    const Image& got = *actual_[image];
    const ExpectedImage& wanted = expected_.images[image];
    const FormatInfo& format = info(got.format);
    uint8_t packed = 0;
    for (const Lane& lane : comparison_.lanes) {
      for (const Lane::Part& part : lane.parts) {
        if (part.image == image && lane.kind != LaneKind::channel) packed |= 1 << part.channel;
      }
    }
    for (size_t start = 0; start < got.texel_count(); start += kRun) {
      const size_t end = std::min(start + kRun, got.texel_count());
      if (std::memcmp(&got.bytes[start * format.bytes], &wanted.ideal.bytes[start * format.bytes],
                      (end - start) * format.bytes) == 0) {
        continue;
      }
      for (size_t texel = start; texel < end; ++texel) {
        const Codes codes = got.codes(texel);
        const Codes low = wanted.low.codes(texel);
        const Codes high = wanted.high.codes(texel);
        bool fits = true;
        for (int c = 0; c < format.channel_count; ++c) {
          const Channel& channel = format.channels[c];
          const int64_t rank = channel.rank(codes[c]);
          fits &= (packed >> c) & 1 ? codes[c] == low[c] && codes[c] == high[c]
                                    : rank >= channel.rank(low[c]) && rank <= channel.rank(high[c]);
        }
        if (!fits) suspects.push_back(texel);
      }
    }
  }

  // A channel that spans codes stands for the one of them that is nearest to the device's.
  uint32_t bound(const Lane& lane, const Expected::Outcome& outcome,
                 Codes TexelRange::* end) const {
    return lane.code([&](int image) {
      const TexelRange& range = outcome[image];
      Codes codes = range.*end;
      for (const Lane::Part& part : lane.parts) {
        const int c = part.channel;
        if (lane.kind == LaneKind::channel || part.image != image || !range.spans_codes(c))
          continue;
        const Channel& channel = info(actual_[image]->format).channels[c];
        codes[c] = std::ranges::clamp(got_[image][c], range.low[c], range.high[c], {},
                                      [&](uint32_t code) { return channel.rank(code); });
      }
      return codes;
    });
  }

  // How many codes the lane lies outside its range.
  int64_t excess(const Lane& lane, const Expected::Outcome& outcome) const {
    const int64_t got = lane.channel.rank(lane.code([&](int i) { return got_[i]; }));
    const int64_t low = lane.channel.rank(bound(lane, outcome, &TexelRange::low));
    const int64_t high = lane.channel.rank(bound(lane, outcome, &TexelRange::high));
    return std::max({low - got, got - high, int64_t{0}});
  }

  // Whether the lane fits once the channels of its parts are moved back by a code for each write.
  bool fits_unrounded(const Lane& lane, const Expected::Outcome& outcome, size_t first_part) {
    if (first_part == lane.parts.size()) return excess(lane, outcome) == 0;
    const Lane::Part& part = lane.parts[first_part];
    const TexelState& state = outcome[part.image].state;
    const Channel& channel = info(actual_[part.image]->format).channels[part.channel];
    const bool may_round =
        channel.numeric == Numeric::unorm && ((state.written >> part.channel) & 1);
    const int64_t reach = may_round ? state.writes : 0;
    uint32_t& code = got_[part.image][part.channel];
    const int64_t stored = code;
    bool fits = false;
    for (int64_t meant = stored - reach; !fits && meant <= stored + reach; ++meant) {
      // Zero has no excuse: 0.0 must store as 0.
      if (meant != stored && (meant <= 0 || meant > all_ones(channel.bits))) continue;
      code = static_cast<uint32_t>(meant);
      fits = fits_unrounded(lane, outcome, first_part + 1);
    }
    code = static_cast<uint32_t>(stored);
    return fits;
  }

  bool is_nan_with_no_bound(const Lane& lane, const Expected::Outcome& outcome) const {
    return std::isnan(lane.number(lane.code([&](int i) { return got_[i]; }))) &&
           std::isinf(lane.number(bound(lane, outcome, &TexelRange::high)));
  }

  Fit fit_of(const Lane& lane, const Expected::Outcome& outcome) {
    const bool is_undefined = std::ranges::any_of(lane.parts, [&](const Lane::Part& part) {
      return (outcome[part.image].state.undefined >> part.channel) & 1;
    });
    const bool is_held = lane.is_held([&](int image) { return outcome[image].ideal; });
    const int64_t codes = is_undefined || !is_held ? 0 : excess(lane, outcome);
    if (codes == 0) return Fit::right;
    if (comparison_.allows_nan_where_unbounded && is_nan_with_no_bound(lane, outcome))
      return Fit::right;
    if (lane.kind == LaneKind::channel || !comparison_.allows_rounding ||
        !fits_unrounded(lane, outcome, 0)) {
      return Fit::wrong;
    }
    const bool is_near = codes <= outcome[lane.parts[0].image].state.writes;
    return lane.kind == LaneKind::packed && is_near ? Fit::off_by_one : Fit::scrambled;
  }

  Fit fit_of(const Expected::Outcome& outcome) {
    Fit worst = Fit::right;
    for (const Lane& lane : comparison_.lanes) worst = std::max(worst, fit_of(lane, outcome));
    return worst;
  }

  // The legal outcome that the sample comes closest to, or null if it is not checked.
  const Expected::Outcome* closest_outcome(size_t texel) {
    for (int image = 0; image < std::ssize(actual_); ++image) {
      if (has(image)) got_[image] = actual_[image]->codes(texel);
      likeliest_[image] = expected_.images[image].range(texel);
    }
    const auto others = expected_.alternatives.find(texel);
    if (others == expected_.alternatives.end()) return &likeliest_;
    if (others->second.empty()) return nullptr;
    const Expected::Outcome* best = &likeliest_;
    Fit best_fit = fit_of(likeliest_);
    for (const Expected::Outcome& other : others->second) {
      const Fit fit = best_fit == Fit::right ? best_fit : fit_of(other);
      if (fit < best_fit) std::tie(best, best_fit) = std::pair(&other, fit);
    }
    return best;
  }

  // Gives `report` each lane of the sample that is not right.
  template <class Report>
  void examine(size_t texel, Report report) {
    const Expected::Outcome* outcome = closest_outcome(texel);
    for (int i = 0; outcome && i < std::ssize(comparison_.lanes); ++i) {
      const Lane& lane = comparison_.lanes[i];
      const Fit fit = fit_of(lane, *outcome);
      if (fit == Fit::right) continue;
      report({.pixel = texel / samples_,
              .sample = static_cast<int>(texel % samples_),
              .lane = i,
              .low = logged(lane.channel, bound(lane, *outcome, &TexelRange::low)),
              .high = logged(lane.channel, bound(lane, *outcome, &TexelRange::high)),
              .actual = logged(lane.channel, lane.code([&](int n) { return got_[n]; })),
              .is_legal_rounding = fit != Fit::wrong,
              .has_other_outcomes = expected_.alternatives.contains(texel)},
             fit);
    }
  }

  void count(const WrongValue& value, Fit fit) {
    Tally& tally = tallies_[value.lane];
    if (fit > tally.fit) {
      tally.fit = fit;
      tally.first_texel = value.pixel * samples_ + value.sample;
    }
    if (tally.pixels.empty() || tally.pixels.back() != value.pixel)
      tally.pixels.push_back(value.pixel);
    const Channel& channel = comparison_.lanes[value.lane].channel;
    tally.worst_error = std::max(tally.worst_error, static_cast<double>(value.excess(channel)));
  }

  std::vector<WrongValue> wrong_values_at(size_t pixel) {
    std::vector<WrongValue> values;
    for (size_t texel = pixel * samples_; texel < (pixel + 1) * samples_; ++texel) {
      examine(texel, [&](const WrongValue& value, Fit /*fit*/) { values.push_back(value); });
    }
    return values;
  }

  static Rule rule_for(Format format, Origin origin) {
    switch (origin) {
      case Origin::kept: return is_color(format) ? Rule::untouched : Rule::depth_stencil;
      case Origin::drawn: return is_color(format) ? Rule::output : Rule::depth_stencil;
      case Origin::cleared: return Rule::clear;
      case Origin::blended: return Rule::blend;
      case Origin::fetched: return Rule::fetch;
      case Origin::resolved: return Rule::resolve;
      case Origin::copied: break;
    }
    return Rule::copy;
  }

  Finding describe(const Lane& lane, const Tally& tally) {
    const Expected::Outcome& outcome = *closest_outcome(tally.first_texel);
    const Lane::Part& part = lane.parts[0];
    const Image& image = *actual_[part.image];
    const TexelState& state = outcome[part.image].state;
    const bool is_masked = state.written && !((state.written >> part.channel) & 1);
    const Origin origin = is_masked ? Origin::kept : state.origin;

    const size_t pixel = tally.first_texel / image.samples;
    const size_t pixels = image.size.pixels();
    const uint32_t low = bound(lane, outcome, &TexelRange::low);
    const uint32_t high = bound(lane, outcome, &TexelRange::high);
    Mismatch mismatch{
        .lane = lane.name,
        .moment = comparison_.moment,
        .circumstance = comparison_.circumstance,
        .wrong_pixels = tally.pixels.size(),
        .pixels = pixels,
        .x = pixel % image.size.width,
        .y = pixel / image.size.width,
        .image = part.image,
        .channel = part.channel,
        .expected = lane.describe(low) + (low == high ? "" : " to " + lane.describe(high)),
        .actual = lane.describe(lane.code([&](int i) { return got_[i]; })),
        .was_to_be_kept = origin == Origin::kept,
        .is_legal_rounding = tally.fit != Fit::wrong};
    if (image.samples > 1) mismatch.sample = tally.first_texel % image.samples;
    Finding finding =
        tally.fit == Fit::wrong       ? failure(Basis::spec, rule_for(image.format, origin), "")
        : tally.fit == Fit::scrambled ? failure(Basis::contract, Rule::packed_bits, "")
                                      : warning(Rule::packed_bits, "");
    finding.cause.field = lane.whole;
    finding.cause.step = comparison_.step;
    finding.seen = std::move(mismatch);
    if (!finding.failed()) return finding;

    std::vector<Mark> marks(pixels);
    for (const auto& [texel, others] : expected_.alternatives) {
      if (others.empty()) marks[texel / image.samples] = Mark::open;
    }
    for (const Tally& each : tallies_) {
      for (const size_t wrong : each.pixels) marks[wrong] = Mark::wrong;
    }
    finding.bad_pixels = std::ranges::count(marks, Mark::wrong);
    finding.first_pixel = {pixel % image.size.width, pixel / image.size.width};
    finding.worst_error = tally.worst_error;
    add_evidence(comparison_, expected_, actual_, lane, tally.first_texel, marks, finding);
    finding.values->wrong = log_.finish(comparison_.lanes, samples_, wrong_values_at(pixel));
    return finding;
  }

  Comparison comparison_;
  const Expected& expected_;
  const Images& actual_;
  std::vector<Codes> got_;
  Expected::Outcome likeliest_;
  int samples_ = 1;
  std::vector<Tally> tallies_;
  WrongValueLog log_;
};

}  // namespace

Finding compare(const Comparison& comparison, const Expected& expected, const Images& actual) {
  const PhaseTimer timer(Phase::comparison);
  return Comparer(comparison, expected, actual).run();
}

bool fits(const Comparison& comparison, const Expected& expected, const Images& actual,
          const OtherOutcomes& others) {
  const PhaseTimer timer(Phase::comparison);
  return Comparer(comparison, expected, actual).fits(others);
}

}  // namespace tileproof
