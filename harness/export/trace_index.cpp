#include "export/trace_index.h"

#include "base/text.h"
#include "export/cpp_text.h"

namespace tileproof::exporting {

namespace {

void add_handles(const gpu::ApiValue& value, std::set<uint64_t>& handles) {
  if (value.type->kind == gpu::ApiKind::handle) handles.insert(value.bits);
  for (const gpu::ApiValue& part : value.parts) add_handles(part, handles);
}

}  // namespace

TraceIndex::TraceIndex(const gpu::Trace& trace) : trace_(trace) {
  for (size_t i = 0; i < trace.events.size(); ++i) {
    const auto* call = std::get_if<gpu::TracedCall>(&trace.events[i]);
    const std::string_view name = call ? call->name() : "";
    if (!name.starts_with("vkDestroy") && !name.starts_with("vkFree") &&
        name != "vkGetDeviceMemoryCommitment" && name != "vkQueueWaitIdle") {
      end_of_work = i + 1;
    }
    if (!call) continue;
    const gpu::ApiValue& given = call->arguments;
    if (call->made) makers_[call->made] = call;
    if (name == "vkSetDebugUtilsObjectNameEXT")
      names_[given["pNameInfo"]["objectHandle"].bits] = given["pNameInfo"]["pObjectName"].bytes;
    if (name == "vkCreateDescriptorSetLayout") {
      for (const gpu::ApiValue& binding : given["pCreateInfo"]["pBindings"].parts)
        descriptor_types.insert(binding["descriptorType"].bits);
    }
    if (name == "vkBindImageMemory")
      images_[{given["memory"].bits, given["memoryOffset"].bits}].push_back(given["image"].bits);
  }
  for (const gpu::TracedEvent& event : std::span(trace.events).first(end_of_work)) {
    if (const auto* call = std::get_if<gpu::TracedCall>(&event)) add_handles(call->arguments, used);
  }
}

std::string TraceIndex::stem_of(const gpu::TracedCall& call) const {
  const std::string_view kind = call.arguments.type->members.back().type_name;
  const auto named_as = [&](uint64_t handle, std::string_view ending) {
    return text("{}_{}", snake_case(names_.at(handle)), ending);
  };
  if (kind == "VkImage") return named_as(call.made, "image");
  if (kind == "VkImageView") return named_as(call.arguments["pCreateInfo"]["image"].bits, "view");
  if (kind == "VkPipeline") return named_as(call.made, "pipeline");
  if (kind == "VkShaderModule") return snake_case(trace_.programs.at(call.made).name()) + "_module";
  if (kind != "VkCommandBuffer") return snake_case(kind);
  return call.arguments["pAllocateInfo"]["level"].is_zero() ? "commands" : "secondary";
}

std::optional<gpu::TracedCall> TraceIndex::last_destruction_of(uint64_t handle) const {
  for (const gpu::TracedEvent& event : std::span(trace_.events).subspan(end_of_work)) {
    const auto& call = std::get<gpu::TracedCall>(event);
    if (call.name().starts_with("vkDestroy") && call.arguments.parts[1].bits == handle) return call;
  }
  return {};
}

uint32_t TraceIndex::memory_flags(uint64_t memory) const {
  return trace_.memory_types.at(
      makers_.at(memory)->arguments["pAllocateInfo"]["memoryTypeIndex"].bits);
}

std::vector<uint64_t> TraceIndex::images_at(uint64_t memory, uint64_t offset) const {
  return images_.at({memory, offset});
}

std::vector<gpu::ApiValue*> TraceIndex::depth_stencil_clears_in(gpu::TracedCall& call) const {
  constexpr uint64_t kColourAspect = 1;
  std::vector<gpu::ApiValue*> clears;
  if (call.name().starts_with("vkCmdBeginRenderPass")) {
    gpu::ApiValue& begin = call.arguments["pRenderPassBegin"];
    const auto& attachments =
        makers_.at(begin["renderPass"].bits)->arguments["pCreateInfo"]["pAttachments"].parts;
    auto& values = begin["pClearValues"].parts;
    for (size_t i = 0; i < values.size() && i < attachments.size(); ++i) {
      if (!is_color(static_cast<Format>(attachments[i]["format"].bits)))
        clears.push_back(&values[i]);
    }
  } else if (call.name() == "vkCmdBeginRendering") {
    for (const char* member : {"pDepthAttachment", "pStencilAttachment"}) {
      for (gpu::ApiValue& each : call.arguments["pRenderingInfo"][member].parts)
        clears.push_back(&each["clearValue"]);
    }
  } else if (call.name() == "vkCmdClearAttachments") {
    for (gpu::ApiValue& each : call.arguments["pAttachments"].parts) {
      if (each["aspectMask"].bits != kColourAspect) clears.push_back(&each["clearValue"]);
    }
  }
  return clears;
}

}  // namespace tileproof::exporting
