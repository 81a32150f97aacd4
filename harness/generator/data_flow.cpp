// Functions, aggregates, specialization constants and crowded registers.

#include "base/text.h"
#include "generator/structures.h"

namespace tileproof::programs {
namespace {

Value is_odd(Value word) { return (word & 1) != 0; }
Value eighths(Value word) { return (word & 63).to(Kind::real) * 0.125 - 4; }
Value from_eighths(Value x) { return (x * 8).to(Kind::sint).to(Kind::uint); }

// Each of its scalars differs.
Value filled(Builder& b, const Type& type, Value words, int& turn) {
  if (type.is_basic() && !type.is_matrix()) {
    const Value own = (words >> (turn++ % 24)).lanes(std::string_view("xyzw").substr(0, type.rows));
    return type.kind == Kind::real      ? eighths(own)
           : type.kind == Kind::boolean ? is_odd(own)
                                        : own.bits_as(type.kind);
  }
  Values parts;
  for (uint32_t i = 0; i < type.part_count(); ++i)
    parts.push_back(filled(b, type.part(i), words, turn));
  return b.construct(type, parts);
}

Value filled(Builder& b, const Type& type, Value words) {
  int turn = 0;
  return filled(b, type, words, turn);
}

Row indexed(const Type& type, Storage storage) {
  return routine(
      text("computed indices into {} in {} storage", spelling_of(type), name_of(storage)),
      [=](Builder& b, Value x, Value y) {
        const Value whole = b.variable(filled(b, type, y), storage);
        const Value first = somewhere_in(whole, x[0]);
        const Value before = first.get();
        // Half of the time it is the same place.
        somewhere_in(whole, select(is_odd(x[3]), x[0], x[1])).set(filled(b, before.type(), x));
        return digest_of(digest_of(digest_of(x, before), first.get()), whole.get());
      });
}

Type light_type() { return structure({real(3), boolean(), sint(2), array_of(real(), 3)}); }

}  // namespace

std::vector<Row> function_rows() {
  return {
      routine(
          "a function of many values, called twice",
          [](Builder& b, Value x, Value y) {
            const Value f = b.function(
                uint(2), {{uint()}, {uint()}, {sint(2)}, {real()}, {boolean()}, {uint()}, {real()}},
                [&](const Values& p) {
                  b.give(
                      {join({p[0] - p[1] * 3, select(p[4], p[5], from_eighths(p[3] - p[6] * 2))}) +
                       p[2].to(Kind::uint)});
                });
            const auto call = [&](Value of) {
              return b.call(f, {of[0], of[1], of.lanes("wz").to(Kind::sint), eighths(of[2]),
                                is_odd(of[3]), 7, eighths(of[0])});
            };
            return join({call(x), call(y)});
          }),
      routine("functions with pointers",
              [](Builder& b, Value x, Value y) {
                const Builder::Parameter pointer{uint(2), Storage::function};
                const Value swap = b.function({}, {pointer, pointer}, [&](const Values& p) {
                  const Value old = p[0].get();
                  p[0].set(p[1] + 1);
                  b.when(is_odd(old[0]), [&] { b.give(); });
                  p[1][1].set(old[0]);
                });
                const Value outer = b.function(uint(), {pointer, pointer}, [&](const Values& p) {
                  b.call(swap, {p[1], p[0]});
                  b.give({p[0][0] ^ p[1][1]});
                });
                const Value first = b.variable(x.lanes("xy"));
                const Value second = b.variable(y.lanes("xy"));
                b.call(swap, {first, second});
                const Value given = b.call(outer, {first, second});
                return join({first, second}) + given;
              }),
      routine("functions that take and give aggregates",
              [](Builder& b, Value x, Value y) {
                const Type pair = structure({matrix(2, 3), array_of(uint(), 2)});
                const Value f = b.function(
                    pair, {{light_type()}, {pair}, {array_of(uint(), 2), Storage::function}},
                    [&](const Values& p) {
                      const Value copy = b.variable(p[1]);
                      copy[0][1].set(p[0][0]);
                      p[2][p[0][1].to(Kind::uint)].set(copy[1][0]);
                      b.give({copy});
                    });
                const Value given = filled(b, pair, y);
                const Value words = b.variable(filled(b, array_of(uint(), 2), x));
                const Value result = b.call(f, {filled(b, light_type(), x), given, words});
                return digest_of(digest_of(digest_of(x, result), given), words.get());
              }),
      routine("functions that take and give matrices",
              [](Builder& b, Value x, Value y) {
                const Type square = matrix(3, 3);
                const Value turned =
                    b.function(square, {{square}, {matrix(2, 4)}}, [&](const Values& p) {
                      b.give({b.construct(square, {p[0][2], p[1][1].lanes("wzx"), p[0][0]})});
                    });
                const Value picked = b.function(real(3), {{square, Storage::function}, {uint()}},
                                                [&](const Values& p) {
                                                  p[0][1][2].set(0.5);
                                                  b.give({p[0][p[1] % 3]});
                                                });
                const Value held =
                    b.variable(b.call(turned, {filled(b, square, x), filled(b, matrix(2, 4), y)}));
                const Value column = b.call(picked, {held, y[0]});
                return digest_of(digest_of(y, column), held.get());
              }),
      routine("a function that changes a global, in conditions",
              [](Builder& b, Value x, Value y) {
                const Value count = b.variable(b.constant(uint(), 3), Storage::own);
                const Value next = b.function(boolean(), {{uint()}}, [&](const Values& p) {
                  count.set(count * 2 + (p[0] & 1));
                  b.give({count < 100});
                });
                const Value bump = b.function({}, {{uint(), Storage::own}},
                                              [&](const Values& p) { p[0].set(p[0] + 5); });
                const Value before = count.get();
                b.when(b.both(is_odd(x[0]), [&] { return b.call(next, {x[1]}); }),
                       [&] { b.call(bump, {count}); });
                const Value rounds = b.variable(y[0]);
                b.loop([&] { return b.call(next, {x[2] >> (rounds & 7)}); },
                       [&] { rounds.set(rounds + 1); });
                return join({before, count, rounds, 0});
              }),
      routine("early returns from branches",
              [](Builder& b, Value x, Value y) {
                const Value f = b.function(uint(), {{uint()}, {uint()}}, [&](const Values& p) {
                  b.when((p[0] & 3) == 0, [&] { b.give({p[1]}); });
                  b.when(
                      is_odd(p[0] >> 2),
                      [&] {
                        b.when(is_odd(p[0] >> 3), [&] { b.give({p[1] + 1}); });
                        b.give({~p[1]});
                      },
                      [&] { b.give({p[1] * 3}); });
                });
                return join(
                    {b.call(f, {x[0], y[0]}), b.call(f, {x[1], b.call(f, {x[2], y[1]})}), 0, 0});
              }),
      routine("early returns from loops and switches",
              [](Builder& b, Value x, Value y) {
                const Value f = b.function(
                    uint(), {{uint(4)}, {uint(), Storage::function}}, [&](const Values& p) {
                      b.count_to(3, [&](Value i) {
                        b.count_to(2, [&](Value j) {
                          p[1].set(mixed(p[1], j));
                          b.when((p[0][i] >> (j * 4) & 7) == 0, [&] { b.give({i * 2 + j}); });
                        });
                        b.choose(p[0][i] >> 8 & 7,
                                 {{{0}, [&] { b.give({10 + i}); }}, {{1}, [&] { b.go_on(); }}});
                        p[1].set(mixed(p[1], 9));
                      });
                      b.give({20});
                    });
                const Value seen = b.variable(y[0]);
                const Value sum = b.variable(y[1]);
                b.count_to(2,
                           [&](Value i) { sum.set(mixed(sum, b.call(f, {x >> (i * 12), seen}))); });
                return join({seen, sum, 0, 0});
              }),
      routine("a function whose variables start anew in each call",
              [](Builder& b, Value x, Value y) {
                const Value f = b.function(uint(), {{uint()}}, [&](const Values& p) {
                  const Value table = b.variable(b.constant(array_of(uint(), 4), {2, 3, 5, 7}));
                  table[p[0] & 3].set(table[p[0] >> 2 & 3] * 11);
                  b.give({table[p[0] >> 4 & 3]});
                });
                const Value result = b.variable(y);
                b.count_to(4, [&](Value i) { result[i].set(b.call(f, {x[i]})); });
                return result.get();
              })};
}

std::vector<Row> aggregate_rows() {
  return {
      indexed(uint(4), Storage::function),
      indexed(real(3), Storage::own),
      indexed(matrix(3, 3), Storage::function),
      indexed(matrix(4, 2), Storage::own),
      indexed(array_of(real(), 5), Storage::function),
      indexed(array_of(sint(3), 3), Storage::own),
      indexed(array_of(boolean(), 4), Storage::function),
      indexed(array_of(array_of(uint(), 3), 2), Storage::own),
      indexed(array_of(matrix(2, 2), 2), Storage::function),
      indexed(array_of(light_type(), 2), Storage::function),
      indexed(structure({uint(), structure({real(2), array_of(uint(2), 2)})}), Storage::own),
      routine("constant tables with computed indices",
              [](Builder& b, Value x, Value y) {
                std::vector<double> numbers;
                for (int i = 0; i < 48; ++i) numbers.push_back(i * 37 % 64 * 0.125 - 3);
                const Value kernel = b.variable(b.constant(array_of(real(3), 16), numbers));
                const Value words = b.variable(
                    b.constant(array_of(sint(), 6), {-1, 300, 70000, -128, 0, 255}), Storage::own);
                const Value zeros = b.variable(b.constant(array_of(uint(2), 3), 0));
                zeros[x[2] % 3][1].set(y[0]);
                const Value flags = b.variable(b.constant(array_of(boolean(), 3), {1, 0, 1}));
                return digest_of(
                    digest_of(digest_of(digest_of(y, kernel[x[0] & 15]), words[x[1] % 6]),
                              zeros[x[3] % 3]),
                    flags[y[1] % 3]);
              }),
      routine("a large array that loops fill and read",
              [](Builder& b, Value x, Value y) {
                const Value all = b.variable(array_of(uint(2), 70));
                b.count_to(70, [&](Value i) { all[i].set(x.lanes("xy") * i); }, kRolled);
                all[x[2] % 70][0].set(y[0]);
                // A signed index that is negative before its offset.
                const Value from_end = (x[3] & 31).to(Kind::sint) - 31;
                return join({all[y[1] % 70] + all[x[2] % 70], all[from_end + 69]});
              }),
      routine("copies of arrays that then differ",
              [](Builder& b, Value x, Value y) {
                const Value first = b.variable(filled(b, array_of(uint(), 4), x));
                const Value second = b.variable(first);
                first[y[0] & 3].set(1);
                const Value third = b.variable(second);
                b.when(is_odd(y[1]), [&] { second.set(first); });
                b.count_to(3, [&](Value i) { third[i + 1].set(third[i] + third[i + 1]); });
                return digest_of(digest_of(digest_of(y, first.get()), second.get()), third.get());
              }),
      routine("a sort",
              [](Builder& b, Value x, Value y) {
                const Value all =
                    b.variable(filled(b, array_of(structure({real(), uint()}), 4), x));
                b.count_to(3, [&](Value i) {
                  b.count_to(3 - i, [&](Value j) {
                    b.when(all[j][0] > all[j + 1][0], [&] {
                      const Value held = all[j].get();
                      all[j].set(all[j + 1]), all[j + 1].set(held);
                    });
                  });
                });
                return digest_of(y, all.get());
              }),
      routine("parts of aggregates that are values",
              [](Builder& b, Value x, Value y) {
                const Value old = filled(b, array_of(light_type(), 2), x);
                const Value changed =
                    op(Op::CompositeInsert, {eighths(y[0]), op(Op::CopyObject, {old})}, {1, 3, 2});
                return digest_of(digest_of(y, changed[1]), op(Op::CompositeExtract, {old}, {1, 3}));
              }),
      routine("vectors that are filled lane by lane",
              [](Builder& b, Value x, Value y) {
                const Value lanes = b.variable(uint(4));
                for (const int i : {2, 0, 3, 1}) lanes[i].set(x[3 - i] + i);
                lanes.set(op(Op::VectorShuffle, {lanes, y.lanes("wx")}, {5, 1, 0, 4}));
                const Value some = b.variable(real(3));
                some[2].set(eighths(y[1]));
                some[0].set(some[2] + 1);
                return digest_of(lanes.get(), some.lanes("zx"));
              }),
      routine("an array of mediump", [](Builder& b, Value x, Value y) {
        const Value given = filled(b, array_of(real(2), 4), x);
        const Value all = b.marked(b.variable(given), kRelaxed);
        const Value number = eighths(y[0]);
        const Values at{y[1] & 3, y[2] & 3, y[3] & 1};
        b.marks = kRelaxed;
        all[at[0]][at[2]].set(number);
        const Value read = all[at[1]] + all[at[0]].lanes("yx");
        b.marks = 0;
        return digest_of(y, read);
      })};
}

std::vector<Row> specialization_rows() {
  return {routine("specialization constants of each type, set and not",
                  [](Builder& b, Value x, Value) {
                    Value sum = x;
                    for (const Value each :
                         {b.specialized(uint(), 1, 0xfffffff0), b.specialized(sint(), -7),
                          b.specialized(sint(), 5, -300), b.specialized(real(), 1, -2.5),
                          b.specialized(real(), 0.75), b.specialized(uint(), 9, 0),
                          b.specialized(boolean(), 1, 0), b.specialized(boolean(), 0, 1),
                          b.specialized(boolean(), 1)}) {
                      sum = digest_of(sum, each);
                    }
                    return sum;
                  }),
          routine("operations on specialization constants",
                  [](Builder& b, Value x, Value) {
                    const Value s = b.specialized(sint(), 3, -22);
                    const Value t = b.specialized(sint(), 1, 5);
                    const Value u = b.specialized(uint(), 2, 0x80000007);
                    const Value p = b.specialized(boolean(), 0, 1);
                    const Value vector = join({s, t, 4});
                    Value sum = x;
                    for (const Value each : {s + t,
                                             s - t,
                                             s * t,
                                             s / t,
                                             -s,
                                             ~s,
                                             (t + 12) % t,
                                             op(Op::SRem, {t + 9, t}),
                                             u / 3,
                                             u % 5,
                                             s >> 2,
                                             u >> 3,
                                             s << t,
                                             s & t,
                                             s | t,
                                             s ^ t,
                                             s<t, s >= t, s <= s, s>
                                                 t,
                                             u < 9,
                                             u > 9,
                                             u <= 9,
                                             u >= 9,
                                             s == t,
                                             s != t,
                                             !p,
                                             p && s < t,
                                             p || s > t,
                                             p == (s < t),
                                             p != (s < t),
                                             select(p, s, t),
                                             vector.lanes("zxy"),
                                             (vector * vector)[0],
                                             op(Op::CompositeInsert, {s, vector}, {2})}) {
                      sum = digest_of(sum, each);
                    }
                    return sum;
                  }),
          routine("control flow that specialization decides", [](Builder& b, Value x, Value y) {
            const Value sum = b.variable(y);
            const Value table = b.variable(filled(b, array_of(uint(), 4), x));
            b.when(
                b.specialized(boolean(), 0, 1), [&] { sum[0].set(x[0]); },
                [&] { sum[1].set(x[0]); });
            b.when(!b.specialized(boolean(), 0, 1) || is_odd(x[1]), [&] { sum[1].set(x[1]); });
            b.count_to(b.specialized(uint(), 1, 3),
                       [&](Value i) { sum[2].set(mixed(sum[2], table[i])); });
            b.choose(b.specialized(sint(), 0, 2),
                     {{{0}, [&] { sum[3].set(0); }},
                      {{2}, [&] { sum[3].set(table[b.specialized(sint(), 0, 3)]); }}});
            return sum.get();
          })};
}

std::vector<Row> rows_of(Structure structure) {
  switch (structure) {
    case Structure::branches: return branch_rows();
    case Structure::switches: return switch_rows();
    case Structure::loops: return loop_rows();
    case Structure::functions: return function_rows();
    case Structure::aggregates: return aggregate_rows();
    case Structure::specialization: break;
  }
  return specialization_rows();
}

Row crowded_row(int vectors) {
  return routine(text("{} vectors that are live at once", vectors), [=](Builder& b, Value x,
                                                                        Value y) {
    // Each comes from the last, so none can be made again more cheaply than it is kept.
    Values live{x};
    while (std::ssize(live) < vectors)
      live.push_back(live.back().lanes("yzwx") * y + static_cast<double>(live.size()));
    const Value sum = b.variable(live.back());
    b.count_to(x[0] & 3, [&](Value i) {
      b.when(is_odd(sum[1]), [&] { sum.set(sum ^ live[vectors / 2]); }, [&] { sum.set(sum + i); });
    });
    // A spilled vector may change in one lane, or on one side of a branch.
    for (uint32_t i = 0; i < 8; ++i) {
      Value& own = live[1 + 5 * i];
      const Value held = b.variable(own);
      const auto change = [&] { held.set(op(Op::CompositeInsert, {sum[i / 2], held}, {i % 4})); };
      i < 4 ? change() : b.when(is_odd(y[i % 4]), change);
      own = held.get();
    }
    Value result = sum.get();
    for (int i = vectors; i-- > 0;) result = i % 2 ? result ^ live[i] : result + live[i];
    return result;
  });
}

}  // namespace tileproof::programs
