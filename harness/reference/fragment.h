#pragma once

#include <span>

#include "plan/plan.h"
#include "reference/raster.h"
#include "reference/texel.h"

namespace tileproof::reference {

// One run of a fragment shader, and all that it can see.
struct Fragment {
  const Plan& plan;
  const Step& step;
  const Draw& draw;
  const Triangle& triangle;
  int x;
  int y;
  std::span<const TexelRange> texels;  // The sample's present state, by attachment.
  int depth_attachment;
  Choices& choices;

  const FormatInfo& format(int attachment) const {
    return info(plan.attachments[attachment].format);
  }
  Real stored(int attachment, int channel) const {
    return read(format(attachment), texels[attachment], channel);
  }
};

using ShaderOutputs = std::array<Outputs, 8>;  // By location.

void shade_deferred(const Fragment& fragment, ShaderOutputs& outputs);
void shade_probe(const Fragment& fragment, ShaderOutputs& outputs);
// What a draw with Effect::depth_output writes in place of the triangle's depth.
Real probe_depth_output(const Fragment& fragment);

}  // namespace tileproof::reference
