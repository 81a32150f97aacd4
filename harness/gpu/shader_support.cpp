#include "gpu/shader_support.h"

#include <spirv/unified1/spirv.hpp11>

#include "base/text.h"
#include "program/module_words.h"
#include "program/tree/tree.h"

namespace tileproof::gpu {
namespace {

std::optional<Lack> feature(bool is_present, const std::string& name) {
  if (is_present) return {};
  return Lack{LackKind::feature, name};
}

std::optional<Lack> missing_for_version(const Capabilities& device, uint32_t minor) {
  if (minor <= 3 || (minor == 4 && device.spirv_1_4)) return {};
  return feature(
      minor > 4 && device.is_at_least(minor == 5 ? VK_API_VERSION_1_2 : VK_API_VERSION_1_3),
      text("SPIR-V 1.{}", minor));
}

std::optional<Lack> missing_for(const Capabilities& device, spv::Capability capability) {
  const VkPhysicalDeviceFeatures& core = device.features.features;
  switch (capability) {
    using enum spv::Capability;
    case Float16: return feature(device.float16.shaderFloat16, "shaderFloat16");
    case Int16: return feature(core.shaderInt16, "shaderInt16");
    case SampleRateShading: return feature(core.sampleRateShading, "sampleRateShading");
    case InterpolationFunction:
      return device.has("VK_KHR_portability_subset")
                 ? feature(false, "shaderSampleRateInterpolationFunctions")
                 : feature(core.sampleRateShading, "sampleRateShading");
    case StorageBuffer16BitAccess:
      return feature(device.storage16.storageBuffer16BitAccess, "storageBuffer16BitAccess");
    case UniformAndStorageBuffer16BitAccess:
      return feature(device.storage16.uniformAndStorageBuffer16BitAccess,
                     "uniformAndStorageBuffer16BitAccess");
    case StorageInputOutput16:
      return feature(device.storage16.storageInputOutput16, "storageInputOutput16");
    case DemoteToHelperInvocation:
      return feature(device.demote.shaderDemoteToHelperInvocation,
                     "shaderDemoteToHelperInvocation");
    case FloatControls2:
      return feature(device.float_controls2.shaderFloatControls2, "shaderFloatControls2");
    default: return {};
  }
}

std::optional<Lack> missing_for(const Capabilities& device, spv::ExecutionMode mode,
                                uint32_t bits) {
  const VkPhysicalDeviceFloatControlsProperties& has = device.float_controls;
  // A module sets one width, which some devices can do only along with the other.
  const auto control = [&](const char* name, bool of_16, bool of_32,
                           VkShaderFloatControlsIndependence apart) {
    if (!(bits == 16 ? of_16 : of_32)) return feature(false, text("shader{}Float{}", name, bits));
    return feature(apart == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
                       (bits == 32 && apart == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY),
                   text("independence of {} at {} bits", name, bits));
  };
  switch (mode) {
    using enum spv::ExecutionMode;
    case SignedZeroInfNanPreserve:
      return control("SignedZeroInfNanPreserve", has.shaderSignedZeroInfNanPreserveFloat16,
                     has.shaderSignedZeroInfNanPreserveFloat32,
                     VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL);
    case DenormPreserve:
      return control("DenormPreserve", has.shaderDenormPreserveFloat16,
                     has.shaderDenormPreserveFloat32, has.denormBehaviorIndependence);
    case DenormFlushToZero:
      return control("DenormFlushToZero", has.shaderDenormFlushToZeroFloat16,
                     has.shaderDenormFlushToZeroFloat32, has.denormBehaviorIndependence);
    case RoundingModeRTE:
      return control("RoundingModeRTE", has.shaderRoundingModeRTEFloat16,
                     has.shaderRoundingModeRTEFloat32, has.roundingModeIndependence);
    case RoundingModeRTZ:
      return control("RoundingModeRTZ", has.shaderRoundingModeRTZFloat16,
                     has.shaderRoundingModeRTZFloat32, has.roundingModeIndependence);
    default: return {};
  }
}

std::optional<Lack> missing_for_stores(const Capabilities& device, const Interface& interface) {
  if (interface.buffer != BufferUse::written || interface.stage == ShaderStage::compute) return {};
  const VkPhysicalDeviceFeatures& core = device.features.features;
  return interface.stage == ShaderStage::vertex
             ? feature(core.vertexPipelineStoresAndAtomics, "vertexPipelineStoresAndAtomics")
             : feature(core.fragmentStoresAndAtomics, "fragmentStoresAndAtomics");
}

// What no capability of the module says.
std::optional<Lack> missing_for(const Capabilities& device, const tree::Tree& tree) {
  for (const tree::Node& node : tree.nodes) {
    if (node.op == tree::Op::terminate && !device.terminate.shaderTerminateInvocation)
      return feature(false, "shaderTerminateInvocation");
    const bool gathers = node.op == tree::Op::ImageGather || node.op == tree::Op::ImageDrefGather;
    if (gathers && (node.literals[0] & tree::kConstantOffset) &&
        !device.features.features.shaderImageGatherExtended)
      return feature(false, "shaderImageGatherExtended");
  }
  // No fast math at all needs this too
  // (VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat32-09561).
  if (tree.manner.control != tree::FloatControl::strict) return {};
  return missing_for(device, spv::ExecutionMode::SignedZeroInfNanPreserve,
                     tree.manner.controlled_bits);
}

}  // namespace

std::optional<Lack> missing_for(const Capabilities& device, const Program& program, Read read) {
  const std::span<const uint32_t> words = program.spirv(read);
  if (words.empty()) return {};
  std::optional<Lack> lack = missing_for_version(device, words[1] >> 8 & 0xff);
  if (!lack) lack = missing_for_stores(device, program.interface());
  const SharedTree& tree = program.meaning().tree;
  if (!lack && tree) lack = missing_for(device, *tree);
  for (const auto each : InstructionsOf(words)) {
    const auto op = static_cast<spv::Op>(each[0] & spv::OpCodeMask);
    if (lack || op == spv::Op::OpDecorate) break;
    if (op == spv::Op::OpCapability && each.size() == 2)
      lack = missing_for(device, static_cast<spv::Capability>(each[1]));
    if (op == spv::Op::OpExecutionMode && each.size() == 4)
      lack = missing_for(device, static_cast<spv::ExecutionMode>(each[2]), each[3]);
  }
  return lack;
}

}  // namespace tileproof::gpu
