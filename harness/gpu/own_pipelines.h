#pragma once

namespace tileproof::gpu {

// While it lives, this thread compiles each pipeline that it needs, whatever others have compiled.
class OwnPipelines {
 public:
  explicit OwnPipelines(bool applies);
  OwnPipelines(const OwnPipelines&) = delete;
  OwnPipelines& operator=(const OwnPipelines&) = delete;
  ~OwnPipelines();
};

}  // namespace tileproof::gpu
