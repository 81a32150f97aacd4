#include "gpu/trace/notebook.h"

#include <cstring>

#include "gpu/submits.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

class Notebook : public Scribe {
 public:
  explicit Notebook(const Withheld& withheld) : withheld_(withheld) {}

  void take_call(const char* command, std::span<const void* const> arguments) override {
    TracedCall call{read_members(api_entry(command), {arguments.begin(), arguments.end()})};
    call.thread = thread_;
    if (call.arguments.type->members.back().is_output)
      answer(call, *static_cast<void* const*>(arguments.back()));
    if (call.name() == "vkGetPipelineCacheData")
      **static_cast<size_t* const*>(arguments[2]) = sizeof(VkPipelineCacheHeaderVersionOne);
    if (!is_open) return;
    if (call.name() == "vkFlushMappedMemoryRanges") note_writes(call.arguments["pMemoryRanges"]);
    if (call.name() == "vkCmdPushDescriptorSetWithTemplate") read_descriptors(call.arguments);
    if (call.name() == "vkCmdPushDescriptorSetWithTemplate2")
      read_descriptors(call.arguments.parts[1]);
    if (call.name() == "vkCreateShaderModule") trace.programs[call.made] = next_program_;
    trace.false_alarms.insert(known_false_alarms().begin(), known_false_alarms().end());
    trace.events.emplace_back(std::move(call));
  }

  void withhold_from(Capabilities& capabilities) override {
    for (const auto& [offset, word] : withheld_.words)
      std::memcpy(reinterpret_cast<char*>(&capabilities) + offset, &word, sizeof word);
    capabilities.withheld_format_features = withheld_.format_features;
  }

  void note_program(const Program& program) override { next_program_ = program; }
  void note_thread(size_t number) override { thread_ = number; }
  void note_rows(const uint8_t* at, const FetchedRows& rows) override {
    trace.events.emplace_back(RowsRead{place_of(at), rows});
  }
  void note_count(const uint8_t* at, const FetchedCount& count) override {
    trace.events.emplace_back(CountRead{place_of(at), count});
  }

  bool is_open = false;  // What all frames share is made before, and is no part of this one.
  Trace trace;

 private:
  struct Mapping {
    size_t size = 0;
    // Pages that nothing touches cost nothing.
    std::unique_ptr<void, void (*)(void*)> bytes{nullptr, std::free};
  };

  void answer(TracedCall& call, void* output) {
    const ApiValue& given = call.arguments;
    const ApiEntry& type = api_entry(given.type->members.back().type_name);
    if (type.kind == ApiKind::handle) {
      call.made = ++handles_;
      std::memcpy(output, &call.made, type.bytes);
    }
    if (call.name() == "vkCreateBuffer") sizes_[call.made] = given["pCreateInfo"]["size"].bits;
    if (call.name() == "vkCreateDescriptorUpdateTemplate")
      sizes_[call.made] = given["pCreateInfo"]["descriptorUpdateEntryCount"].bits;
    if (call.name() == "vkAllocateMemory")
      sizes_[call.made] = given["pAllocateInfo"]["allocationSize"].bits;
    // An image takes one byte, so those at one offset are those that share their memory.
    if (type.name == "VkMemoryRequirements") {
      *static_cast<VkMemoryRequirements*>(output) = {
          std::max<VkDeviceSize>(sizes_[given.parts[1].bits], 1), 1, UINT32_MAX};
    }
    if (call.name() == "vkMapMemory") {
      Mapping& mapping = mappings_[given["memory"].bits];
      mapping.size = sizes_[given["memory"].bits];
      mapping.bytes.reset(std::calloc(mapping.size, 1));
      if (!mapping.bytes) throw std::bad_alloc();
      *static_cast<void**>(output) = mapping.bytes.get();
    }
  }

  void note_writes(const ApiValue& ranges) {
    for (const ApiValue& range : ranges.parts) {
      const MappedPlace at{range["memory"].bits, range["offset"].bits};
      const auto* mapped = static_cast<const char*>(mappings_.at(at.memory).bytes.get());
      trace.events.emplace_back(HostWrite{at, {mapped + at.offset, range["size"].bits}});
    }
  }

  // A template's data is an array of Descriptor.
  void read_descriptors(ApiValue& owner) {
    static const ApiEntry kDescriptor{.kind = ApiKind::structure,
                                      .name = "Descriptor",
                                      .members = {{.name = "image",
                                                   .type_name = "VkDescriptorImageInfo",
                                                   .offset = offsetof(Descriptor, image)},
                                                  {.name = "buffer",
                                                   .type_name = "VkDescriptorBufferInfo",
                                                   .offset = offsetof(Descriptor, buffer)}}};
    ApiValue& data = owner["pData"];
    const auto* first = reinterpret_cast<const Descriptor*>(static_cast<uintptr_t>(data.bits));
    data = {&kDescriptor, ApiValue::Form::pointer};
    for (size_t i = 0; i < sizes_.at(owner["descriptorUpdateTemplate"].bits); ++i)
      data.parts.push_back(read_value(kDescriptor, first + i));
  }

  MappedPlace place_of(const uint8_t* at) const {
    for (const auto& [memory, mapping] : mappings_) {
      const size_t offset =
          reinterpret_cast<uintptr_t>(at) - reinterpret_cast<uintptr_t>(mapping.bytes.get());
      if (offset < mapping.size) return {memory, offset};
    }
    return {};
  }

  const Withheld& withheld_;
  uint64_t handles_ = 0;
  size_t thread_ = 0;
  Program next_program_;
  std::map<uint64_t, VkDeviceSize> sizes_;  // By handle.
  std::map<uint64_t, Mapping> mappings_;
};

}  // namespace

Trace notes_on(const Errand& errand, const Withheld& withheld) {
  Notebook notebook(withheld);
  {
    Context context(errand.instance, errand.physical, false, &notebook);
    notebook.is_open = true;
    const FrameJob job(context, errand.plan, errand.path, errand.recording, errand.fetching);
    FrameResources resources(context.device, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT);
    Turn turn(context.queue);
    submit_frame(context, resources, job, turn, {});
  }
  return std::move(notebook.trace);
}

}  // namespace tileproof::gpu
