#pragma once

#include "reference/sample_pipeline.h"

// What a device may do once our own bounds are taken away, where Vulkan states none: on sRGB
// conversions, on a linear filter, on where a line runs, and on loading a format that a pass may
// hold in another. Nothing passes by this. It only tells whose rule a wrong value breaks.
namespace tileproof::reference {

// A render pass instance loads a plane, and stores it again.
struct Reload {
  int plane = 0;
  Rect area;
  bool is_first_instance = false;  // Then it comes before all that the request draws.
};

// Slow, and so run for one sample at a time.
class LenientSamples {
 public:
  // The request must outlive this.
  LenientSamples(const Request& request, std::vector<Reload> reloads);

  // Empty if there are too many.
  std::vector<Expected::Outcome> outcomes(size_t texel);

 private:
  void find_primitives_in(int row);
  void run(int x, int y, int sample, Expected::Outcome& texels);

  Work work_;
  SamplePipeline pipeline_;
  std::vector<Reload> reloads_;
  std::vector<ExpectedImage> start_;
  int row_ = -1;
  std::vector<uint32_t> in_row_;
  Choices choices_;
};

// Widens those of these channels that are colour, for having come through an sRGB conversion.
void allow_for_srgb(const FormatInfo& format, uint8_t channels, TexelRange& texel);

}  // namespace tileproof::reference
