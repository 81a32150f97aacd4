#pragma once

#include "plan/frame.h"

// The plans behind KeepsBitsOnChip. Each is the frame with its G-buffer transient and discarded,
// and a lighting stage that shows some of the G-buffer's bits. They keep the frame's render pass,
// so the stages before run the same pipelines and must give the same codes.
namespace tileproof {

// Some bits of one channel's carrier.
struct Pick {
  int slot = 0;  // The input index.
  int channel = 0;
  int shift = 0;
  uint32_t form = 0;

  // As show_bits takes it: a byte for each member, with the slot highest.
  uint32_t word() const { return slot << 24 | channel << 16 | shift << 8 | form; }
  static Pick in(uint32_t word) {
    return {static_cast<int>(word >> 24), static_cast<int>(word >> 16 & 3),
            static_cast<int>(word >> 8 & 31), word & 255};
  }
};

// How a lighting target holds whole numbers so that no legal rounding can change them.
struct Pieces {
  int channels = 0;  // That can hold one; none for a format that cannot.
  int bits = 0;
  float scale = 1;  // The value that stands for 1.
};
Pieces pieces_in(Format format);

struct TransientTwin {
  Plan plan;
  std::vector<Pick> picks;  // By channel of the lighting target.
};

// Between them they show every bit of each of the step's inputs, and of depth if it reads that.
std::vector<TransientTwin> transient_twins(const Plan& plan, const KeepsBitsOnChip& claim);

}  // namespace tileproof
