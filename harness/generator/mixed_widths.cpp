// Where numbers of a lesser width meet full ones. A compiler that narrows too much loses bits, and
// one that pairs halves in a register mixes them up.

#include "generator/operations.h"

namespace tileproof::programs {
namespace {

class MixedRows {
 public:
  explicit MixedRows(const Numbers& numbers) : numbers_(numbers) {}

  std::vector<Row> rows() {
    if (numbers_.width != Width::int16)
      add_all(Kind::real, {Op::FAdd, Op::FMul, Op::FDiv, Op::FMax, Op::Step, Op::FOrdLessThan});
    if (numbers_.width != Width::float16) {
      add_all(Kind::sint, {Op::IAdd, Op::IMul, Op::SMin, Op::BitwiseXor, Op::SLessThan});
      add_all(Kind::uint, {Op::ISub, Op::IMul, Op::UDiv, Op::ShiftRightLogical,
                           Op::ShiftLeftLogical, Op::IEqual});
    }
    return std::move(rows_);
  }

  std::vector<Row> calls() {
    if (numbers_.width != Width::int16) add_call(Kind::real);
    if (numbers_.width != Width::float16) add_call(Kind::sint), add_call(Kind::uint);
    return std::move(rows_);
  }

 private:
  // Runs `body` at the lesser width, on a small number made from a word.
  using Narrow = std::function<Value(Value word, const std::function<Value(Value)>& body)>;
  using Body = std::function<Value(Builder&, const Narrow&, Value word, Value full)>;

  void add(const char* topic, Kind kind, int rows, const Body& body) {
    const auto whole = [=, numbers = numbers_](Builder& b, const Values& x) {
      const Narrow narrow = [&](Value word, const std::function<Value(Value)>& inner) {
        const Value small = kind == Kind::uint ? word & 31 : (word & 31).to(Kind::sint) - 16;
        const Value given = small.to(kind);
        b.marks = numbers.marks();
        const Value result =
            inner(op(Op::CopyObject, {given.to(kind, numbers.of(kind).bits)})).get();
        b.marks = 0;
        return result.to(kind);
      };
      return subject(body(b, narrow, x[0], x[1]));
    };
    rows_.push_back({topic, {{uint(rows)}, {Type{kind}.with_rows(rows)}}, whole});
  }

  void add_all(Kind kind, const std::vector<Op>& operations) {
    const auto tripled = [](Value x) { return x * 3; };
    for (const Op operation : operations) {
      for (const bool is_first : {true, false}) {
        add("a narrow operand beside a full one", kind, is_first ? 1 : 2,
            [=](Builder&, const Narrow& narrow, Value word, Value full) {
              const Value own = narrow(word, tripled);
              return op(operation, is_first ? Values{own, full} : Values{full, own});
            });
      }
    }
    for (const int rows : {1, 3}) {
      add("a selection between a narrow and a full value", kind, rows,
          [=](Builder&, const Narrow& narrow, Value word, Value full) {
            const Value own = narrow(word, tripled);
            return rows == 1 ? select((word & 64) == 0, own, full)
                             : select((word & 64) == 0, full, own);
          });
    }
    add("a branch between a narrow and a full value", kind, 1,
        [=](Builder& b, const Narrow& narrow, Value word, Value full) {
          const Value held = b.variable(full);
          b.when((word & 64) == 0, [&] { held.set(narrow(word, tripled)); });
          return held.get();
        });
    add("a vector of narrow and full lanes", kind, 1,
        [=](Builder&, const Narrow& narrow, Value word, Value full) {
          const Value own = narrow(word, tripled);
          return join({own, full, own + full});
        });
    add("a full result of narrow operands", kind, 2,
        [=](Builder&, const Narrow& narrow, Value word, Value) {
          const Value first = narrow(word, [](Value x) { return x * 61; });
          return first * narrow(word >> 5, [](Value x) { return x * 59; }) * 7;
        });
    add_structures(kind);
  }

  void add_structures(Kind kind) {
    add("narrow lanes that change places in a loop", kind, 3,
        [](Builder& b, const Narrow& narrow, Value word, Value) {
          const Value rounds = word[0] >> 8 & 3;
          return narrow(word, [&](Value x) {
            const Value held = b.variable(x);
            b.count_to(rounds, [&](Value) { held.set(held.lanes("yzx") + x.lanes("xxz")); });
            return held;
          });
        });
    add("an array of narrow values", kind, 2,
        [](Builder& b, const Narrow& narrow, Value word, Value) {
          const Value places = (word >> 8) % 3;
          return narrow(word, [&](Value x) {
            const Value all =
                b.variable(b.construct(array_of(x.type(), 3), {x, x + 1, x.lanes("yx")}));
            all[places[0]][1].set(x[0] * 2);
            return all[places[1]];
          });
        });
    if (kind == Kind::real) return;
    add("a switch on a narrow value", kind, 1,
        [=](Builder& b, const Narrow& narrow, Value word, Value) {
          return narrow(word, [&](Value x) {
            const Value held = b.variable(x);
            const uint32_t odd_one = word_of(x.type(), kind == Kind::sint ? -1 : 3);
            b.choose(x >> 3,
                     {{{odd_one}, [&] { held.set(100); }}, {{1}, [&] { held.set(held * 5); }}});
            return held;
          });
        });
  }

  void add_call(Kind kind) {
    add("a function of narrow values", kind, 4,
        [](Builder& b, const Narrow& narrow, Value word, Value) {
          return narrow(word, [&](Value x) {
            const Type type = x.type();
            const Value f = b.function(
                type, {{type.scalar()}, {type, Storage::function}}, [&](const Values& p) {
                  p[1][2].set(p[0]);
                  b.when(p[0] > p[1][0], [&] { b.give({p[1].lanes("wzyx")}); });
                  b.give({p[1] * 2});
                });
            const Value held = b.variable(x);
            const Value given = b.call(f, {x[1], held});
            return given + held;
          });
        });
  }

  Numbers numbers_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> mixed_width_rows(const Numbers& numbers) { return MixedRows(numbers).rows(); }

std::vector<Row> narrow_call_rows(const Numbers& numbers) { return MixedRows(numbers).calls(); }

}  // namespace tileproof::programs
