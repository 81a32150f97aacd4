#pragma once

#include "gpu/recorder.h"

// Getting texels into and out of images, outside any render pass.
namespace tileproof::gpu {

void upload(Recorder& recorder, DeviceImage& image, const Image& texels);
void fill_with_poison_value(Recorder& recorder, DeviceImage& image, Format meant_format);
void copy_image(Recorder& recorder, DeviceImage& from, DeviceImage& to);
void blit_nearest(Recorder& recorder, DeviceImage& from, DeviceImage& to, bool mirrored);
void resolve_image(Recorder& recorder, DeviceImage& from, DeviceImage& to);

// One aspect of an image, on its way to the host.
class Download {
 public:
  // `format` is the model's: it picks the aspect, and is what a widened image is rounded to.
  Download(Recorder& recorder, DeviceImage& image, Format format);

  // Once the recorder has finished.
  Image image() const;

 private:
  Format format_;
  Size size_;
  int samples_;
  bool is_converted_;  // It arrives as four 32-bit values for each sample.
  HostSpan span_;
  Pipeline reader_;
};

}  // namespace tileproof::gpu
