#pragma once

#include "gpu/device_frame.h"

namespace tileproof::gpu {

// Records one render pass instance of a frame.
class PassRecorder {
 public:
  PassRecorder(DeviceFrame& frame, const Scope& scope);

  void record(Encoder& encoder);

 private:
  int query_of_all_draws() const;
  void prepare_textures(Encoder& encoder) const;
  void record_inline(Encoder& encoder) const;
  void record_in_secondaries(Encoder& encoder) const;
  // Some of a subpass's commands, in a row.
  void record_commands(Encoder& encoder, size_t subpass, std::span<const Command> commands) const;
  void record_draw(Encoder& encoder, const Step& step, const Draw& draw) const;
  void record_clear(const Encoder& encoder, const Step& step, const ClearRect& clear) const;

  DeviceFrame& frame_;
  const Scope& scope_;
  const Plan& plan_;
  const Pass& pass_;
  const RenderPath& path_;
  const Ways& ways_;
  const int query_around_;  // That begins before the instance, and ends after it.
};

}  // namespace tileproof::gpu
