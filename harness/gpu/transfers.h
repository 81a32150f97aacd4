#pragma once

#include "gpu/encoder.h"

// Getting texels into, out of and between images, outside any render pass.
namespace tileproof::gpu {

void upload(Encoder& encoder, Surface surface, const Image& texels);
void fill_with_poison_value(Encoder& encoder, Surface surface);
void copy_image(Encoder& encoder, Surface from, Surface to);
void blit_nearest(Encoder& encoder, Surface from, Surface to, bool mirrored);
void resolve_image(Encoder& encoder, Surface from, Surface to);

// The compute program that reads back a multisampled plane of this format.
Program sample_reader(Format format);

// One plane, on its way to the host.
class Download {
 public:
  // `format` is the plane's, which picks the aspect. A multisampled one needs its `reader`.
  Download(Encoder& encoder, Surface surface, Format format, const Pipeline& reader);

  // Once the submission has run.
  Image image() const;

 private:
  Format format_;
  Size size_;
  int samples_;
  HostSpan span_;
};

}  // namespace tileproof::gpu
