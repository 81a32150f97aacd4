#include "judge/on_chip.h"

#include <algorithm>
#include <cmath>

#include "base/phase_clock.h"
#include "judge/compare.h"
#include "plan/carrier.h"
#include "plan/transient_twin.h"
#include "reference/texel.h"

namespace tileproof {
namespace {

// For each texel of one input, its carriers' codes. Nothing where the light was no piece at all.
using Carried = std::vector<std::optional<Codes>>;

void add_pieces(const Image& light, const std::vector<Pick>& picks, std::map<int, Carried>& slots) {
  const PhaseTimer timer(Phase::comparison);
  const Pieces pieces = pieces_in(light.format);
  for (size_t c = 0; c < picks.size(); ++c) {
    const Pick& pick = picks[c];
    const Channel& channel = info(light.format).channels[c];
    Carried& carried = slots.try_emplace(pick.slot, light.texel_count(), Codes{}).first->second;
    const int bits = std::min(pieces.bits, carrier_with_form(pick.form).bits - pick.shift);
    for (size_t texel = 0; texel < carried.size(); ++texel) {
      const double piece = channel.decode(light.codes(texel)[c]) / pieces.scale + 0.5;
      if (!(piece >= 0 && piece < all_ones(bits) + 1.0)) carried[texel].reset();
      if (carried[texel])
        (*carried[texel])[pick.channel] |= static_cast<uint32_t>(piece) << pick.shift;
    }
  }
}

// The stored codes stand where they are undefined, and outside the area, where nothing was shown.
Image as_shown(const Image& stored, const std::vector<uint8_t>& undefined, const Carried& carried,
               Rect area) {
  const FormatInfo& format = info(stored.format);
  Image shown = stored;
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (size_t texel = stored.index(area.x, y); texel < stored.index(area.x + area.width, y);
         ++texel) {
      Codes codes = stored.codes(texel);
      for (int c = 0; c < format.channel_count; ++c) {
        if (!undefined.empty() && (undefined[texel] >> c) & 1) continue;
        const Channel& channel = format.channels[c];
        // What showed nothing must differ, by more than rounding can.
        codes[c] = carried[texel] ? code_from_carrier(channel, (*carried[texel])[c])
                                  : codes[c] ^ (1U << (channel.bits - 1));
      }
      shown.set_codes(texel, codes);
    }
  }
  return shown;
}

// The codes nearest to what a fetch of the stored ones may return. Packed bits have no latitude.
ExpectedImage as_fetched(const Image& stored, uint8_t packed, bool is_lenient) {
  const FormatInfo& format = info(stored.format);
  ExpectedImage expected(stored.format, stored.size, stored.samples);
  for (size_t texel = 0; texel < stored.texel_count(); ++texel) {
    const Codes codes = stored.codes(texel);
    const TexelRange held{
        codes,
        codes,
        codes,
        {.origin = Origin::fetched, .is_snapshot = true, .is_lenient = is_lenient}};
    TexelRange range = held;
    for (int c = 0; !format.is_integer() && c < format.channel_count; ++c) {
      const reference::Real value = reference::read(format, held, c);
      if ((packed >> c) & 1 || !value.is_bounded()) continue;
      const Channel carrier = carrier_of(format.channels[c]);
      range.low[c] = code_from_carrier(format.channels[c], carrier.encode(value.low));
      range.high[c] = code_from_carrier(format.channels[c], carrier.encode(value.high));
    }
    expected.set(texel, range);
  }
  return expected;
}

}  // namespace

Finding keeps_bits_on_chip(const Frame& frame, const KeepsBitsOnChip& claim, const Staged& staged,
                           Bench& bench) {
  const Plan& plan = frame.plan;
  const std::vector<const Step*> steps = plan.steps();
  const Step& step = **std::ranges::find(steps, claim.step, &Step::name);
  std::map<int, Carried> slots;
  Rect area;
  std::vector<int> inputs;
  for (const TransientTwin& twin : transient_twins(plan, claim)) {
    const Capture capture = bench.render(twin.plan, frame.path, frame.recording);
    add_pieces(capture.planes[plan.plane_of(step.only_output())], twin.picks, slots);
    const Pass& pass = *twin.plan.passes().back();
    area = plan.area_of(pass);
    inputs = plan.views_read(pass, step);
  }

  std::vector<int> planes;
  std::deque<Image> shown;
  Images actual;
  bool differs = false;
  for (const auto& [slot, carried] : slots) {
    const int plane = plan.plane_of(inputs[slot]);
    const Image& stored = staged.last().planes[plane];
    if (stored.empty()) continue;
    planes.push_back(plane);
    actual.push_back(
        &shown.emplace_back(as_shown(stored, staged.undefined_as_drawn(plane), carried, area)));
    differs |= shown.back() != stored;
  }
  if (!differs) return {};

  const std::vector<uint8_t> packed = packed_channels(plan, frame.checks);
  const auto expected = [&](bool is_lenient) {
    Expected all;
    for (const int plane : planes)
      all.images.push_back(as_fetched(staged.last().planes[plane], packed[plane], is_lenient));
    return all;
  };
  const Comparison how{.lanes = lanes_of(plan, frame.checks, planes, claim.step),
                       .step = claim.step,
                       .moment = Moment::read_by_step,
                       .circumstance = Circumstance::as_planned,
                       .allows_rounding = false};
  Finding finding = compare(how, expected(false), actual);
  if (finding.failed() && fits(how, expected(true), actual))
    finding.cite(Basis::contract, Rule::our_bound);
  return finding;
}

}  // namespace tileproof
