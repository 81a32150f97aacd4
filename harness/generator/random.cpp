// Seeded routines. Divisors, shifts and indices are masked, loops count, and floats are multiples
// of a small step, so that every result is defined and nearly all are exact.

#include "base/text.h"
#include "generator/structures.h"

namespace tileproof::programs {
namespace {

// Each call draws its numbers in statements of their own: the order of arguments is a compiler's.
class RandomWriter {
 public:
  RandomWriter(Builder& builder, uint32_t seed, const RandomOptions& options)
      : b_(builder), random_(seed), options_(options) {}

  Value routine(Value x, Value y) {
    for (int count = random_.below(3); count > 0; --count) add_function();
    scope_ = {.sources = {x, y}};
    left_ = options_.statements;
    const Storage storage = random_.below(3) == 0 ? Storage::own : Storage::function;
    for (const Type& type : {uint(4), sint(1 + random_.below(3)), real(1 + random_.below(4))})
      declare(type, Storage::function);
    declare(pick<Type>({array_of(uint(), 4), array_of(real(2), 2), matrix(2, 2),
                        structure({sint(), array_of(uint(), 2)})}),
            storage);
    while (left_ > 0) statement(0);
    Value sum = scope_.variables[0].get();
    for (const Value& variable : std::span(scope_.variables).subspan(1))
      sum = digest_of(sum, variable.get());
    return sum;
  }

 private:
  struct Scope {
    Values sources;  // Of unsigned words.
    Values variables;
    bool is_in_loop = false;
    bool is_in_function = false;
  };

  template <class T>
  T pick(const std::vector<T>& items) {
    return items[random_.below(items.size())];
  }
  bool one_in(int count) { return random_.below(count) == 0; }

  Value with_rows(Value value, int rows) {
    if (value.type().rows == rows && !one_in(3)) return value;
    if (value.type().is_scalar()) return join(Values(rows, value));
    std::string letters;
    while (std::ssize(letters) < rows) letters += "xyzw"[random_.below(value.type().rows)];
    return value.lanes(letters);
  }

  // A float that is held is a multiple of a quarter, within 8 of 0.
  static Value held(Value x) { return clamp(op(Op::Floor, {x * 4}) * 0.25, -8, 8); }

  static Value as_kind(Value value, Kind kind) {
    if (value.type().kind == kind) return value;
    if (kind == Kind::real) return ((value & 63).to(Kind::sint) - 32).to(Kind::real) * 0.25;
    return (value.type().kind == Kind::real ? (value * 4).to(Kind::sint) : value).to(kind);
  }

  // A scalar or a vector within a variable.
  Value place() {
    Value pointer = pick(scope_.variables);
    while (!pointer.type().is_basic() || pointer.type().is_matrix() ||
           (!pointer.type().is_scalar() && one_in(3))) {
      const Type type = pointer.type();
      const bool is_fixed = type.kind == Kind::structure || one_in(2);
      pointer = pointer[is_fixed ? Value(random_.below(type.part_count()))
                                 : source(1) % type.part_count()];
    }
    return pointer;
  }

  Value source(int rows) {
    const Value words = with_rows(pick(scope_.sources), rows);
    return one_in(2) ? words : words >> random_.below(24);
  }

  Value leaf(const Type& type) {
    if (scope_.variables.empty() || one_in(3)) return as_kind(source(type.rows), type.kind);
    return as_kind(with_rows(place().get(), type.rows), type.kind);
  }

  Value constant_or(const Type& type, int depth) {
    if (!one_in(3)) return expression(type, depth);
    return b_.constant(type, type.kind == Kind::real
                                 ? pick<double>({0, 1, -1, 0.5, 2, -2.75})
                                 : pick<double>({0, 1, 2, 3, 7, 255, -1, 0x10000, 0x7fffffff}));
  }

  Value integer_operation(const Type& type, int depth) {
    const Value a = expression(type, depth - 1);
    const int kind = random_.below(16);
    if (kind == 0) return type.kind == Kind::sint ? (one_in(2) ? abs(a) : -a) : ~a;
    if (kind == 1) return op(pick<Op>({Op::BitCount, Op::BitReverse, Op::FindILsb}), {a});
    if (kind == 2) {
      const int offset = random_.below(24);
      return op(type.kind == Kind::sint ? Op::BitFieldSExtract : Op::BitFieldUExtract,
                {a, offset, 1 + random_.below(8)});
    }
    const Value b = constant_or(type, depth - 1);
    switch (kind) {
      case 3: return a / ((b & 255) + 1);
      case 4: return (a & 0xffff) % ((b & 255) + 1);
      case 5: return a << (b & 31);
      case 6: return a >> (b & 31);
      case 7: return min(a, b);
      case 8: return max(a, b);
      default:
        return op(pick<Op>({Op::IAdd, Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr,
                            Op::BitwiseXor}),
                  {a, b});
    }
  }

  // From two held floats, and small enough to stay exact at half precision unless it multiplies.
  Value real_operation(const Type& type, int depth) {
    const Value a = expression(type, depth - 1);
    const int kind = random_.below(12);
    if (kind == 0)
      return op(pick<Op>({Op::FAbs, Op::FNegate, Op::Floor, Op::Ceil, Op::Trunc, Op::Fract,
                          Op::FSign, Op::RoundEven}),
                {a});
    // The offset keeps each result clear of a step.
    if (kind == 1)
      return held(
          op(pick<Op>({Op::Sqrt, Op::InverseSqrt, Op::Log2, Op::Exp2}), {abs(a) * 0.25 + 0.25}) +
          0.09);
    const Value b = constant_or(type, depth - 1);
    if (kind == 2) return held(a * b);
    if (kind == 3) return held(op(Op::Fma, {a, b, leaf(type)}));
    if (kind == 4) return held(op(Op::FMix, {a, b, op(Op::Fract, {leaf(type)})}));
    if (kind == 5 && type.rows > 1) return held(op(Op::Dot, {a, b}) * 0.125 + a);
    b_.marks = one_in(3) ? kRelaxed : 0;
    const Value result =
        clamp(op(pick<Op>({Op::FAdd, Op::FSub, Op::FMin, Op::FMax, Op::Step}), {a, b}), -8, 8);
    b_.marks = 0;
    return result;
  }

  Value expression(const Type& type, int depth) {
    if (depth <= 0 || one_in(5)) return leaf(type);
    if (one_in(8)) {
      const Value test = comparison(one_in(2) ? type.rows : 1, depth - 1);
      const Value yes = expression(type, depth - 1);
      return select(test, yes, constant_or(type, depth - 1));
    }
    return type.kind == Kind::real ? real_operation(type, depth) : integer_operation(type, depth);
  }

  // Of few enough bits that either answer is likely.
  Value comparison(int rows, int depth) {
    const Type type = Type{pick<Kind>({Kind::uint, Kind::sint, Kind::real})}.with_rows(rows);
    Value a = expression(type, depth);
    Value b = leaf(type);
    const int kind = random_.below(kComparisons);
    if (kind >= kFirstEquality && type.is_integer()) std::tie(a, b) = std::pair(a & 1, b & 1);
    return compared(a, kind, b);
  }

  Value condition(int depth = 1) {
    const int kind = depth == 0 ? 9 : random_.below(10);
    if (kind == 0) return !condition(depth);
    if (kind == 1) {
      const Value lanes = comparison(2, 0);
      return op(one_in(2) ? Op::Any : Op::All, {lanes});
    }
    if (kind > 5) return comparison(1, depth);
    const Value first = condition(depth - 1);
    const auto second = [&] { return condition(depth - 1); };
    return kind == 2   ? b_.both(first, second)
           : kind == 3 ? b_.either(first, second)
           : kind == 4 ? first && second()
                       : first != second();
  }

  Value whole(const Type& type) {
    if (type.is_basic() && !type.is_matrix()) return expression(type, 1);
    Values parts;
    for (uint32_t i = 0; i < type.part_count(); ++i) parts.push_back(whole(type.part(i)));
    return b_.construct(type, parts);
  }

  void declare(const Type& type, Storage storage) {
    scope_.variables.push_back(b_.variable(whole(type), storage));
  }

  void assign() {
    const Value target = place();
    const Value value = expression(target.type(), 2);
    // Most keep something of what was there, so that earlier mistakes still show.
    target.set(target.type().is_integer() && !one_in(4) ? mixed(target, value) : value);
  }

  Builder::Body block(int depth, const Values& sources = {}, bool is_loop = false) {
    return [=, this] {
      const Scope outer = scope_;
      scope_.sources.insert(scope_.sources.end(), sources.begin(), sources.end());
      scope_.is_in_loop |= is_loop;
      for (int count = 1 + random_.below(2); count > 0; --count) statement(depth + 1);
      scope_ = outer;
    };
  }

  void loop(int depth) {
    const auto hint = pick<uint16_t>({0, 0, kUnrolled, kRolled});
    const Value end = one_in(2) ? Value(1 + random_.below(3)) : source(1) & 3;
    if (!one_in(3)) return b_.count_to(end, [&](Value i) { block(depth, {i}, true)(); }, hint);
    const Value rounds = b_.variable(b_.constant(uint(), 0));
    b_.loop_at_least_once([&] { rounds.set(rounds + 1), block(depth, {}, true)(); },
                          [&] { return rounds < end && condition(0); }, hint);
  }

  void choice(int depth) {
    std::vector<uint32_t> values{0, 1, 2, 3};
    random_.shuffle(values);
    std::vector<Builder::Case> cases;
    for (int i = 1 + random_.below(3); i >= 0; --i)
      cases.push_back({{values[i]}, block(depth + 1), one_in(3)});
    if (one_in(2)) cases[random_.below(cases.size())].values.clear();
    b_.choose(leaf(uint()) & 3, cases);
  }

  void jump() {
    const bool discards = options_.discards && one_in(2);
    if (!scope_.is_in_loop && !scope_.is_in_function && !discards) return assign();
    const Value test = condition(0);
    b_.when(discards ? test && (source(1) & 3) == 0 : test, [&] {
      if (one_in(2)) assign();
      if (discards) return b_.state(*options_.discards);
      if (scope_.is_in_function && (!scope_.is_in_loop || one_in(3)))
        return b_.give({leaf(uint(2))});
      one_in(2) ? b_.leave() : b_.go_on();
    });
  }

  void call() {
    const Value callee = pick(functions_);
    const Value given = b_.variable(leaf(uint(4)));
    const Value result = b_.call(callee, {expression(uint(2), 1), given});
    const Value sum = scope_.variables[0];
    sum.set(mixed(sum, given + with_rows(result, 4)));
  }

  void statement(int depth) {
    const int kind = --left_ <= 0 || depth >= 3 ? random_.below(4) : random_.below(12);
    if (kind == 3 || kind == 11) return jump();
    if (kind == 10 && !functions_.empty()) return call();
    if (kind == 4 || kind == 5) return loop(depth);
    if (kind == 6) return choice(depth);
    if (kind < 7) return assign();
    const Value test = condition();
    b_.when(test, block(depth), one_in(2) ? block(depth) : nullptr);
  }

  void add_function() {
    const Value made =
        b_.function(uint(2), {{uint(2)}, {uint(4), Storage::function}}, [&](const Values& p) {
          scope_ = {.sources = {p[0]}, .variables = {p[1]}, .is_in_function = true};
          declare(one_in(2) ? real(2) : sint(), Storage::function);
          for (left_ = options_.statements / 4; left_ > 0;) statement(1);
          b_.give({as_kind(with_rows(scope_.variables[1].get(), 2), Kind::uint)});
        });
    functions_.push_back(made);
  }

  Builder& b_;
  Random random_;
  RandomOptions options_;
  Scope scope_;
  Values functions_;
  int left_ = 0;
};

}  // namespace

Row random_row(uint32_t seed, const RandomOptions& options) {
  return routine(text("the program of seed {}", seed), [=](Builder& b, Value x, Value y) {
    return RandomWriter(b, seed, options).routine(x, y);
  });
}

}  // namespace tileproof::programs
