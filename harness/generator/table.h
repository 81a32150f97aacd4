#pragma once

#include "generator/row.h"
#include "plan/frame.h"

namespace tileproof::programs {

// Where a fragment program finds its operands. The other stages have only the buffer. What is
// computed from uniforms alone is the same in a whole draw, and a GPU may have another unit for
// that.
TILEPROOF_ENUM(Source, buffer, uniform, varying, attachment)

struct TableSetting {
  ShaderStage stage = ShaderStage::fragment;
  Manner manner;
  Source source = Source::buffer;
  int columns = 64;  // A power of two.
  uint32_t seed = 0;
};

// Many rows in a few programs, which choose among them by a switch. Each line of the result is one
// row, or four that are scalar, and each column has other operands. There is a frame for the rows
// that give floats, and one for the rest. A row that no operands suit is left out.
std::vector<Frame> table_frames(const std::vector<Row>& rows, const TableSetting& setting);

}  // namespace tileproof::programs
