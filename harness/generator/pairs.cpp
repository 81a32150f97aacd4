// A compiler folds a sign, a clamp, a conversion or a comparison into whatever gave its operand, if
// nothing else uses that. Each such pair is a rewrite of its own, and can be wrong on its own.

#include "generator/operations.h"

namespace tileproof::programs {
namespace {

// Of the first two operands. The third is a word.
struct Producer {
  int rows;
  std::function<Value(Builder&, const Values&)> body;
};

// `other` is an operand's scalar.
using Consumer = std::function<Value(Value x, Value other)>;

// Indices and tests are at full width.
template <class Body>
Value unmarked(Builder& b, Body body) {
  const uint16_t marks = std::exchange(b.marks, 0);
  const Value result = body();
  b.marks = marks;
  return result;
}

Value bits_of_word(Builder& b, const Values& x, int mask) {
  return unmarked(b, [&] { return x[2] & mask; });
}

Value is_chosen(Builder& b, const Values& x) {
  return unmarked(b, [&] { return (x[2] & 1) == 0; });
}

Value from_array(Builder& b, const Values& x, Storage storage) {
  const Value all = b.construct(array_of(x[0].type(), 2), {x[0], x[1]});
  return b.variable(all, storage)[bits_of_word(b, x, 1)].get();
}

// By way of a part of an aggregate, which has to keep every bit.
Producer within(int rows, Type (*aggregate_of)(const Type&), std::optional<Storage> storage) {
  return {rows, [=](Builder& b, const Values& x) {
            const Value whole = b.construct(aggregate_of(x[0].type()), {x[1], x[0]});
            if (!storage) return whole[1];
            const Value held = b.variable(whole, *storage);
            b.when(is_chosen(b, x), [&] { held[1].set(held[0]); });
            return held[1].get();
          }};
}

std::vector<Producer> parts_of_aggregates(Kind kind) {
  const auto pair_of = [](const Type& part) { return structure({part, part}); };
  const auto matrix_of = [](const Type& part) { return matrix(2, part.rows).with_bits(part.bits); };
  std::vector all{within(1, pair_of, Storage::function), within(3, pair_of, Storage::own),
                  within(2, pair_of, {})};
  if (kind == Kind::real) all.push_back(within(2, matrix_of, Storage::function));
  return all;
}

// Those that only move values.
std::vector<Producer> moves() {
  return {{2, [](Builder&, const Values& x) { return x[0].lanes("yx"); }},
          {4, [](Builder&, const Values& x) { return x[0].lanes("wzxx"); }},
          {2, [](Builder&, const Values& x) { return join({x[1][1], x[0][0]}); }},
          {2, [](Builder& b, const Values& x) { return x[0][bits_of_word(b, x, 1)]; }},
          {1, [](Builder& b, const Values& x) { return select(is_chosen(b, x), x[0], x[1]); }},
          {1, [](Builder& b, const Values& x) { return from_array(b, x, Storage::function); }},
          {2, [](Builder& b, const Values& x) { return from_array(b, x, Storage::own); }},
          {2,
           [](Builder& b, const Values& x) {
             const Value held = b.variable(x[0]);
             b.when(is_chosen(b, x), [&] { held.set(x[1].lanes("yx")); });
             return held.get();
           }},
          {1, [](Builder& b, const Values& x) {
             const Type type = x[0].type();
             const Value lesser = b.function(type, {{type}, {type}}, [&](const Values& p) {
               b.when(p[0] < p[1], [&] { b.give({p[0]}); });
               b.give({p[1]});
             });
             return b.call(lesser, {x[0], x[1]});
           }}};
}

Producer by(Op operation, int rows = 1) {
  return {rows, [=](Builder&, const Values& x) {
            const Values all{x[0], x[1], x[0]};
            return op(operation, {all.begin(), all.begin() + signature_of(operation).operands});
          }};
}

std::vector<Producer> computations(Kind kind) {
  using enum Op;
  std::vector<Producer> all{{1, [](Builder&, const Values& x) {
                               return (x[0] < x[1]).to(x[0].type().kind, x[0].type().bits);
                             }}};
  if (kind != Kind::real) {
    const bool is_signed = kind == Kind::sint;
    for (const Op each : {IAdd, ISub, IMul, BitwiseAnd, BitwiseXor, Not, is_signed ? SMin : UMin,
                          is_signed ? SMax : UMax, is_signed ? SAbs : BitwiseOr})
      all.push_back(by(each));
    all.push_back({1, [](Builder&, const Values& x) { return x[0] >> (x[1] & 15); }});
    all.push_back({1, [](Builder&, const Values& x) { return x[0] << (x[1] & 7); }});
    all.push_back({1, [](Builder&, const Values& x) { return x[0] / 8; }});
    return all;
  }
  for (const Op each : {FAdd, FSub, FMul, FDiv, Fma, FMin, FMax, FMix, Step, Floor, Ceil, Trunc,
                        Fract, FSign, Sqrt, InverseSqrt, Exp2, Log2, Sin})
    all.push_back(by(each));
  all.insert(all.end(), {by(Dot, 3), by(Length, 2), by(Normalize, 2), by(FMul, 2)});
  all.push_back({1, [](Builder&, const Values& x) { return clamp(x[0], 0, 1); }});
  all.push_back({1, [](Builder& b, const Values& x) {
                   const Value whole = unmarked(b, [&] { return (x[2] & 7).to(Kind::sint) - 3; });
                   return whole.to(Kind::real, x[0].type().bits);
                 }});
  return all;
}

std::vector<Consumer> consumers(Kind kind) {
  if (kind != Kind::real) {
    return {[](Value x, Value) { return x.type().kind == Kind::sint ? -x : ~x; },
            [](Value x, Value) { return x & 255; },
            [](Value x, Value) { return x >> 8; },
            [](Value x, Value) { return x == 0; },
            [](Value x, Value other) { return x < other; },
            [](Value x, Value other) { return x + other; },
            [](Value x, Value) { return x.to(Kind::real); }};
  }
  std::vector<Consumer> all;
  for (const auto modifier : float_modifiers())
    all.emplace_back([=](Value x, Value) { return modifier(x); });
  all.emplace_back([](Value x, Value) { return x < 0; });
  all.emplace_back([](Value x, Value) { return x.to(Kind::sint); });
  return all;
}

class PairWriter {
 public:
  PairWriter(const Numbers& numbers, Extent extent) : numbers_(numbers), extent_(extent) {}

  std::vector<Row> rows() {
    if (numbers_.width != Width::int16) add_all(Kind::real);
    if (numbers_.width != Width::float16) add_all(Kind::sint), add_all(Kind::uint);
    return std::move(rows_);
  }

 private:
  void add(const Type& scalar, uint16_t marks, const Producer& producer, const Consumer& consumer) {
    const Operand operand{scalar.with_rows(producer.rows),
                          scalar.kind == Kind::real ? Pool::moderate : Pool::any};
    const auto body = [=](Builder& b, const Values& x) {
      const Value other = producer.rows == 1 ? x[1] : x[1][0];
      return subject(consumer(producer.body(b, x), other));
    };
    rows_.push_back({"", {operand, operand, {uint(), Pool::bit_count}}, body, marks});
  }

  // The first consumers of floats meet every producer. The rest take turns, the fewer the smaller
  // the table, and the two kinds of integer share theirs.
  void add_pairs(Kind kind, const std::vector<Producer>& producers, size_t always, size_t every) {
    const std::vector<Consumer> all = consumers(kind);
    if (kind != Kind::real) always = 0, every *= 2;
    size_t turn = kind == Kind::uint ? every / 2 : 0;
    for (const Producer& producer : producers) {
      ++turn;
      for (size_t i = 0; i < all.size(); ++i) {
        if (i < always || (i + turn) % every == 0)
          add(numbers_.of(kind), numbers_.marks(), producer, all[i]);
      }
    }
  }

  // Two operations that would be one instruction, but for what is between them.
  void add_sandwiches(Kind kind) {
    using enum Op;
    const bool is_real = kind == Kind::real;
    const std::vector<Op> operations = is_real ? std::vector{FAdd, FMul, FMin, FMax}
                                       : kind == Kind::sint
                                           ? std::vector{IAdd, SMin, SMax}
                                           : std::vector{IAdd, BitwiseAnd, BitwiseXor};
    std::vector<Consumer> between = consumers(kind);
    between.resize(is_real ? 3 : 1);
    for (const Op inner : operations) {
      for (const Op outer : operations) {
        for (const Consumer& modified : between) {
          const Producer producer{3, [=](Builder&, const Values& x) {
                                    const Value first = modified(op(inner, {x[0][0], x[0][1]}), {});
                                    return op(outer, {x[0][2], first});
                                  }};
          add(numbers_.of(kind), numbers_.marks(), producer, [](Value x, Value) { return x; });
        }
      }
    }
  }

  // Some are conversions of the condition, and others only look like that.
  void add_constant_selections(Kind kind) {
    using Lanes = std::vector<double>;
    for (const auto& [yes, no] : std::vector<std::pair<Lanes, Lanes>>{{{0}, {1}},
                                                                      {{-1}, {0}},
                                                                      {{1}, {-1}},
                                                                      {{2}, {0}},
                                                                      {{1, 1, 1}, {0, 0, 0}},
                                                                      {{1, 3}, {0, 2}},
                                                                      {{3, 0, 1}, {2, 1, 0}}}) {
      const Producer producer{
          static_cast<int>(yes.size()), [own = std::pair(yes, no)](Builder& b, const Values& x) {
            const Type type = x[0].type();
            return select(x[0] < x[1], b.constant(type, own.first), b.constant(type, own.second));
          }};
      add(numbers_.of(kind), numbers_.marks(), producer, [](Value x, Value) { return x; });
    }
  }

  void add_all(Kind kind) {
    add_pairs(kind, parts_of_aggregates(kind), 0, extent_ == Extent::full ? 4 : 9);
    if (extent_ != Extent::full) return add_pairs(kind, moves(), 1, 4);
    const bool is_highp = numbers_.width == Width::highp;
    add_pairs(kind, moves(), 3, is_highp ? 1 : 3);
    add_pairs(kind, computations(kind), 0, is_highp ? 1 : 4);
    if (is_highp) add_sandwiches(kind);
    if (is_highp && kind != Kind::uint) add_constant_selections(kind);
    if (is_highp || kind == Kind::uint) return;
    // A compiler would like to narrow the producer too.
    const Consumer narrowed = [numbers = numbers_, kind](Value x, Value) {
      if (numbers.width != Width::mediump) return x.to(kind, 16);
      return x.builder()->marked(op(Op::CopyObject, {x}), kRelaxed);
    };
    for (const std::vector<Producer>& producers : {moves(), computations(kind)}) {
      for (const Producer& producer : producers) add(Type{kind}, 0, producer, narrowed);
    }
  }

  Numbers numbers_;
  Extent extent_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Value (*)(Value)> float_modifiers() {
  return {[](Value x) { return clamp(x, 0, 1); },
          [](Value x) { return abs(x); },
          [](Value x) { return -x; },
          [](Value x) { return clamp(x, -1, 1); },
          [](Value x) { return max(x, 0); },
          [](Value x) { return x * 2; },
          [](Value x) { return 1 - x; }};
}

std::vector<Row> pair_rows(const Numbers& numbers, Extent extent) {
  return PairWriter(numbers, extent).rows();
}

}  // namespace tileproof::programs
