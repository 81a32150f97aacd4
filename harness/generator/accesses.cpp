// Seeded runs of loads and stores, which a compiler forwards, joins, widens and reorders.

#include "generator/structures.h"

namespace tileproof::programs {

Value accesses(Builder& b, const std::function<Value(Value)>& element, Value x, uint32_t seed,
               bool has_atomics) {
  Random random(seed);
  const Value sum = b.variable(x);
  const Value base = x[0] & 1;
  int last = 0;
  // Mostly at or beside the last one. Only the running program knows where the rest are.
  const auto next_place = [&] {
    last = std::clamp(last + random.below(3) - 1, 0, kAccessedElements - 2);
    const int kind = random.below(6);
    const Value whole = element(kind == 0   ? x[1 + random.below(3)] % kAccessedElements
                                : kind == 1 ? base + last
                                            : b.constant(uint(), last));
    return whole.type().is_scalar() || random.below(3) == 0 ? whole : whole[random.below(4)];
  };
  const auto load = [&] { sum.set(mixed(sum, next_place().get())); };
  const auto store = [&] {
    const Value place = next_place();
    const Value fresh = x * (3 + 2 * random.below(99));
    const Value value = place.type().is_scalar() ? fresh[random.below(4)] : fresh;
    if (has_atomics && place.type().is_scalar() && random.below(4) == 0) {
      const Op atomic = std::array{Op::AtomicIAdd, Op::AtomicXor, Op::AtomicUMax}[random.below(3)];
      const Value before = place.get();
      // A compiler has another instruction for one whose result is not used.
      const Value given = op(atomic, {place, value});
      return sum.set(mixed(atomic == Op::AtomicXor ? sum : sum ^ given, place - before));
    }
    place.set(random.below(4) == 0 ? place + value : value);
  };
  for (int i = 0; i < kAccessedElements; ++i) {
    const Value place = element(b.constant(uint(), i));
    place.set(place.type().is_scalar() ? x[i % 4] + i : x + i);
  }
  for (int count = 0; count < 24; ++count) {
    const int kind = random.below(12);
    if (kind == 0) {
      b.when((x[count % 4] & 16) == 0, store);
    } else if (kind == 1) {
      b.count_to(x[count % 4] >> 8 & 3, [&](Value) { load(), store(); });
    } else {
      kind < 7 ? store() : load();
    }
  }
  for (int i = 0; i < kAccessedElements; ++i)
    sum.set(mixed(sum, element(b.constant(uint(), i)).get()));
  return sum.get();
}

}  // namespace tileproof::programs
