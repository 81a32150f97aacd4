#include "explore/specimens.h"

#include <bit>

#include "base/text.h"
#include "explore/genres.h"
#include "explore/ingredients.h"
#include "generator/operations.h"

namespace tileproof::explore {

using namespace programs;

namespace {

constexpr Size kSpecimenCell{16, 4};
constexpr uint32_t kPushedVectors = 3;
constexpr size_t kBlockEntries = 128;

double random_eighth(Dice& dice) { return dice.from(-40, 40) * 0.125; }

// A digest, in as many bits as a float is sure to keep.
Value folded_digest(Value sum) { return (sum ^ (sum >> 16)) & 0xffff; }

Value centre_words(Value centre) { return words_from(word_at(centre)); }

void nest_discard(Dice& dice, Op how, Value word, int depth, bool may_call) {
  Builder& b = *word.builder();
  if (depth == 0) return b.when((word & 3) == 0, [&] { b.state(how); });
  const auto inner = [&](Value own) { nest_discard(dice, how, own, depth - 1, may_call); };
  switch (dice.below(may_call ? 6 : 4)) {
    case 0: return b.when((word & 3) != 1, [&] { inner(word >> 2); });
    case 1: return b.choose(word & 3, {{{0, 2}, [&] { inner(word >> 2); }}});
    case 2:
    case 3: return b.count_to((word & 1) + 1, [&](Value i) { inner(word >> (i * 3 + 1)); });
    default:
      b.call(b.function({}, {{tree::uint()}},
                        [&](const Values& p) { nest_discard(dice, how, p[0], depth - 1, false); }),
             {word});
  }
}

// Whole numbers that half precision keeps. Only a fine derivative is sure of a twisted one.
Value random_field(Dice& dice, Value centre, bool may_twist) {
  const Value at = centre - 0.5;
  Values lanes;
  for (int count = dice.from(1, 4); count > 0; --count) {
    Value lane = at[0] * dice.from(-7, 7);
    lane = lane + at[1] * dice.from(1, 7);
    if (may_twist && dice.one_in(2)) lane = lane + (at[0] - 16) * (at[1] - 16);
    lanes.push_back(lane);
  }
  return lanes.size() == 1 ? lanes[0] : join(lanes);
}

Value random_slope(Dice& dice, Builder& b, Value centre) {
  const auto which =
      static_cast<Op>(dice.from(static_cast<int>(Op::DPdx), static_cast<int>(Op::FwidthCoarse)));
  const Value field = random_field(dice, centre, is_among(which, Op::DPdxFine, Op::FwidthFine));
  const uint16_t marks = dice.one_in(3) ? kRelaxed : 0;
  const auto derive = [&](Value given) {
    b.marks = marks;
    const Value slope = subject(op(which, {given}));
    b.marks = 0;
    return slope;
  };
  const Value slope = dice.one_in(4)
                          ? b.call(b.function(field.type(), {{field.type()}},
                                              [&](const Values& p) { b.give({derive(p[0])}); }),
                                   {field})
                          : derive(field);
  if (dice.one_in(2)) return dice.one_in(2) ? slope : dice.pick(float_modifiers())(slope);
  const Value shown = b.variable(field);
  b.when((word_at(centre) & 1) == 0, [&] { shown.set(slope * 3); });
  return shown.get();
}

// Only a demoted fragment still helps its neighbours.
Specimen slopes_and_discards(Sketch& sketch) {
  const Op how = random_discard(sketch);
  return [&dice = sketch.dice, how](Builder& b, Value centre) {
    const bool discards = dice.one_in(2);
    if (discards) discard_from_within(dice, how, word_at(centre));
    return discards && how != Op::demote ? centre : random_slope(dice, b, centre);
  };
}

// Each modifier has a load of its own, into which a compiler may fold it.
Value modified_elements(Dice& dice, Builder& b, Value centre) {
  const Type type = array_of(real(dice.from(1, 4)), dice.from(3, 6));
  std::vector<double> numbers(type.size());
  for (double& each : numbers) each = random_eighth(dice);
  const Storage storage = dice.pick({Storage::function, Storage::own});
  const Value table = b.variable(b.constant(type, numbers), storage);
  Value sum = centre_words(centre);
  Value word = sum[0];
  for (const auto modified : float_modifiers()) {
    sum = digest_of(sum, modified(table[word % type.length].get()));
    word = word >> 3;
  }
  return folded_digest(sum);
}

Type random_matrix(Dice& dice) {
  const int columns = dice.from(2, 4);
  return matrix(columns, dice.one_in(3) ? dice.from(2, 4) : columns);
}

Type random_vector(Dice& dice) {
  const Kind kind = dice.pick({Kind::real, Kind::real, Kind::sint, Kind::uint});
  return Type{kind}.with_rows(dice.pick({1, 1, 2, 3, 3, 4}));
}

// Each layout pads these in its own way.
std::vector<Type> random_members(Dice& dice) {
  const Type record = structure({random_vector(dice), random_matrix(dice), random_vector(dice)});
  std::vector<std::vector<Type>> runs{{real(3), random_vector(dice).scalar()},
                                      {random_vector(dice)},
                                      {random_matrix(dice)},
                                      {array_of(random_matrix(dice), 3)},
                                      {array_of(random_vector(dice), 5)},
                                      {dice.one_in(3) ? array_of(record, 2) : record}};
  dice.shuffle(runs);
  std::vector<Type> members;
  for (const std::vector<Type>& run : runs) members.insert(members.end(), run.begin(), run.end());
  return members;
}

std::vector<Specimen> block_specimens(Sketch& sketch, Shading& shading) {
  const std::vector<Type> members = random_members(sketch.dice);
  const Storage storage = sketch.dice.pick({Storage::uniform, Storage::buffer});
  const uint16_t order = sketch.dice.one_in(2) ? kRowMajor : 0;
  shading.buffer = add_eighths(sketch, kBlockEntries);
  shading.constants = {{"count", tree::uint()}, {"vectors", array_of(real(4), kPushedVectors)}};
  // An index into pushed constants must be the same in all invocations.
  std::vector<Specimen> all{[](Builder& b, Value centre) {
    const Value sum = b.variable(centre_words(centre));
    b.count_to(b.pushed("count"),
               [&](Value i) { sum.set(digest_of(sum, b.pushed("vectors")[i].get())); });
    return folded_digest(sum.get());
  }};
  for (size_t i = 0; i < members.size(); ++i) {
    all.emplace_back([=](Builder& b, Value centre) {
      const Value words = centre_words(centre);
      Value part = b.block(storage, members, order)[i];
      const Value sum = digest_of(words, somewhere_in(part, words[0]).get());
      if (part.type().kind == Kind::array) part = part[words[1] % part.type().length];
      return folded_digest(digest_of(sum, part.get()));
    });
  }
  return all;
}

void give_random_constants(Dice& dice, Invocation& invocation) {
  for (const Constant& constant : invocation.program.interface().constants) {
    std::vector<double>& values = invocation.constants[constant.name];
    values.resize(constant.count);
    for (double& each : values)
      each = constant.type == Scalar::integer ? dice.from(2, kPushedVectors) : random_eighth(dice);
  }
}

Invocation& add_specimens(Plan& plan, ShaderStage stage, Shading shading,
                          const std::vector<Specimen>& all) {
  const auto one_of_them = [&](Builder& b, Value number, Value cell) {
    const Value centre = cell.to(Kind::real) + 0.5;
    const Value shown = b.variable(b.constant(real(4), 0));
    std::vector<Builder::Case> cases;
    for (uint32_t i = 0; i < all.size(); ++i)
      cases.push_back({{i}, [&, i] { shown.set(as_four_floats(all[i](b, centre))); }});
    b.choose(number, cases);
    return shown.get();
  };
  constexpr Format kFormat = Format::R32G32B32A32_SFLOAT;
  if (stage != ShaderStage::fragment) {
    return add_cells(plan, stage, kFormat, shading, [&](Builder& b, Value cell) {
      return one_of_them(b, cell[1] % all.size(), cell);
    });
  }
  constexpr Size kSize{32, 32};
  const int view = plan.add_image({"results", kFormat, kSize});
  plan.operations.emplace_back(
      Pass{{{view, Load::clear}}, {{.name = "specimens", .outputs = {view}}}});
  shading.fragment = [&](Builder& b) { b.output(0).set(one_of_them(b, b.material(), b.pixel())); };
  return add_draw(plan, FlatMesh(kSize).grid(kSpecimenCell, all.size(), 0.5), shading);
}

}  // namespace

void discard_from_within(Dice& dice, Op how, Value word) {
  nest_discard(dice, how, word, dice.from(0, 2), true);
}

Value word_at(Value centre) {
  const Value cell = centre.to(Kind::uint);
  const Value product = (cell[0] + cell[1] * 67 + 1) * 0x45d9f3b;
  return product ^ (product >> 16);
}

Value as_four_floats(Value value) {
  Values lanes{value.get().to(Kind::real)};
  lanes.resize(5 - value.type().rows);
  return join(lanes);
}

int add_eighths(Sketch& sketch, size_t entries) {
  std::vector<Codes> all(entries);
  for (Codes& entry : all) {
    for (uint32_t& word : entry)
      word = std::bit_cast<uint32_t>(static_cast<float>(random_eighth(sketch.dice)));
  }
  std::vector<Buffer>& buffers = sketch.plan().buffers;
  buffers.push_back({text("numbers {}", buffers.size()), all});
  return static_cast<int>(buffers.size()) - 1;
}

void make_specimen_frame(Sketch& sketch) {
  using enum ShaderStage;
  Dice& dice = sketch.dice;
  Shading shading{.manner = random_manner(sketch)};
  ShaderStage stage = fragment;
  std::vector<Specimen> all;
  if (const int kind = dice.below(10); kind < 4) {
    if (dice.one_in(4)) stage = dice.pick({vertex, compute});
    all.assign(14, random_look_ups(sketch, stage, shading));
  } else if (kind < 7) {
    all.assign(14, slopes_and_discards(sketch));
  } else {
    stage = dice.pick({vertex, vertex, vertex, fragment, fragment, compute});
    all = block_specimens(sketch, shading);
  }
  all.emplace_back([&](Builder& b, Value centre) { return modified_elements(dice, b, centre); });
  give_random_constants(dice, add_specimens(sketch.plan(), stage, shading, all));
}

}  // namespace tileproof::explore
