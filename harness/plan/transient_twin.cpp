#include "plan/transient_twin.h"

#include <algorithm>

#include "plan/additions.h"
#include "plan/carrier.h"
#include "plan/shapes.h"

namespace tileproof {
namespace {

// Later operations go, and later steps of its pass draw nothing. Returns that pass.
Pass& end_with(Plan& plan, const std::string& step) {
  const auto has_step = [&](const Operation& operation) {
    const auto* pass = std::get_if<Pass>(&operation);
    return pass && std::ranges::count(pass->steps, step, &Step::name) > 0;
  };
  plan.operations.erase(std::ranges::find_if(plan.operations, has_step) + 1, plan.operations.end());
  Pass& pass = *plan.passes().back();
  for (auto each = std::ranges::find(pass.steps, step, &Step::name); each != pass.steps.end();
       ++each)
    each->commands.clear();
  return pass;
}

void keep_only_light(Plan& plan, Pass& pass, const Step& step) {
  for (Attachment& each : pass.attachments) {
    const bool is_light = step.writes(each.view);
    if (!is_light && !step.reads(each.view) && is_color(plan.format_of(each.view))) continue;
    ImageSpec& image = plan.image_of(each.view);
    image.transient = !is_light;
    if (image.poison == Poison::none) image.poison = Poison::flat;
    each.store = is_light ? Store::store : Store::dont_care;
  }
}

std::vector<Pick> picks_of(const Plan& plan, const std::vector<int>& inputs, int bits) {
  std::vector<Pick> picks;
  for (int slot = 0; slot < std::ssize(inputs); ++slot) {
    if (inputs[slot] == kUnused) continue;
    const FormatInfo& format = info(plan.format_of(inputs[slot]));
    for (int c = 0; c < format.channel_count; ++c) {
      const Channel carrier = carrier_of(format.channels[c]);
      for (int shift = 0; shift < carrier.bits; shift += bits)
        picks.push_back({slot, c, shift, form_of(carrier)});
    }
  }
  return picks;
}

}  // namespace

Pieces pieces_in(Format format) {
  const FormatInfo& layout = info(format);
  const Channel& red = layout.channels[0];
  if (red.is_float()) return {layout.channel_count, red.bits == 32 ? 16 : red.bits == 16 ? 8 : 6};
  if ((red.numeric != Numeric::unorm && red.numeric != Numeric::srgb) || red.bits < 8) return {};
  // Four codes to a step, and in sRGB nearly as many at the bright end.
  const int bits = red.numeric == Numeric::srgb ? 5 : red.bits - 2;
  const bool has_narrow_alpha = layout.channel_count == 4 && layout.channels[3].bits < red.bits;
  return {layout.channel_count - has_narrow_alpha, bits, 1.0F / static_cast<float>(all_ones(bits))};
}

std::vector<TransientTwin> transient_twins(const Plan& plan, const KeepsBitsOnChip& claim) {
  Plan twin = plan;
  Pass& pass = end_with(twin, claim.step);
  Step& step = *std::ranges::find(pass.steps, claim.step, &Step::name);
  keep_only_light(twin, pass, step);

  const Pieces pieces = pieces_in(twin.format_of(step.only_output()));
  const std::vector<Pick> all = picks_of(twin, twin.views_read(pass, step), pieces.bits);
  const Size size = twin.size_of(pass);
  Draw draw = draw_of(claim.program, FlatMesh(size).quad(whole(size), 0.5));
  draw.constants = {{"mask", {static_cast<double>(all_ones(pieces.bits))}},
                    {"scale", {pieces.scale}}};

  std::vector<TransientTwin> twins;
  for (auto first = all.begin(); first != all.end();) {
    const std::vector<Pick> own(first,
                                first + std::min<ptrdiff_t>(pieces.channels, all.end() - first));
    first += std::ssize(own);
    std::vector<double>& words = draw.constants["picks"] = std::vector<double>(4, own[0].word());
    std::ranges::transform(own, words.begin(), &Pick::word);
    step.commands = {draw};
    twins.push_back({twin, own});
  }
  return twins;
}

}  // namespace tileproof
