// Rows for what only a control of floats, or NoContraction, makes definite.

#include "generator/operations.h"

namespace tileproof::programs {
namespace {

// Tells NaN, each infinity and each zero from the rest, by operations that must respect them.
Value class_of(Value x) {
  const auto bit = [](Value test, int place) { return test.to(Kind::uint) << place; };
  const Value is_zero = x == 0;
  const Value sign = select(is_zero, 1 / select(is_zero, x, 1), x);
  return bit(op(Op::IsNan, {x}), 3) | bit(op(Op::IsInf, {x}), 2) | bit(is_zero, 1) |
         bit(sign < 0, 0);
}

Value bits_shown(Value x) {
  if (x.type().bits == 32) return x.bits_as(Kind::uint);
  Values words;
  for (int lane = 0; lane < x.type().rows; ++lane)
    words.push_back(join({x.type().is_scalar() ? x : x[lane], 1}).bits_as(uint()));
  return join(words);
}

class ControlRows {
 public:
  ControlRows(FloatControl control, int bits)
      : control_(control),
        keeps_specials_(control == FloatControl::specials || control == FloatControl::strict),
        number_{real().with_bits(bits),
                keeps_specials_ ? Pool::specials
                : control == FloatControl::denormals || control == FloatControl::flushing
                    ? Pool::denormals
                    : Pool::any} {}

  std::vector<Row> rows() {
    using enum Op;
    for (const Op operation : {FAdd, FSub, FMul}) add(operation);
    if (keeps_specials_) {
      for (const Op operation : {FNegate, FDiv, IsNan, IsInf}) add(operation);
      add_special_idioms();
    }
    if (keeps_specials_ || control_ == FloatControl::denormals) {
      for (int i = static_cast<int>(FOrdEqual); i <= static_cast<int>(FUnordGreaterThanEqual); ++i)
        add(static_cast<Op>(i));
    }
    if (control_ == FloatControl::strict || control_ == FloatControl::denormals) {
      for (const Op operation : {NMin, NMax, NClamp, FMin, FMax, FAbs}) add(operation);
    }
    if (control_ == FloatControl::to_even || control_ == FloatControl::to_zero) add_conversions();
    return std::move(rows_);
  }

 private:
  void add(std::string topic, std::vector<Operand> operands,
           const std::function<Value(const Values&)>& body) {
    rows_.push_back(
        {std::move(topic), std::move(operands),
         [body, control = control_, by_class = keeps_specials_](Builder&, const Values& x) {
           const Value result = subject(body(x));
           if (result.type().kind != Kind::real) return result;
           // The sign of a flushed result is open, and so only a comparison shows it.
           return by_class                            ? class_of(result)
                  : control == FloatControl::flushing ? result == 0
                                                      : bits_shown(result);
         },
         kPrecise});
  }

  void add(Op operation) {
    const bool compares = signature_of(operation).gives == Signature::Gives::truth;
    for (const int rows : {1, 4}) {
      if (compares && rows == 4 && static_cast<int>(operation) % 3 != 0) continue;
      add("",
          std::vector(signature_of(operation).operands,
                      Operand{number_.type.with_rows(rows), number_.pool}),
          [=](const Values& x) { return op(operation, x); });
    }
  }

  // Each is an identity of ordinary numbers alone.
  void add_special_idioms() {
    const std::vector two{number_, number_};
    // NOLINTBEGIN(misc-redundant-expression)
    add("x * 0", two, [](const Values& x) { return x[0] * 0; });
    add("x + 0", two, [](const Values& x) { return x[0] + 0; });
    add("0 - x", two, [](const Values& x) { return 0 - x[0]; });
    add("x - x", two, [](const Values& x) { return op(Op::IsNan, {x[0] - x[0]}); });
    add("x != x", two, [](const Values& x) { return x[0] != x[0]; });
    add("x == x", two, [](const Values& x) { return x[0] == x[0]; });
    add("!(x < y)", two, [](const Values& x) { return !(x[0] < x[1]); });
    add("!(x >= y)", two, [](const Values& x) { return !(x[0] >= x[1]); });
    add("x < y || x >= y", two, [](const Values& x) { return x[0] < x[1] || x[0] >= x[1]; });
    add("x < y ? x : y", two, [](const Values& x) { return select(x[0] < x[1], x[0], x[1]); });
    add("x > 0 ? x : 0", two, [](const Values& x) { return select(x[0] > 0, x[0], 0); });
    // NOLINTEND(misc-redundant-expression)
    if (control_ != FloatControl::strict) return;
    add("a clamp to 0 and 1", {{number_.type.with_rows(4), number_.pool}},
        [](const Values& x) { return op(Op::NClamp, {x[0], 0, 1}) == x[0] * 1; });
    add("a clamp to 1 and 2", {{number_.type.with_rows(3), number_.pool}},
        [](const Values& x) { return op(Op::NClamp, {x[0], 1, 2}) > 1; });
  }

  void add_conversions() {
    const int bits = number_.type.bits;
    for (const Type& from : {sint(), uint(3), real(), real(2)}) {
      if (from.kind != Kind::real || bits == 16)
        add("", {{from}}, [=](const Values& x) { return x[0].to(Kind::real, bits); });
    }
  }

  FloatControl control_;
  bool keeps_specials_;
  Operand number_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> control_rows(FloatControl control, int bits) {
  return ControlRows(control, bits).rows();
}

std::vector<Row> precise_rows(int bits) {
  const Operand number{real().with_bits(bits), Pool::moderate};
  const double huge = bits == 16 ? 0x1p10 : 0x1p23;
  std::vector<Row> rows;
  const auto add = [&](const char* topic, const std::function<Value(Value, Value)>& body) {
    const Row row{topic,
                  {number, number},
                  [=](Builder&, const Values& x) { return subject(body(x[0], x[1])); },
                  kPrecise};
    // A line of four would have too many outcomes, so each is a vector of one lane that counts.
    rows.push_back(row);
    rows.back().body = [row](Builder& b, const Values& x) { return join({row.body(b, x), 0}); };
  };
  // Each rounding leaves a multiple of a large step, which a regrouping would not.
  add("a precise product less its whole part",
      [=](Value a, Value b) { return op(Op::Fract, {(abs(a) + 1) * ((abs(b) + 1) * huge)}); });
  add("a precise x + c - c", [=](Value a, Value) { return abs(a) + huge - huge; });
  add("a precise c - (c - x)", [=](Value a, Value) { return 2 * huge - (2 * huge - abs(a)); });
  add("a precise x * y + c", [=](Value a, Value b) {
    const Value x = op(Op::Floor, {a * 8}) + 1 / huge * 64;
    const Value y = op(Op::Floor, {b * 8});
    return x * (y + 1 / huge * 64) - op(Op::Floor, {a * 8}) * y;
  });
  add("a precise x * x - x * x",
      [](Value a, Value b) { return a * a - op(Op::Floor, {a * a}) + b * 0; });
  return rows;
}

}  // namespace tileproof::programs
