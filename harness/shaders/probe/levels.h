#pragma once

#include "base/random.h"
#include "reference/shader.h"

namespace tileproof::reference {

// What the meanings of the probes that write levels share.
class LevelShader : public FragmentShader {
 public:
  Size period() const override { return period_; }
  bool is_alike_in_each_cell() const override { return true; }

 protected:
  explicit LevelShader(const DrawUse& use);

  uint32_t pattern(const Fragment& fragment, uint32_t material, size_t location) const;
  void write_levels(const Fragment& fragment, size_t location, uint32_t bits,
                    Outputs& outputs) const;
  uint32_t read_levels(const Fragment& fragment, int input) const;
  // Floors a value that a plan keeps clear of whole numbers; where it is not, tries each.
  static uint32_t floor_of(const Real& x, const Fragment& fragment);

 private:
  uint32_t seed_;
  uint32_t narrow_channels_;
  uint32_t integer_step_;
  Size period_;
};

}  // namespace tileproof::reference
