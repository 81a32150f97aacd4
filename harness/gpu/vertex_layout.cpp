#include "gpu/vertex_layout.h"

#include <algorithm>
#include <cstring>

namespace tileproof::gpu {
namespace {

using Value = VertexLayout::Value;
using Triple = std::array<float, 3>;

constexpr Format kFloats = Format::R32G32B32_SFLOAT;
constexpr Format kHalves = Format::R16G16B16A16_SFLOAT;

Format format_of_positions(const Mesh& mesh) {
  return mesh.unorm16_positions ? Format::R16G16B16A16_UNORM : kFloats;
}

uint32_t bytes_of(Format format) { return format == kFloats ? 12 : info(format).bytes; }

// A device may flush a denormal, and converts only the ends of SNORM's range exactly.
Format narrowest_for(const Mesh& mesh, Triple Vertex::* member) {
  const auto all_are = [&](auto is_held) {
    return std::ranges::all_of(mesh.vertices, [&](const Vertex& vertex) {
      return std::ranges::all_of(vertex.*member, is_held);
    });
  };
  if (all_are([](float x) { return x == 0 || x == 1 || x == -1; })) return Format::R8G8B8A8_SNORM;
  const Channel& half = info(kHalves).channels[0];
  const auto is_half = [&](float x) {
    return x == 0 || (std::abs(x) >= 0x1p-14F && half.decode(half.encode(x)) == x);
  };
  return all_are(is_half) ? kHalves : Format::R32G32B32A32_SFLOAT;
}

// Positions have a buffer of their own, which is all that a tiler's binning pass reads.
VertexLayout split(const Mesh& mesh) {
  const Format position = format_of_positions(mesh);
  return {{{0, bytes_of(position)}, {1, sizeof(Vertex)}},
          {{Value::position, position, 0, 0},
           {Value::normal, kFloats, 1, offsetof(Vertex, normal)},
           {Value::material, Format::R32_UINT, 1, offsetof(Vertex, material)}}};
}

VertexLayout interleaved(const Mesh& mesh) {
  return {{{0, 36}},
          {{Value::position, format_of_positions(mesh), 0, 24},
           {Value::normal, kFloats, 0, 4},
           {Value::material, Format::R32_UINT, 0, 0}}};
}

// With gaps in the bindings' numbers, and no stride for what all vertices share.
VertexLayout scattered(const Mesh& mesh, bool allows_no_stride) {
  const auto stride = [&](auto member, uint32_t usual) {
    const auto is_like_first = [&](const Vertex& each) {
      return each.*member == mesh.vertices[0].*member;
    };
    return allows_no_stride && std::ranges::all_of(mesh.vertices, is_like_first) ? 0 : usual;
  };
  return {{{1, stride(&Vertex::material, 12)}, {2, 20}, {15, stride(&Vertex::normal, 300)}},
          {{Value::position, format_of_positions(mesh), 1, 4},
           {Value::normal, kFloats, 2, 284},
           {Value::material, Format::R32_UINT, 0, 8}}};
}

VertexLayout packed(const Mesh& mesh) {
  const Format position =
      mesh.unorm16_positions ? format_of_positions(mesh) : narrowest_for(mesh, &Vertex::position);
  const Format normal = narrowest_for(mesh, &Vertex::normal);
  const uint32_t most = std::ranges::max(mesh.vertices, {}, &Vertex::material).material;
  const Format material = most <= UINT8_MAX    ? Format::R8_UINT
                          : most <= UINT16_MAX ? Format::R16_UINT
                                               : Format::R32_UINT;
  const uint32_t stride = bytes_of(normal) + 4;
  return {{{0, bytes_of(position)}, {1, stride}},
          {{Value::position, position, 0, 0},
           {Value::normal, normal, 1, 0},
           {Value::material, material, 1, stride - bytes_of(material)}}};
}

// As shaders/common/instanced.vert takes them.
VertexLayout instanced(const Mesh& mesh) {
  VertexLayout layout{{{0, 4}, {1, 36, true}, {2, 40, true}},
                      {{Value::corner, Format::R32_UINT, 0, 0}}};
  for (uint32_t corner = 0; corner < 3; ++corner)
    layout.attributes.push_back(
        {Value::position, format_of_positions(mesh), 1, 12 * corner, corner});
  for (uint32_t corner = 0; corner < 3; ++corner)
    layout.attributes.push_back({Value::normal, kFloats, 2, 12 * corner, corner});
  layout.attributes.push_back({Value::material, Format::R32_UINT, 2, 36});
  return layout;
}

}  // namespace

VertexLayout VertexLayout::of(const Mesh& mesh, const Ways& ways, const Capabilities& device,
                              bool can_be_instanced) {
  switch (ways.vertices) {
    case way::Vertices::interleaved: return interleaved(mesh);
    case way::Vertices::scattered:
      // Meshes that are bound together cannot share one value.
      return scattered(
          mesh, ways.binds == way::Binds::each_draw && !device.has("VK_KHR_portability_subset"));
    case way::Vertices::packed: return packed(mesh);
    case way::Vertices::instanced: return can_be_instanced ? instanced(mesh) : split(mesh);
    case way::Vertices::split: break;
  }
  return split(mesh);
}

void write_floats(Format format, const std::array<float, 3>& values, uint8_t* to) {
  if (format == kFloats || format == Format::R32G32B32A32_SFLOAT) {
    std::memcpy(to, values.data(), sizeof values);
    return;
  }
  for (int c = 0; c < 3; ++c) {
    const Channel& channel = info(format).channels[c];
    const uint32_t code = channel.encode(values[c]);
    std::memcpy(to + channel.offset / 8, &code, channel.bits / 8);
  }
}

void write_integer(Format format, uint32_t value, uint8_t* to) {
  // A constant size compiles to one move.
  format == Format::R32_UINT ? std::memcpy(to, &value, sizeof value)
                             : std::memcpy(to, &value, info(format).bytes);
}

}  // namespace tileproof::gpu
