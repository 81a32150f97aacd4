// Branches, switches and loops.

#include "generator/structures.h"

namespace tileproof::programs {
namespace {

// Four lanes that record the way that an invocation took.
class Path {
 public:
  Path(Builder& b, Value first) : lanes_(b.variable(first)) {}

  void note(int lane, Value what) const { lanes_[lane].set(mixed(lanes_[lane], what)); }
  Builder::Body noting(int lane, Value what) const {
    return [*this, lane, what] { note(lane, what); };
  }
  operator Value() const { return lanes_.get(); }

 private:
  Value lanes_;
};

Value has_bit(Value word, int bit) { return (word & (1 << bit)) != 0; }
Value small_signed(Value word) { return (word & 7).bits_as(Kind::sint) - 4; }
Value small_real(Value word) { return (word & 7).to(Kind::real) * 0.5 - 2; }

Row with_path(const char* topic, const std::function<void(Builder&, Value, const Path&)>& body) {
  return routine(topic, [=](Builder& b, Value x, Value y) {
    const Path path(b, y);
    body(b, x, path);
    return Value(path);
  });
}

}  // namespace

std::vector<Row> branch_rows() {
  return {
      with_path("nested branches",
                [](Builder& b, Value x, const Path& path) {
                  std::function<void(int, int)> nest = [&](int depth, int number) {
                    if (depth == 3) return path.note(number % 4, number);
                    b.when(
                        has_bit(x[depth], number), [&] { nest(depth + 1, 2 * number); },
                        [&] { nest(depth + 1, 2 * number + 1); });
                    path.note(depth, 1);
                  };
                  nest(0, 1);
                }),
      with_path("branches nested 18 deep",
                [](Builder& b, Value x, const Path& path) {
                  std::function<void(int)> nest = [&](int depth) {
                    if (depth < 18)
                      b.when((x[0] & 31) > depth, [&] { nest(depth + 1); },
                             depth % 5 ? nullptr : path.noting(1, depth));
                    if (depth % 3 == 0) path.note(0, depth);
                  };
                  nest(0);
                }),
      with_path("a ladder of else and if",
                [](Builder& b, Value x, const Path& path) {
                  const Value at = small_real(x[0]);
                  std::function<void(int)> rung = [&](int i) {
                    if (i < 5)
                      b.when(at < i * 0.75 - 1.5, path.noting(i % 4, i), [&] { rung(i + 1); });
                  };
                  rung(0);
                }),
      with_path("compound and negated conditions",
                [](Builder& b, Value x, const Path& path) {
                  const Value p = small_signed(x[0]) < small_signed(x[1]);
                  const Value q = small_real(x[2]) >= small_real(x[3]);
                  const Value r = has_bit(x[0], 9);
                  int lane = 0;
                  for (const Value test : {p && q, p || q, !(p && q), !(p || q), !p && q, p || !q,
                                           !(!p && !q), (p && q) || r, !((p || q) && r), p != q,
                                           !(p == r), !!q, select(r, p, !q)}) {
                    b.when(test, path.noting(lane % 4, 1),
                           lane % 2 ? path.noting(lane % 4, 2) : nullptr);
                    ++lane;
                  }
                }),
      with_path("conditions that stop short",
                [](Builder& b, Value x, const Path& path) {
                  const auto noted = [&](int lane) {
                    return [&, lane] { return path.note(lane, 5), has_bit(x[lane], 4); };
                  };
                  b.when(b.both(has_bit(x[0], 0), noted(1)), path.noting(0, 1));
                  b.when(!b.either(has_bit(x[0], 1), noted(2)), path.noting(0, 2),
                         path.noting(0, 3));
                  b.when(b.either(b.both(has_bit(x[0], 2), noted(3)), noted(1)), path.noting(0, 4));
                }),
      with_path("branches on vectors of conditions",
                [](Builder& b, Value x, const Path& path) {
                  const Value bits = (x & 3) != 0;
                  b.when(op(Op::All, {bits}), path.noting(0, 1));
                  b.when(!op(Op::Any, {!bits.lanes("xyz")}), path.noting(1, 1));
                  b.when(op(Op::Any, {(x & 3).lanes("xy") == (x & 3).lanes("zw")}),
                         path.noting(2, 1));
                  b.when(op(Op::All, {small_real(x).lanes("xyz") != small_real(x).lanes("yzw")}),
                         path.noting(3, 1));
                  const Value are_less = small_real(x >> 4) < 0;
                  for (int lane = 0; lane < 4; ++lane)
                    b.when((lane % 2 ? are_less : bits)[3 - lane], path.noting(lane, 2));
                }),
      with_path("a condition that is kept, and empty arms",
                [](Builder& b, Value x, const Path& path) {
                  const Value flag = b.variable(has_bit(x[0], 0));
                  b.when(has_bit(x[1], 0), [&] { flag.set(!flag); }, {}, kUnrolled);
                  b.when(flag, {}, path.noting(0, 1), kRolled);
                  b.when(flag, [&] { flag.set(has_bit(x[2], 0)); }, [&] { flag.set(1); });
                  b.when(flag, {});
                  b.when(flag, path.noting(1, 1));
                  b.when(b.constant(boolean(), 0), path.noting(2, 1),
                         path.noting(3, flag.to(Kind::uint)));
                }),
      with_path("a division that a branch guards",
                [](Builder& b, Value x, const Path& path) {
                  const Value divisor = x[0] & 3;
                  b.when(
                      divisor != 0, [&] { path.note(0, x[1] / divisor); }, path.noting(0, 9),
                      kUnrolled);
                  b.when(
                      divisor == 2, [&] { path.note(1, divisor + x[2]); },
                      [&] { path.note(1, divisor - x[2]); });
                }),
      routine("values of which a branch changes a part", [](Builder& b, Value x, Value y) {
        const Value vector = b.variable(y);
        const Value number = b.variable(real());
        const Value unset = b.variable(uint());
        b.when(
            has_bit(x[0], 0),
            [&] { vector[1].set(x[1]), number.set(small_real(x[2])), unset.set(x[3]); },
            [&] { vector.set(vector.lanes("wzyx")), number.set(-1); });
        b.when(has_bit(x[0], 0), [&] { vector[2].set(unset); });
        return vector + (number * 2).to(Kind::sint).to(Kind::uint);
      })};
}

std::vector<Row> switch_rows() {
  return {
      with_path("a switch whose cases fall through",
                [](Builder& b, Value x, const Path& path) {
                  b.choose(x[0] & 7, {{{0}, path.noting(0, 1), true},
                                      {{3, 5}, path.noting(0, 2), true},
                                      {{1}, path.noting(1, 3)},
                                      {{2}, path.noting(2, 4), true},
                                      {{}, path.noting(3, 5)}});
                }),
      with_path("a switch with its default among its cases",
                [](Builder& b, Value x, const Path& path) {
                  b.choose(x[0] & 7, {{{4}, path.noting(0, 1), true},
                                      {{}, path.noting(0, 2), true},
                                      {{1}, path.noting(1, 3)},
                                      {{6}, [] {}},
                                      {{0}, path.noting(2, 4)}});
                  b.choose(x[1] & 3, {{{}, path.noting(3, 1)}, {{2}, path.noting(3, 2)}});
                }),
      with_path("a switch on signed and sparse values",
                [](Builder& b, Value x, const Path& path) {
                  b.choose(small_signed(x[0]), {{{0xffffffff}, path.noting(0, 1)},
                                                {{0xfffffffc, 3}, path.noting(0, 2)},
                                                {{0}, path.noting(0, 3)}});
                  b.choose(x[1] & 0x80010001, {{{0x80000000}, path.noting(1, 1)},
                                               {{0x10000}, path.noting(1, 2)},
                                               {{1}, path.noting(1, 3)},
                                               {{0x80010001}, path.noting(1, 4)},
                                               {{}, path.noting(1, 5)}});
                }),
      with_path("a switch with one case, with only a default, and on a constant",
                [](Builder& b, Value x, const Path& path) {
                  b.choose(x[0] & 1, {{{1}, path.noting(0, 1)}});
                  b.choose(x[1], {{{}, [&] {
                                     b.when(has_bit(x[1], 0), [&] { b.leave(); }), path.note(1, 1);
                                   }}});
                  b.choose(b.constant(sint(), 2), {{{1}, path.noting(2, 1), true},
                                                   {{2}, path.noting(2, 2), true},
                                                   {{3}, path.noting(2, 3)}});
                }),
      with_path("a switch within a switch",
                [](Builder& b, Value x, const Path& path) {
                  const auto inner = [&](int lane) {
                    return [&, lane] {
                      b.choose(x[lane] & 3, {{{0}, path.noting(lane, 1)},
                                             {{2}, path.noting(lane, 2), true},
                                             {{}, path.noting(lane, 3)}});
                      b.when(has_bit(x[3], lane), [&] { b.leave(); });
                      path.note(3, lane);
                    };
                  };
                  b.choose(x[0] % 3, {{{0}, inner(1), true}, {{1}, inner(2)}});
                }),
      with_path(
          "a switch that leaves and goes on, in a loop",
          [](Builder& b, Value x, const Path& path) {
            b.count_to(4, [&](Value i) {
              b.choose(
                  x[i] & 3,
                  {{{0}, [&] { b.go_on(); }},
                   {{1}, [&] { b.when(has_bit(x[i], 8), [&] { b.go_on(); }), path.note(0, i); }},
                   {{2}, path.noting(1, 1), true},
                   {{}, path.noting(2, 1)}});
              path.note(3, i);
            });
          }),
      with_path("a loop in a case that falls through", [](Builder& b, Value x, const Path& path) {
        const auto loop = [&] {
          b.count_to(
              3, [&](Value i) { b.when(has_bit(x[i], 5), [&] { b.leave(); }), path.note(0, i); });
          path.note(1, 1);
        };
        b.choose(x[3] & 3, {{{0, 2}, loop, true}, {{1}, path.noting(2, 1)}});
      })};
}

std::vector<Row> loop_rows() {
  const auto counting = [](const char* topic, Kind kind, double first, double step, Op test,
                           double end, uint16_t hint = 0) {
    return with_path(topic, [=](Builder& b, Value x, const Path& path) {
      const Value i = b.variable(b.constant(Type{kind}, first));
      b.loop([&] { return op(test, {i, end}); }, [&] { path.note(0, x[0]); },
             [&] { i.set(i + step); }, hint);
      path.note(1, (kind == Kind::real ? (i * 4).to(Kind::sint) : i).to(Kind::uint));
    });
  };
  return {
      counting("a loop up to and with its end", Kind::sint, -2, 1, Op::SLessThanEqual, 2,
               kUnrolled),
      counting("a loop whose step passes its end", Kind::uint, 1, 3, Op::ULessThan, 12),
      counting("a loop that counts down", Kind::sint, 5, -2, Op::SGreaterThanEqual, -1),
      counting("a loop whose counter wraps round", Kind::uint, 3, -1, Op::ULessThan, 10),
      counting("a loop until its counter equals its end", Kind::uint, 0xfffffffe, 2, Op::INotEqual,
               4),
      counting("a loop that counts in floats", Kind::real, 0.5, 0.75, Op::FOrdLessThan, 3.5),
      counting("a loop that never runs", Kind::sint, 4, 1, Op::SLessThan, 4),
      counting("a loop that runs once", Kind::sint, 0, 1, Op::SLessThan, 1),
      counting("a loop of 260 rounds", Kind::uint, 0, 1, Op::ULessThan, 260, kRolled),
      with_path("a loop whose rounds differ between pixels",
                [](Builder& b, Value x, const Path& path) {
                  const Value last = b.variable(b.constant(uint(), 99));
                  b.count_to(x[0] & 7,
                             [&](Value i) { last.set(i * 3), path.note(0, x[1] / ((x[0] & 7))); });
                  path.note(1, last);
                }),
      with_path("a loop with break and continue",
                [](Builder& b, Value x, const Path& path) {
                  b.count_to(8, [&](Value i) {
                    b.when(has_bit(x[0] >> i, 0), [&] { b.go_on(); });
                    path.note(0, i);
                    b.when((x[1] >> i & 3) == 0, [&] { path.note(1, i), b.leave(); });
                    b.when(has_bit(x[2] >> i, 0), path.noting(2, 1), [&] { b.go_on(); });
                    b.when((x[3] >> i & 7) == 0, [&] { b.leave(); });
                    path.note(3, i);
                  });
                }),
      with_path("loops that test last",
                [](Builder& b, Value x, const Path& path) {
                  const Value left = b.variable(x[0] & 0x1f);
                  b.loop_at_least_once(
                      [&] {
                        left.set(left >> 1);
                        b.when(has_bit(left, 0), [&] { b.go_on(); });
                        path.note(0, left);
                      },
                      [&] { return left != 0; });
                  b.loop_at_least_once(
                      [&] { b.when(has_bit(x[1], 0), [&] { b.leave(); }), path.note(1, 1); },
                      [&] { return b.constant(boolean(), 0); });
                }),
      with_path("an endless loop with two ways out",
                [](Builder& b, Value x, const Path& path) {
                  const Value left = b.variable(x[0] & 0xff);
                  b.loop({}, [&] {
                    b.when(left == 0, [&] { path.note(0, 1), b.leave(); });
                    left.set(left >> 1);
                    b.when((left & 7) != 5, {}, [&] { path.note(0, 2), b.leave(); });
                    path.note(1, left);
                  });
                  b.loop({}, [&] {
                    b.when(
                        has_bit(x[1], 0), [&] { path.note(2, 1), b.leave(); }, [&] { b.leave(); });
                  });
                }),
      with_path("nested loops",
                [](Builder& b, Value x, const Path& path) {
                  b.count_to(3, [&](Value i) {
                    b.count_to((x[i] & 3) + i, [&](Value j) {
                      b.when(has_bit(x[3] >> (i * 4 + j), 0) && j == 2, [&] { b.leave(); });
                      b.when(i == j, [&] { b.go_on(); });
                      b.count_to(j & 1, [&](Value k) { path.note(0, i * 16 + j * 4 + k); });
                      path.note(1, j);
                    });
                    b.when(has_bit(x[i], 7), [&] { b.go_on(); });
                    path.note(2, i);
                  });
                }),
      routine("values that change places in a loop",
              [](Builder& b, Value x, Value y) {
                const Values held{b.variable(y[0]), b.variable(y[1]), b.variable(y[2]),
                                  b.variable(y[3]), b.variable(x[3])};
                b.count_to(x[0] & 7, [&](Value) {
                  const Values old{held[0].get(), held[1].get(), held[2].get(), held[3].get(),
                                   held[4].get()};
                  for (const auto& [to, from] : {std::pair{0, 1}, {1, 0}, {2, 3}, {3, 4}, {4, 2}})
                    held[to].set(old[from]);
                });
                return join({held[0], held[1], held[2], held[3]});
              }),
      with_path("a value from the round before, used after its loop",
                [](Builder& b, Value x, const Path& path) {
                  const Value now = b.variable(x[0] & 15);
                  const Value before = b.variable(uint());
                  const Value is_first = b.variable(b.constant(boolean(), 1));
                  b.loop_at_least_once(
                      [&] {
                        b.when(is_first, path.noting(2, 1), path.noting(3, 1));
                        is_first.set(0), before.set(now), now.set(now + 5);
                      },
                      [&] { return now < 16; });
                  path.note(0, before), path.note(1, now);
                }),
      with_path("loops with two exits in a row",
                [](Builder& b, Value x, const Path& path) {
                  for (int form = 0; form < 4; ++form) {
                    const Value i = b.variable(b.constant(uint(), 0));
                    const auto exit = [&](bool is_on_else, Value stays, Value leaves) {
                      const auto leave = [&] { b.leave(); };
                      is_on_else ? b.when(stays, {}, leave) : b.when(leaves, leave);
                    };
                    b.loop({}, [&] {
                      exit(form & 1, i < 3, i >= 3);
                      const Value bit = x[form] >> i & 3;
                      exit(form & 2, bit != 0, bit == 0);
                      path.note(form, i), i.set(i + 1);
                    });
                  }
                }),
      with_path("a counter that the body changes too", [](Builder& b, Value x, const Path& path) {
        const Value i = b.variable(b.constant(sint(), 0));
        const Value sum = b.variable(b.constant(real(), 1));
        b.loop([&] { return b.both(i < 6, [&] { return sum < 6; }); },
               [&] {
                 b.when(has_bit(x[0] >> i.to(Kind::uint), 0), [&] { i.set(i + 1); });
                 sum.set(sum + abs(small_real(x[1])));
               },
               [&] { i.set(i + 1), path.note(0, 1); });
        path.note(1, i.to(Kind::uint)), path.note(2, (sum * 2).to(Kind::uint));
      })};
}

}  // namespace tileproof::programs
