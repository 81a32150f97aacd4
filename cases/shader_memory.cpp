// The memory that a shader reads and writes: blocks, constants, a workgroup's and storage images.
#include "generator/hosts.h"
#include "generator/structures.h"
#include "shader_axes.h"

namespace tileproof {
namespace {

using namespace programs;

// As floats of either width, each is a small multiple of an eighth, and few are alike.
int add_numbers(Plan& plan, int bits) {
  std::vector<Codes> entries(96);
  for (uint32_t i = 0; i < 4 * entries.size(); ++i) {
    const auto number = [&](uint32_t at) {
      return word_of(real().with_bits(bits), (at * 37 % 1021) * 0.125 - 60.0);
    };
    entries[i / 4][i % 4] = bits == 32 ? number(i) : number(2 * i) | number(2 * i + 1) << 16;
  }
  plan.buffers.push_back({"numbers", entries});
  return static_cast<int>(plan.buffers.size()) - 1;
}

// Every member whole, and a scalar of it by computed indices.
Value digest_of_block(Value sum, Value block, Value words) {
  for (uint32_t i = 0; i < block.type().part_count(); ++i) {
    sum = digest_of(sum, somewhere_in(block[i], words[i % 4]).get());
    if (block[i].type().size() <= 12) sum = digest_of(sum, block[i].get());
  }
  return sum;
}

const Axis<Storage> kBlock{"block", {{"uniform", Storage::uniform}, {"storage", Storage::buffer}}};

// Members that each layout pads in its own way. Matrices are by rows in one shape.
SHADER_CASE(blocks, alone() * kStage * kBlock, quick({"fragment_uniform"})) {
  const int turn = static_cast<int>(t[kStage]) + (t[kBlock] == Storage::uniform);
  const Type light = structure({real(3), sint(), matrix(2, 2), real()});
  Frame frame;
  for (const uint16_t order : {uint16_t{0}, uint16_t{kRowMajor}}) {
    const std::vector<Type> members =
        order == 0 ? std::vector{real(3),
                                 real(),
                                 real(2),
                                 array_of(real(), 3),
                                 matrix(3, 3),
                                 array_of(light, 3),
                                 array_of(tree::uint(3), 4),
                                 array_of(array_of(real(2), 2), 3)}
                   : std::vector{matrix(3, 3), matrix(2, 3), array_of(matrix(4, 2), 2), light,
                                 array_of(matrix(4, 4), 2)};
    add_cells(
        frame.plan, t[kStage], Format::R32G32B32A32_UINT,
        {.manner = usual_manner(turn + (order != 0)),
         .buffer = frame.plan.buffers.empty() ? add_numbers(frame.plan, 32) : 0},
        [&](Builder& b, Value cell) {
          b.remark(text("a {} block{}", name_of(t[kBlock]), order ? " with matrices by rows" : ""));
          const Value words = words_from(cell[0] + cell[1] * 32);
          return digest_of_block(words, b.block(t[kBlock], members, order), words);
        });
  }
  t.verify(frame);
}

SHADER_CASE(blocks_of_halves, alone() * kBlock) {
  const auto half = [](int rows) { return real(rows).with_bits(16); };
  Frame frame;
  add_cells(frame.plan, ShaderStage::fragment, Format::R32G32B32A32_UINT,
            {.buffer = add_numbers(frame.plan, 16)}, [&](Builder& b, Value cell) {
              const Value words = words_from(cell[0] + cell[1] * 32);
              return digest_of_block(
                  words,
                  b.block(t[kBlock], {half(1), half(3), half(1), array_of(half(1), 5),
                                      array_of(half(3), 3), matrix(2, 3).with_bits(16)}),
                  words);
            });
  t.verify(frame);
}

// An index into pushed constants must be the same in all invocations.
SHADER_CASE(pushed_arrays, alone() * kStage, quick({"fragment"})) {
  Frame frame;
  Invocation& invocation = add_cells(
      frame.plan, t[kStage], Format::R32G32B32A32_UINT,
      {.buffer = add_numbers(frame.plan, 32),
       .constants = {{"lights", tree::uint()},
                     {"scale", real()},
                     {"shift", real(2)},
                     {"colours", array_of(real(4), 3)}}},
      [&](Builder& b, Value cell) {
        const Value rest = b.block(Storage::buffer, {real(3), array_of(real(3))});
        const Value sum =
            b.variable(join({cell, subject(b.apply(Op::array_length, tree::uint(), {rest})), 0}));
        b.count_to(b.pushed("lights"), [&](Value i) {
          sum.set(digest_of(sum, b.pushed("colours")[2 - i] * b.pushed("scale")));
        });
        return digest_of(digest_of(sum, b.pushed("shift").get()),
                         b.pushed("colours")[1][b.pushed("lights")].get());
      });
  invocation.constants = {{"lights", {3}},
                          {"scale", {-2}},
                          {"shift", {0.5, 7}},
                          {"colours[0]", {1, 2, 3, 4}},
                          {"colours[1]", {-5, 6, 7.5, 8}},
                          {"colours[2]", {9, 10, -11, 12.25}}};
  t.verify(frame);
}

void add_writing_dispatch(Plan& plan, Manner manner, std::array<uint32_t, 3> group,
                          std::array<uint32_t, 3> groups, size_t entries, const Writer& body) {
  Builder b({.stage = ShaderStage::compute, .buffer = BufferUse::written}, manner);
  b.tree().group_size = group;
  b.tree().specializes_group_size = manner.shape == Shape::ssa;
  body(b);
  plan.buffers.push_back(
      {"results", std::vector(entries, Codes{0x40400000, 0x40800000, 0x40a00000, 0x40c00000})});
  plan.operations.emplace_back(Dispatch{{.program = b.finish(), .buffer = 0}, "dispatch", groups});
}

// In groups of 5 by 3 by 2, whose size the pipeline gives in one shape.
SHADER_CASE(compute_inputs, alone() * kShape, quick({"ssa"})) {
  Frame frame;
  add_writing_dispatch(frame.plan, {t[kShape]}, {5, 3, 2}, {2, 3, 2}, 4 * 360, [](Builder& b) {
    const Value id = b.built_in(BuiltIn::GlobalInvocationId).get();
    const Value own =
        b.block(Storage::buffer,
                {array_of(array_of(tree::uint(4), 4))})[0][id[0] + id[1] * 10 + id[2] * 90];
    const Value index = subject(b.built_in(BuiltIn::LocalInvocationIndex).get());
    int place = 0;
    for (const BuiltIn each : {BuiltIn::GlobalInvocationId, BuiltIn::LocalInvocationId,
                               BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups})
      own[place++].set(join({subject(b.built_in(each).get()), index}));
  });
  t.verify(frame);
}

// Parts of records, with their neighbours and padding left alone, and read again by another index.
SHADER_CASE(stores, alone() * kShape) {
  Frame frame;
  const uint16_t order = t[kShape] == Shape::ssa ? kRowMajor : 0;
  add_writing_dispatch(
      frame.plan, usual_manner(t[kShape] == Shape::ssa ? 0 : 3), {32, 1, 1}, {2, 1, 1}, 8 * 64,
      [&](Builder& b) {
        const Value id = b.built_in(BuiltIn::GlobalInvocationId)[0].get();
        const Value x = words_from(id);
        const Value numbers = (x & 63).to(Kind::real) + 1;
        const Value own = b.block(Storage::buffer,
                                  {array_of(structure({real(3), tree::uint(), matrix(3, 3),
                                                       array_of(tree::uint(), 5), tree::uint(2)}))},
                                  order)[0][id];
        const Value before = own[3][x[1] % 5].get();
        own[3][x[0] % 5].set(x[2]);
        own[4].set(join({before, own[3][x[1] % 5]}));
        b.when((x[3] & 1) == 0, [&] { own[0].set(numbers.lanes("xyz")); },
               [&] { own[0][x[2] % 3].set(numbers[3]); });
        own[2][x[3] % 3].set(numbers.lanes("wzy"));
        own[2][x[2] % 3][x[1] % 3].set(-numbers[0]);
        b.when((x[3] & 2) == 0, [&] { b.give(); });
        own[1].set(op(Op::AtomicIAdd, {own[4][0], 5}) + op(Op::AtomicExchange, {own[3][4], x[0]}));
      });
  t.verify(frame);
}

const Axis<Storage> kMemory{
    "memory",
    {{"storage", Storage::buffer}, {"workgroup", Storage::workgroup}, {"private", Storage::own}}};

// Each invocation has words and vectors of its own.
SHADER_CASE(memory_order, alone() * kMemory, quick({"workgroup"})) {
  static constexpr uint32_t kInvocations = 32;
  static constexpr uint32_t kElements = kInvocations * kAccessedElements;
  const Storage storage = t[kMemory];
  Frame frame;
  const auto body = [&](Builder& b) {
    const Value id = b.built_in(BuiltIn::LocalInvocationIndex).get();
    const Value block = b.block(
        Storage::buffer, {array_of(tree::uint(4), kInvocations), array_of(tree::uint(), kElements),
                          array_of(tree::uint(4), kElements)});
    const bool is_private = storage == Storage::own;
    const Value first = id * (is_private ? 0 : kAccessedElements);
    Value sum = words_from(id);
    for (uint32_t i = 0; i < 2; ++i) {
      const Value all = storage == Storage::buffer
                            ? block[1 + i]
                            : b.variable(array_of(tree::uint(i ? 4 : 1),
                                                  is_private ? kAccessedElements : kElements),
                                         storage);
      const auto element = [&](Value at) { return all[is_private ? at : first + at]; };
      sum = accesses(b, element, sum, 2 * static_cast<uint32_t>(storage) + i, !is_private);
    }
    block[0][id].set(sum);
  };
  add_writing_dispatch(frame.plan, {storage == Storage::workgroup ? Shape::plain : Shape::ssa},
                       {kInvocations, 1, 1}, {1, 1, 1}, kInvocations + kElements / 4 + kElements,
                       body);
  t.verify(frame);
}

// As light culling does: a tile's invocations pool what they found, between barriers.
SHADER_CASE(workgroups, alone() * kShape) {
  Frame frame;
  add_writing_dispatch(frame.plan, {t[kShape]}, {8, 8, 1}, {3, 1, 1}, 3 * 192, [](Builder& b) {
    using enum Op;
    const Value index = b.built_in(BuiltIn::LocalInvocationIndex).get();
    const Value number = b.built_in(BuiltIn::WorkgroupId)[0] * 64 + index;
    const Value x = words_from(number);
    const Value cells =
        b.variable(array_of(structure({real(3), boolean(), matrix(2, 2), tree::uint()}), 64),
                   Storage::workgroup);
    const Value words = b.variable(array_of(tree::uint(), 6), Storage::workgroup);
    const Value numbers = b.variable(array_of(sint(), 2), Storage::workgroup);
    const Value eighths = (x & 63).to(Kind::real) * 0.125;
    cells[index].set(
        b.construct(cells.type().part(0),
                    {eighths.lanes("xyz"), x[0] > x[1],
                     b.construct(matrix(2, 2), {eighths.lanes("wx"), eighths.lanes("zy")}), x[3]}));
    b.when(index < 6, [&] {
      words[index].set(select(index == 1 || index == 3, b.constant(tree::uint(), -1), 0));
    });
    b.when(index < 2, [&] { numbers[index].set(0); });
    b.state(barrier);
    int place = 0;
    for (const Op each : {AtomicIAdd, AtomicUMin, AtomicUMax, AtomicAnd, AtomicOr, AtomicXor}) {
      const Value bit = 1 << (x[1] & 31);
      b.when((x[2] & 3) == 0, [&] {
        op(each, {words[place], each == AtomicAnd ? ~bit : each == AtomicOr ? bit : x[0]});
      });
      ++place;
    }
    op(AtomicSMin, {numbers[0], x[1].to(Kind::sint)}),
        op(AtomicSMax, {numbers[1], x[2].to(Kind::sint)});
    const Value seen = digest_of(digest_of(x, cells[x[0] & 63].get()),
                                 cells[63 - index][2][x[1] & 1][x[2] & 1].get());
    b.state(barrier);
    cells[index][3].set(seen[0]);
    b.state(barrier);
    const Value own = b.block(Storage::buffer, {array_of(array_of(tree::uint(4), 3))})[0][number];
    own[0].set(seen);
    own[1].set(join({words[0], words[1], words[2], words[3]}));
    own[2].set(
        join({words[4], words[5], numbers[index & 1].to(Kind::uint), cells[(index + 1) & 63][3]}));
  });
  t.verify(frame);
}

SHADER_CASE(storage_images, alone(), quick()) {
  Frame frame;
  for (const Format format : {Format::R8G8B8A8_UNORM, Format::R16G16B16A16_SFLOAT}) {
    add_cells(frame.plan, ShaderStage::compute, format, {}, [](Builder& b, Value cell) {
      const Value size = subject(b.apply(Op::image_size, sint(2), {})).to(Kind::real);
      return join(
          {(words_from(cell[0] + cell[1] * 32).lanes("xy") & 63).to(Kind::real) * 0.03 - 0.4,
           size * (1.0 / 64)});
    });
  }
  // As lights are added up in place.
  add_cells(frame.plan, ShaderStage::compute, Format::R32G32B32A32_UINT, {},
            [](Builder& b, Value cell) {
              const Value at = cell.to(Kind::sint);
              const Value words = words_from(cell[0] + cell[1] * 32);
              const auto add = [&](Value more) {
                op(Op::write_image,
                   {at, mixed(subject(b.apply(Op::read_image, tree::uint(4), {at})), more)});
              };
              op(Op::write_image, {at, words});
              add(words >> 3), add(words * 5);
              b.count_to(words[0] & 3, add);
              return b.apply(Op::read_image, tree::uint(4), {at});
            });
  t.verify(frame);
}

}  // namespace
}  // namespace tileproof
