#pragma once

#include "gpu/encoder.h"

// Getting texels into, between and out of images, outside any render pass.
namespace tileproof::gpu {

void copy_buffer(const Encoder& encoder, const HostSpan& from, const HostSpan& to);
// The rows repeat down to the bottom.
void upload(Encoder& encoder, Surface surface, const Image& rows);
// The surface must be ready as the source of a copy.
void download(const Encoder& encoder, Surface surface, VkImageAspectFlags aspect, Rect area,
              const HostSpan& to);
// With all aspects for 0.
void copy_image(Encoder& encoder, Surface from, Surface to, Region region,
                VkImageAspectFlags aspects = 0);
void blit_image(Encoder& encoder, Surface from, Surface to, Region region, const Blit& how);
void resolve_image(Encoder& encoder, Surface from, Surface to, Region region);

}  // namespace tileproof::gpu
