#pragma once

#include "gpu/arrangement.h"
#include "gpu/frame_job.h"

namespace tileproof::gpu {

// A mesh on the device. Meshes that are bound once have the same buffers.
struct DeviceMesh {
  // Of an indirect command. A count stands in the place of one more before the first.
  static constexpr uint32_t kCommandStride = 32;

  std::vector<HostSpan> bindings;
  HostSpan indices;
  VkIndexType index_type = VK_INDEX_TYPE_UINT16;
  std::vector<DrawRange> ranges;
  HostSpan commands;
  uint32_t most_commands = 0;
};

// What a job's draws and dispatches read from buffers: meshes, constants and indirect commands.
class Supplies {
 public:
  Supplies(HostArena& uploads, const FrameJob& job);

  // Before anything reads them.
  void record_uploads(Encoder& encoder) const;

  // One of the plan's that nothing writes.
  HostSpan read_buffer(int buffer) const { return read_buffers_.at(buffer); }
  const DeviceMesh& mesh_of(const Draw& draw) const;
  // All constants that are not pushed, and where an invocation's lie among them.
  HostSpan constants() const { return constants_; }
  uint32_t offset_of(const Invocation& invocation) const { return offsets_.at(&invocation); }
  HostSpan groups_of(const Dispatch& dispatch) const { return groups_.at(&dispatch); }

 private:
  using MeshKey = std::pair<const Mesh*, bool>;

  struct Member {
    MeshKey key;
    Arrangement arrangement;
  };

  struct Upload {
    std::vector<uint8_t> bytes;
    HostSpan staged;  // For a copy.
    HostSpan to;
  };

  // Its `data` is where the host writes, which is elsewhere if a command brings it to its buffer.
  HostSpan take(VkDeviceSize bytes);
  void add_meshes();
  void add_together(const VertexLayout& layout, const std::vector<Member>& members);
  void add_commands(DeviceMesh& mesh, DrawRange decoy);
  void add_constants();
  void add_read_buffers();
  void stage_uploads();

  HostArena& arena_;
  const FrameJob& job_;
  const Ways& ways_;
  std::vector<Upload> uploads_;
  std::map<MeshKey, DeviceMesh> meshes_;
  std::map<int, HostSpan> read_buffers_;
  HostSpan constants_;
  std::map<const Invocation*, uint32_t> offsets_;
  std::map<const Dispatch*, HostSpan> groups_;
};

}  // namespace tileproof::gpu
