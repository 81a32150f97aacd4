#pragma once

#include "plan/use.h"
#include "program/meanings.h"
#include "reference/contents.h"
#include "reference/primitive.h"
#include "reference/texel.h"

// What a program's meaning is written against. Each lies beside its GLSL in harness/shaders.
namespace tileproof::reference {

// Where a step's views lie among the texels of a sample.
struct Wiring {
  struct Port {
    int texel = kUnused;
    const FormatInfo* format = nullptr;

    bool is_used() const { return texel != kUnused; }
  };

  std::vector<Port> outputs;
  std::vector<Port> inputs;
  Port depth;
  Port stencil;
  Format depth_format = Format::D16_UNORM;
};

// One run of a fragment shader, and all that it can see.
struct Fragment {
  const Wiring& wiring;
  const Primitive& primitive;
  int x;
  int y;
  int sample;
  std::span<const TexelRange> texels;  // The sample's present state.
  // The planes of all of them. Its step's inputs follow, if it reads any of their samples.
  std::span<const Contents> textures;
  Choices& choices;
  bool& is_undefined;  // A meaning sets it where SPIR-V gives the shader no result.

  const TexelRange& input_texel(int index) const { return texels[wiring.inputs[index].texel]; }
  Real input(int index, int channel) const {
    return read(*wiring.inputs[index].format, input_texel(index), channel);
  }
  Real stored_depth() const { return read(*wiring.depth.format, texels[wiring.depth.texel], 0); }
  // Whether it is held only to what Vulkan states. See leniency.h.
  bool is_lenient() const { return texels[0].state.is_lenient; }
};

using ShaderOutputs = std::array<Outputs, 8>;  // By location.

class FragmentShader {
 public:
  virtual ~FragmentShader() = default;

  virtual void shade(const Fragment& fragment, ShaderOutputs& outputs) const = 0;
  // What a program with Effect::depth_output writes in place of the triangle's depth.
  virtual Real depth(const Fragment& /*fragment*/) const { return Real::unbounded(0, kSingleUlp); }
  // Whether `discards` is asked, as it always is of a program with Effect::alpha_test.
  virtual bool may_discard() const { return false; }
  virtual bool discards(const Fragment& /*fragment*/) const { return false; }
  // After so many pixels a fragment's x and y start again, or never if they are 0.
  virtual Size period() const { return {}; }
  // Whether it gives the same in each cell of a plan that repeats, holes apart.
  virtual bool is_alike_in_each_cell() const { return false; }
};

class ComputeShader {
 public:
  virtual ~ComputeShader() = default;

  // What it makes of the buffer or the image that it writes.
  virtual ExpectedImage run(std::span<const Contents> textures, ExpectedImage target,
                            bool is_lenient) const = 0;
};

// Of a use in a plan that repeats.
void require_repeatable(const DrawUse& use, const FragmentShader& shader);

// A meaning's constructor takes its use, reads the constants, and requires what it needs.
template <class Shader>
bool define(std::string_view name) {
  MeaningDefinition definition;
  if constexpr (std::is_base_of_v<FragmentShader, Shader>) {
    definition.for_draw = [](const DrawUse& use) -> std::shared_ptr<const FragmentShader> {
      auto shader = std::make_shared<Shader>(use);
      require_repeatable(use, *shader);
      return shader;
    };
  } else {
    definition.for_dispatch = [](const DispatchUse& use) -> std::shared_ptr<const ComputeShader> {
      return std::make_shared<Shader>(use);
    };
  }
  return define_meaning(name, definition);
}

}  // namespace tileproof::reference
