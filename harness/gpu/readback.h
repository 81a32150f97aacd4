#pragma once

#include "gpu/encoder.h"
#include "gpu/turns.h"
#include "plan/strips.h"

namespace tileproof::gpu {

// The compute program that reads back a plane that no transfer can.
Program sample_reader(Format format, int samples, bool is_plain);

// Brings planes to the host in as many batches as it takes. They use two windows of bounded size in
// turn, so that the device can fill one while the host looks at the other.
class Readback {
 public:
  Readback(FrameResources& resources, Turn& turn, const StripReader& reader)
      : resources_(resources), turn_(turn), reader_(reader) {}

  // `format` is the plane's, which picks the aspect. With a `pipeline`, a shader reads it.
  void add(int plane, Surface surface, Format format, const Pipeline& pipeline, bool is_plain);

  // The first batch begins with what `work` records.
  void run(const Device& device, PassCache& passes, const Ways& ways,
           const std::function<void(Encoder&)>& work);

 private:
  struct Strip {
    int plane;
    Surface surface;
    Format format;
    Pipeline pipeline;
    bool is_plain;
    int first_row = 0;
    int rows = 0;
    VkDeviceSize bytes = 0;
    HostSpan span;
  };

  // Poisons a window, and records the next strips that fit it.
  void record(Encoder& encoder);
  // Once the earliest waiting batch has run: hands it over.
  void deliver();
  void poison(Encoder& encoder, const HostSpan& span) const;
  static void record_copy(Encoder& encoder, const Strip& strip);
  static void record_dispatch(Encoder& encoder, const Strip& strip);
  std::span<const uint8_t> texels_of(const Strip& strip);

  FrameResources& resources_;
  Turn& turn_;
  const StripReader& reader_;
  std::vector<Strip> strips_;
  size_t next_ = 0;
  std::deque<std::span<const Strip>> waiting_;
  std::array<HostSpan, 2> windows_;
  std::vector<uint8_t> converted_;
};

}  // namespace tileproof::gpu
