#pragma once

#include "gpu/encoder.h"

// Giving a program its descriptors and constants, by whichever route its layout has.
namespace tileproof::gpu {

struct Arguments {
  HostSpan buffer;                                   // Empty for a program that has none.
  std::map<uint32_t, VkDescriptorImageInfo> images;  // By their numbers in the interface.
  // Where the constants are, unless they are pushed.
  HostSpan all_constants;
  uint32_t constants_offset = 0;
};

// Both leave out what a draw's command buffer has already.
void bind_descriptors(Encoder& encoder, const PipelineLayout& layout, const Arguments& arguments);
void push_constants(Encoder& encoder, const PipelineLayout& layout, const ConstantWords& words);

}  // namespace tileproof::gpu
