// What a module lets a compiler do with floats (app/spirvenv#spirvenv-precision-operation).
#pragma once

#include "spirv_module.h"

namespace tileproof::layer {

using Freedom = spv::FPFastMathModeMask;

class FloatRules {
 public:
  explicit FloatRules(const Shader& shader);

  bool controlled() const { return !modes_.empty(); }  // It has a float-control execution mode.
  bool has_fast_math_default() const;
  bool fixes_rounding_or_denormals() const;
  // For an instruction whose result or first operand is made of floats.
  bool allows(const Instruction& instruction, Freedom freedom) const;

 private:
  struct Mode {
    spv::ExecutionMode kind;
    uint32_t bits;  // The width of float that it is for.
    uint32_t freedoms = 0;
  };

  uint32_t freedoms(const Instruction& instruction) const;

  const Shader& shader_;
  std::vector<Mode> modes_;
};

}  // namespace tileproof::layer
