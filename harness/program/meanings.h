#pragma once

#include <memory>
#include <string_view>

// Where the reference finds what a program means. Each meaning is defined beside its shader.
namespace tileproof {

struct DrawUse;
struct DispatchUse;

namespace reference {
class FragmentShader;
class ComputeShader;
}  // namespace reference

// The rasteriser is this vertex program's meaning, and knows no other.
inline constexpr std::string_view kMeshMeaning = "mesh";
// Its styles, which shaders/common/mesh.vert explains.
inline constexpr std::string_view kInvariantStyle = "invariant";
inline constexpr std::string_view kStereoStyle = "stereo";
inline constexpr std::string_view kPointsStyle = "points";

// Each makes the reference's shader for one use of a program, and throws InvalidPlan for a use
// that it could not judge.
struct MeaningDefinition {
  std::shared_ptr<const reference::FragmentShader> (*for_draw)(const DrawUse&) = nullptr;
  std::shared_ptr<const reference::ComputeShader> (*for_dispatch)(const DispatchUse&) = nullptr;
};

bool define_meaning(std::string_view name, MeaningDefinition definition);
// With neither function for a name that nothing defines.
MeaningDefinition meaning_named(std::string_view name);

}  // namespace tileproof
