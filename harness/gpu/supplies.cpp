#include "gpu/supplies.h"

#include <cstring>
#include <set>

#include "gpu/transfers.h"

namespace tileproof::gpu {
namespace {

// Enough for the attributes of a binding with no stride.
constexpr VkDeviceSize kLargestVertex = 512;

void write_attribute(const Mesh& mesh, const VertexLayout::Attribute& attribute, uint32_t stored,
                     uint32_t index, bool is_instanced, uint8_t* to) {
  using enum VertexLayout::Value;
  if (attribute.value == corner) {
    const uint32_t own = stored - (stored >= Arrangement::kDecoy ? Arrangement::kDecoy : 0);
    return write_integer(attribute.format, own + index, to);
  }
  const Vertex& vertex = vertex_of(mesh, stored + attribute.corner);
  if (attribute.value == material)
    return write_integer(attribute.format, vertex.material + (is_instanced ? index : 0), to);
  write_floats(attribute.format, attribute.value == position ? vertex.position : vertex.normal, to);
}

// Elements of a binding, from the one that the built-in index `first` stands for. They are put
// together in a small buffer, since scattered writes to mapped memory are slow.
void write_elements(const Mesh& mesh, const VertexLayout& layout, uint32_t binding,
                    std::span<const uint32_t> stored, uint32_t first, uint8_t* buffer) {
  constexpr size_t kElementsAtOnce = 128;
  const size_t stride = layout.bindings[binding].stride;
  const bool is_instanced = layout.is_instanced();
  // With no stride the last one stays, which is no decoy.
  std::vector<uint8_t> bytes(stride == 0 ? kLargestVertex
                                         : std::min(kElementsAtOnce, stored.size()) * stride);
  for (size_t count = 0; !stored.empty(); stored = stored.subspan(count), first += count) {
    count = std::min(kElementsAtOnce, stored.size());
    for (const VertexLayout::Attribute& attribute : layout.attributes) {
      for (uint32_t i = 0; attribute.binding == binding && i < count; ++i) {
        write_attribute(mesh, attribute, stored[i], first + i, is_instanced,
                        &bytes[i * stride + attribute.offset]);
      }
    }
    std::memcpy(buffer + first * stride, bytes.data(), stride == 0 ? bytes.size() : count * stride);
  }
}

struct Amounts {
  uint32_t vertices = 0;
  uint32_t instances = 0;
  uint32_t indices = 0;

  void add(const Arrangement& arrangement) {
    vertices += count_of(arrangement.vertices);
    instances += count_of(arrangement.instances);
    indices += count_of(arrangement.indices);
  }

  DrawRange after(DrawRange range, bool is_indexed) const {
    range.first += is_indexed ? indices : vertices;
    range.vertex_offset += is_indexed ? static_cast<int32_t>(vertices) : 0;
    range.first_instance += instances;
    return range;
  }
};

}  // namespace

Supplies::Supplies(HostArena& uploads, const FrameJob& job)
    : arena_(uploads), job_(job), ways_(job.recording().ways) {
  add_meshes();
  if (ways_.constants != way::Constants::pushed) add_constants();
  for (const Operation& operation : job.plan().operations) {
    const auto* dispatch = std::get_if<Dispatch>(&operation);
    if (!dispatch || !ways_.is_indirect()) continue;
    groups_[dispatch] = take(sizeof dispatch->groups);
    std::memcpy(groups_[dispatch].data, dispatch->groups.data(), sizeof dispatch->groups);
  }
  add_read_buffers();
  stage_uploads();
}

HostSpan Supplies::take(VkDeviceSize bytes) {
  HostSpan span = arena_.take((bytes + 3) / 4 * 4);
  if (ways_.uploads == way::Uploads::mapped) return span;
  span.data = uploads_.emplace_back(Upload{std::vector<uint8_t>(span.size), {}, span}).bytes.data();
  return span;
}

void Supplies::add_read_buffers() {
  const Plan& plan = job_.plan();
  for (int buffer = 0; buffer < std::ssize(plan.buffers); ++buffer) {
    if (job_.is_written(buffer)) continue;
    const std::vector<Codes>& entries = *plan.buffers[buffer].entries;
    const HostSpan span = read_buffers_[buffer] = take(entries.size() * sizeof(Codes));
    std::memcpy(span.data, entries.data(), span.size);
  }
}

void Supplies::stage_uploads() {
  for (auto& [bytes, staged, to] : uploads_) {
    // An earlier frame may have left the right bytes here.
    std::memset(to.data, 0, to.size);
    if (ways_.uploads == way::Uploads::copied) staged = arena_.copy_of(bytes.data(), to.size);
  }
}

void Supplies::record_uploads(Encoder& encoder) const {
  constexpr VkDeviceSize kMostInAnUpdate = 65536;
  if (uploads_.empty()) return;
  for (const auto& [bytes, staged, to] : uploads_) {
    if (ways_.uploads == way::Uploads::copied) {
      copy_buffer(encoder, staged, to);
      continue;
    }
    for (VkDeviceSize at = 0; at < to.size; at += kMostInAnUpdate) {
      encoder.record(&DeviceTable::CmdUpdateBuffer, to.buffer, to.offset + at,
                     std::min(kMostInAnUpdate, to.size - at), &bytes[at]);
    }
  }
  encoder.barrier({VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                   VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT |
                       VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT |
                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                   VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_INDEX_READ_BIT |
                       VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT |
                       VK_ACCESS_SHADER_READ_BIT});
}

const DeviceMesh& Supplies::mesh_of(const Draw& draw) const {
  return meshes_.at({&*draw.mesh, job_.of(draw).vertices.is_instanced()});
}

void Supplies::add_meshes() {
  // Two commands that read their own target would need a barrier between them.
  std::set<const Mesh*> kept_whole;
  for (const Step* step : job_.plan().steps()) {
    for (const Command& command : step->commands) {
      if (step->reads_own_target(command)) kept_whole.insert(&*std::get<Draw>(command).mesh);
    }
  }
  std::map<std::pair<VertexLayout, int>, std::vector<Member>> together;
  for (const Step* step : job_.plan().steps()) {
    for (const Draw* draw : step->draws()) {
      const VertexLayout& layout = job_.of(*draw).vertices;
      const MeshKey key{&*draw->mesh, layout.is_instanced()};
      if (!meshes_.try_emplace(key).second) continue;
      std::vector<Member> alone;
      alone.push_back(
          {key, {*draw->mesh, key.second, ways_, meshes_.size(), !kept_whole.contains(key.first)}});
      if (ways_.binds == way::Binds::each_draw) {
        add_together(layout, alone);
      } else {
        together[{layout, alone[0].arrangement.index_bytes}].push_back(std::move(alone[0]));
      }
    }
  }
  for (const auto& [kind, members] : together) add_together(kind.first, members);
}

void Supplies::add_together(const VertexLayout& layout, const std::vector<Member>& members) {
  Amounts total;
  for (const Member& each : members) total.add(each.arrangement);
  const size_t index_bytes = members[0].arrangement.index_bytes;
  DeviceMesh shared{.index_type = index_bytes == 4 ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_UINT16};
  for (const auto& [number, stride, is_per_instance] : layout.bindings) {
    const VkDeviceSize elements = is_per_instance ? total.instances : total.vertices;
    shared.bindings.push_back(take(stride == 0 ? kLargestVertex : elements * stride));
  }
  if (index_bytes > 0) shared.indices = take(total.indices * index_bytes);

  Amounts before;
  for (const auto& [key, arrangement] : members) {
    for (uint32_t i = 0; i < layout.bindings.size(); ++i) {
      const bool is_per_instance = layout.bindings[i].is_per_instance;
      write_elements(*key.first, layout, i,
                     is_per_instance ? arrangement.instances : arrangement.vertices,
                     is_per_instance ? before.instances : before.vertices, shared.bindings[i].data);
    }
    for (size_t i = 0; i < arrangement.indices.size(); ++i) {
      std::memcpy(shared.indices.data + (before.indices + i) * index_bytes, &arrangement.indices[i],
                  index_bytes);
    }
    DeviceMesh& mesh = meshes_[key] = shared;
    for (const DrawRange& range : arrangement.ranges)
      mesh.ranges.push_back(before.after(range, index_bytes > 0));
    if (ways_.is_indirect()) add_commands(mesh, before.after(arrangement.decoy, index_bytes > 0));
    before.add(arrangement);
  }
}

// The decoy's command follows the last. In turn, the count or the most allowed keeps it out.
void Supplies::add_commands(DeviceMesh& mesh, DrawRange decoy) {
  const uint32_t ranges = count_of(mesh.ranges);
  mesh.commands = take(VkDeviceSize{ranges + 2} * DeviceMesh::kCommandStride);
  const bool count_is_exact = mesh.ranges[0].count % 2 == 0;
  const uint32_t count = count_is_exact ? ranges : ranges + 1;
  mesh.most_commands = count_is_exact ? ranges + 1 : ranges;
  std::memcpy(mesh.commands.data, &count, sizeof count);
  for (size_t i = 0; i <= ranges; ++i) {
    const DrawRange& range = i < ranges ? mesh.ranges[i] : decoy;
    uint8_t* to = mesh.commands.data + (i + 1) * DeviceMesh::kCommandStride;
    const VkDrawIndexedIndirectCommand indexed{range.count, range.instances, range.first,
                                               range.vertex_offset, range.first_instance};
    const VkDrawIndirectCommand plain{range.count, range.instances, range.first,
                                      range.first_instance};
    mesh.indices.size > 0 ? std::memcpy(to, &indexed, sizeof indexed)
                          : std::memcpy(to, &plain, sizeof plain);
  }
}

void Supplies::add_constants() {
  std::map<ConstantWords, uint32_t> places;
  const auto add = [&](const Invocation& invocation, const Matrix& transform) {
    const auto next = static_cast<uint32_t>(places.size() * HostArena::kAlignment);
    offsets_[&invocation] = places.emplace(constants_of(invocation, transform), next).first->second;
  };
  for (const Step* step : job_.plan().steps()) {
    for (const Draw* draw : step->draws()) add(*draw, draw->mesh->transform);
  }
  for (const Operation& operation : job_.plan().operations) {
    if (const auto* dispatch = std::get_if<Dispatch>(&operation)) add(*dispatch, kIdentity);
  }
  if (places.empty()) return;
  constants_ = take(places.size() * HostArena::kAlignment);
  for (const auto& [words, offset] : places)
    std::memcpy(constants_.data + offset, words.data(), sizeof words);
}

}  // namespace tileproof::gpu
