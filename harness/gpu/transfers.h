#pragma once

#include "gpu/encoder.h"

// Getting texels into and between images, outside any render pass.
namespace tileproof::gpu {

// The rows repeat down to the bottom.
void upload(Encoder& encoder, Surface surface, const Image& rows);
void fill_with_poison_value(Encoder& encoder, Surface surface);
void copy_image(Encoder& encoder, Surface from, Surface to);
void blit_nearest(Encoder& encoder, Surface from, Surface to, bool mirrored);
void resolve_image(Encoder& encoder, Surface from, Surface to);

}  // namespace tileproof::gpu
