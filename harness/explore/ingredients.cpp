#include "explore/ingredients.h"

#include "explore/targets.h"
#include "generator/structures.h"
#include "plan/levels.h"

namespace tileproof::explore {

using namespace programs;

namespace {

constexpr int kTableSide = 16;
constexpr uint32_t kTableEntries = 8;

Value look(Op operation, const Values& operands, uint32_t mask) {
  const Type texel = operands[0].type().part(0);
  return codes_of(subject(operands[0].builder()->apply(operation, texel, operands, {mask})));
}

}  // namespace

Manner random_manner(Sketch& sketch) {
  return {sketch.dice.any<Shape>(),
          sketch.dares(25) ? sketch.dice.from(4, 6) : sketch.dice.pick({0, 1, 2, 3, 3})};
}

Op random_discard(Sketch& sketch) {
  return sketch.dares(60) ? sketch.dice.pick({Op::terminate, Op::demote}) : Op::kill;
}

Row random_routine(Dice& dice, std::optional<Op> discards) {
  const uint32_t seed = dice.next();
  if (discards || !dice.one_in(3)) return random_row(seed, {dice.from(1, 6), discards});
  if (!dice.one_in(6)) return dice.pick(rows_of(dice.any<Structure>()));
  const Type element = tree::uint(dice.pick({1, 4}));
  const Storage storage = dice.pick({Storage::own, Storage::function});
  return routine("loads and stores", [=](Builder& b, Value x, Value y) {
    const Value all = b.variable(array_of(element, kAccessedElements), storage);
    return accesses(b, [&](Value at) { return all[at]; }, x ^ (y >> 1), seed, false);
  });
}

Supplies::Supplies(Sketch& sketch, Limits limits)
    : sketch_(sketch), shading_{.manner = random_manner(sketch)}, salt_(sketch.dice.next()) {
  Dice& dice = sketch.dice;
  Plan& plan = sketch.plan();
  auto& [pictures, may_sample, may_push] = limits;
  if (may_push) shading_.constants = {{"salt", tree::uint()}};
  if (dice.one_in(3)) {
    std::vector<Codes> entries(kTableEntries);
    for (Codes& entry : entries) entry = {dice.next(), dice.next(), dice.next(), dice.next()};
    shading_.buffer = static_cast<int>(plan.buffers.size());
    plan.buffers.push_back({"words " + std::to_string(shading_.buffer), entries});
  }
  if (!may_sample || !dice.percent(sketch.has(Feature::textures) ? 90 : 35)) return;
  shading_.separate_samplers = dice.one_in(3);
  std::erase_if(pictures, [&](int view) { return !has_plain_bits(plan.format_of(view)); });
  samples_picture_ = !pictures.empty() && !sketch.may_hold_undefined && !dice.one_in(3);
  if (samples_picture_) {
    shading_.textures = {{dice.pick(pictures)}};
    return;
  }
  const Format format = dice.pick({Format::R8G8B8A8_UNORM, Format::R8G8B8A8_UINT});
  const int view = plan.add_image({"table", format, {kTableSide, kTableSide}, 1, 3});
  shading_.textures = {{.view = view, .kind = TextureKind::mipmapped, .repeats = true}};
}

void Supplies::give_constants(Invocation& invocation) const {
  if (invocation.program.interface().constant("salt"))
    invocation.constants["salt"] = {static_cast<double>(salt_)};
}

Value Supplies::mix_into(Builder& b, Value words, std::optional<Value> pixel) {
  words = words + (shading_.constants.empty() ? Value(salt_) : b.pushed("salt"));
  if (!shading_.textures.empty()) words = mixed(words, look_up(b, words, pixel));
  if (shading_.buffer == kUnused) return words;
  const Storage storage = sketch_.dice.pick({Storage::uniform, Storage::buffer});
  const Value all = b.block(storage, {array_of(tree::uint(4), kTableEntries)})[0];
  return mixed(words, all[words[0] % kTableEntries].get());
}

// Each place is the centre of a texel, or for a gather a corner.
Value Supplies::look_up(Builder& b, Value words, std::optional<Value> pixel) {
  Dice& dice = sketch_.dice;
  const Plan& plan = sketch_.plan();
  const int view = shading_.textures[0].view;
  const int level = samples_picture_ ? 0 : dice.below(3);
  const Size size = plan.size_of(view);
  const double side = size.width >> level;
  const Value texture = b.texture(0);
  const Value at =
      (words.lanes("xy") >> 9) % b.constant(tree::uint(2), {side, 1.0 * (size.height >> level)});
  if (const int samples = plan.image_of(view).samples; samples > 1) {
    const Value sample = (words[2] >> 9) % samples;
    return look(Op::ImageFetch, {texture, at.to(Kind::sint), sample.to(Kind::sint)}, kSampleIndex);
  }
  const int kind = samples_picture_ ? 0 : pixel ? dice.from(4, 5) : dice.below(4);
  if (kind == 0) return look(Op::ImageFetch, {texture, at.to(Kind::sint), level}, kLod);
  if (kind == 1) {
    const Value corner = at.to(Kind::real) * (1.0 / kTableSide);
    return look(Op::ImageGather, {texture, corner, dice.below(4)}, 0);
  }
  const Value place = ((kind < 4 ? at.to(Kind::real) : *pixel) + 0.5) * (1 / side);
  // A scale may be taken as up to half a level more than it is.
  Values operands{texture, place, b.constant(real(), kind < 4 ? level : -0.25)};
  uint32_t mask = kind < 4 ? kLod : kBias;
  if (kind % 2 == 1) {
    operands.push_back(b.constant(sint(2), {1.0 * dice.from(-8, 7), 1.0 * dice.from(-8, 7)}));
    mask |= kConstantOffset;
  }
  return look(kind < 4 ? Op::ImageSampleExplicitLod : Op::ImageSampleImplicitLod, operands, mask);
}

Value codes_of(Value texel) {
  return texel.type().is_integer() ? texel : (texel * 255 + 0.5).to(Kind::uint);
}

Value texel_of(Value words, Format format) {
  Builder& b = *words.builder();
  const Value spread = (words ^ (words >> 15)) * 0x45d9f3b;
  if (info(format).is_integer()) return spread >> (32 - info(format).channels[0].bits);
  std::vector<double> shifts;
  std::vector<double> steps;
  for (int c = 0; c < 4; ++c) {
    const bool is_narrow = (narrow_channels(format) >> c) & 1;
    shifts.push_back(is_narrow ? 31 : 29);
    // A product with the float above a seventh gives 1 or more for the last level.
    steps.push_back(is_narrow ? 1 : 0x1.24924ap-3);
  }
  const Value levels = (spread >> b.constant(tree::uint(4), shifts)).to(Kind::real);
  return min(levels * b.constant(real(4), steps), 1);
}

}  // namespace tileproof::explore
