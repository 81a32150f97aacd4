#include "generator/row.h"

namespace tileproof::programs {

Value compared(Value a, int comparison, Value b) {
  switch (comparison) {
    case 0: return a < b;
    case 1: return a <= b;
    case 2: return a > b;
    case 3: return a >= b;
    case 4: return a == b;
    default: return a != b;
  }
}

Value digest_of(Value sum, Value value) {
  const Type type = value.type();
  if (!type.is_basic() || type.is_matrix()) {
    for (uint32_t i = 0; i < type.part_count(); ++i) sum = digest_of(sum, value[i]);
    return sum;
  }
  Values lanes{type.kind == Kind::real ? (value.to(Kind::real) * 8).to(Kind::sint).to(Kind::uint)
                                       : value.to(Kind::uint)};
  lanes.resize(5 - type.rows);
  return sum.lanes("yzwx") * 5 + join(lanes);
}

Value somewhere_in(Value pointer, Value word) {
  while (!pointer.type().is_scalar()) {
    const Type type = pointer.type();
    pointer = pointer[type.kind == Kind::structure ? Value(type.part_count() - 1)
                                                   : word % type.part_count()];
    word = word >> 5;
  }
  return pointer;
}

}  // namespace tileproof::programs
