#include "plan/use.h"

#include "base/text.h"
#include "plan/validate.h"

namespace tileproof {
namespace {

double constant_of(const Use& use, const std::string& name, size_t component, Scalar type) {
  const Program& program = use.invocation.program;
  const auto given = use.invocation.constants.find(name);
  // The reference also draws goldens, with programs that were never built.
  use.require(given != use.invocation.constants.end() && component < given->second.size() &&
                  (!program.is_built() || program.interface().constant(name)->type == type),
              "the constant " + name);
  return given->second[component];
}

}  // namespace

void Use::require(bool holds, std::string_view need) const {
  if (!holds) throw InvalidPlan(text("{} needs {}", invocation.program.name(), need));
}

float Use::real(const std::string& name, size_t component) const {
  return static_cast<float>(constant_of(*this, name, component, Scalar::real));
}

uint32_t Use::integer(const std::string& name, size_t component) const {
  return static_cast<uint32_t>(constant_of(*this, name, component, Scalar::integer));
}

const Texture& Use::texture(size_t index) const {
  require(index < invocation.textures.size(), "a texture");
  return invocation.textures[index];
}

int Use::plain_texture(size_t index) const {
  const Texture& given = texture(index);
  require(given == Texture{given.view, given.filter}, "a flat texture that is clamped to its edge");
  return given.view;
}

const std::vector<Codes>& Use::buffer() const {
  require(invocation.buffer != kUnused, "a buffer");
  return *plan.buffers[invocation.buffer].entries;
}

}  // namespace tileproof
