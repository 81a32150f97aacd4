#pragma once

#include "gpu/capabilities.h"
#include "plan/mesh.h"
#include "plan/ways.h"

namespace tileproof::gpu {

// How a mesh's values lie in vertex buffers. Every layout holds them exactly.
struct VertexLayout {
  enum class Value : uint8_t { position, normal, material, corner };

  struct Binding {
    uint32_t number;
    uint32_t stride;
    bool is_per_instance = false;
    auto operator<=>(const Binding&) const = default;
  };

  struct Attribute {
    Value value;
    Format format;
    uint32_t binding;  // Among `bindings`.
    uint32_t offset;
    uint32_t corner = 0;  // Of an instance's triangle.
    auto operator<=>(const Attribute&) const = default;
  };

  std::vector<Binding> bindings;
  std::vector<Attribute> attributes;  // By location.

  // `can_be_instanced` is for a mesh of triangles whose vertex program has an instanced twin.
  static VertexLayout of(const Mesh& mesh, const Ways& ways, const Capabilities& device,
                         bool can_be_instanced);
  // Each triangle is then an instance of three vertices, which only say which corner they are.
  bool is_instanced() const { return attributes[0].value == Value::corner; }
  auto operator<=>(const VertexLayout&) const = default;
};

void write_floats(Format format, const std::array<float, 3>& values, uint8_t* to);
void write_integer(Format format, uint32_t value, uint8_t* to);

}  // namespace tileproof::gpu
