#pragma once

#include "gpu/encoder.h"
#include "plan/strips.h"

namespace tileproof::gpu {

// The compute program that reads back a multisampled plane of this format.
Program sample_reader(Format format);

// Brings planes to the host through one window of bounded size, in as many submissions as it takes.
class Readback {
 public:
  Readback(FrameResources& resources, const StripReader& reader)
      : downloads_(resources.downloads), reader_(reader) {}

  // `format` is the plane's, which picks the aspect. A multisampled one needs its `pipeline`.
  void add(int plane, Surface surface, Format format, const Pipeline& pipeline);

  bool is_done() const { return next_ == strips_.size(); }
  // Poisons the window, and records the next strips that fit it.
  void record(Encoder& encoder);
  // Once that has run: hands them over.
  void deliver();

 private:
  struct Strip {
    int plane;
    Surface surface;
    Format format;
    Pipeline pipeline;
    int first_row = 0;
    int rows = 0;
    VkDeviceSize bytes = 0;
    HostSpan span;
  };

  static void record_copy(Encoder& encoder, const Strip& strip);
  static void record_dispatch(Encoder& encoder, const Strip& strip);
  std::span<const uint8_t> texels_of(const Strip& strip);

  HostArena& downloads_;
  const StripReader& reader_;
  std::vector<Strip> strips_;
  size_t first_recorded_ = 0;
  size_t next_ = 0;
  HostSpan window_;
  std::vector<uint8_t> converted_;
};

}  // namespace tileproof::gpu
