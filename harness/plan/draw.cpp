#include "plan/draw.h"

#include <bit>
#include <cstring>

namespace tileproof {

ConstantWords constants_of(const Invocation& invocation, const Matrix& transform) {
  ConstantWords words{};
  static_assert(sizeof transform == kFirstConstantOffset);
  std::memcpy(words.data(), transform.data(), sizeof transform);
  for (const Constant& constant : invocation.program.interface().constants) {
    size_t at = constant.offset / 4;
    for (const double value : invocation.constants.at(constant.name)) {
      words[at++] = constant.type == Scalar::integer
                        ? static_cast<uint32_t>(value)
                        : std::bit_cast<uint32_t>(static_cast<float>(value));
    }
  }
  return words;
}

}  // namespace tileproof
