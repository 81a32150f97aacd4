#include "gpu/shader_names.h"

#include <stdexcept>

#include "base/embedded.h"
#include "base/text.h"

namespace tileproof::gpu {
namespace {

constexpr std::array kPrograms{
    "geometry",      "decal",         "decal_fetch",    "ambient",         "light",
    "decode",        "paint",         "fold",           "gather",          "copy",
    "unpack_scalar", "unpack_vector", "unpack_builtin", "unpack_bitfield", "unpack_float"};
constexpr std::array kEffects{"", "_discard", "_early_discard", "_depth", "_centroid"};
constexpr std::array kReads{".texture", ".input", ".tile"};
constexpr std::array kVertexShaders{"mesh.highp", "mesh.mediump", "mesh.half_position"};

const Spirv& find(const ShaderSet& shaders, const std::string& name) {
  const auto found = shaders.find(name);
  if (found == shaders.end()) throw std::logic_error(text("no shader {} was built", name));
  return found->second;
}

// A letter for each slot of a probe: f for a float attachment, u for an integer one.
std::string signature(const Plan& plan, const Step& step, const Draw& draw) {
  std::vector<int> slots = step.outputs;
  if (draw.program > Program::fold) {
    slots = step.inputs;
    slots[0] = step.outputs[0];
  }
  std::string letters;
  for (const int slot : slots) {
    letters += info(device_format(plan.attachments[slot])).is_integer() ? 'u' : 'f';
  }
  return letters;
}

}  // namespace

const Spirv& common_shader(const std::string& name) { return find(common_shaders(), name); }

const Spirv& vertex_shader(VertexStage stage) {
  return common_shader(kVertexShaders[static_cast<size_t>(stage)]);
}

const Spirv& fragment_shader(const Plan& plan, const Step& step, const Draw& draw, Read read) {
  const bool fetches = reads_inputs(draw.program);
  std::string name =
      text("{}{}{}.", kPrograms[static_cast<size_t>(draw.program)],
           kEffects[static_cast<size_t>(draw.effect)], fetches && step.reads_depth ? "_depth" : "");
  name += is_probe(draw.program) ? signature(plan, step, draw)
                                 : kPrecisionNames[static_cast<size_t>(draw.precision)];
  if (fetches)
    name += text("{}{}", kReads[static_cast<size_t>(read)], plan.samples > 1 ? ".ms" : "");
  return find(is_probe(draw.program) ? common_shaders() : plan.layout->shaders, name);
}

}  // namespace tileproof::gpu
