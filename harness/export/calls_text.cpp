#include "export/calls_text.h"

#include <utility>

#include "base/text.h"
#include "base/visit.h"
#include "export/data_text.h"
#include "export/trace_index.h"
#include "export/value_text.h"

namespace tileproof::exporting {
namespace {

using gpu::ApiValue;
using gpu::TracedCall;

class CallsWriter {
 public:
  CallsWriter(const gpu::Trace& trace, const CheckWriter& checks, int timeout_seconds,
              ShaderFiles& shaders)
      : trace_(trace),
        index_(trace),
        checks_(checks),
        timeout_(timeout_seconds),
        shaders_(shaders) {}

  std::string run() {
    for (size_t i = 0; i < index_.end_of_work; ++i) {
      const gpu::TracedEvent& event = trace_.events[i];
      const auto* call = std::get_if<TracedCall>(&event);
      if (!call || call->thread == 0) run_threads();
      if (!std::holds_alternative<gpu::CountRead>(event)) check_counts();
      match(
          event, [&](const TracedCall& each) { add(each); },
          [&](const gpu::HostWrite& write) {
            add_host_write(bytes_at({write.at.memory}), write.at.offset, write.bytes, out_);
          },
          [&](const gpu::RowsRead& read) { checks_.add_rows(bytes_at(read.at), read.rows, out_); },
          [&](const gpu::CountRead& read) {
            const std::string at = read.at.memory ? bytes_at(read.at) : "counts";
            counts_[{read.count.query, read.count.route, at}].push_back(read.count);
          });
    }
    check_counts();
    return loads_.lines() + out_.lines();
  }

 private:
  std::string bytes_at(gpu::MappedPlace at) const {
    return address_text(mappings_.at(at.memory) + ".bytes", at.offset);
  }

  void head(const std::string& words) {
    if (headings_.insert(words).second) out_.add_heading(words);
  }

  // A loader need not export any command that is later than Vulkan 1.1.
  std::string command_of(const TracedCall& call) {
    const gpu::ApiEntry& command = *call.arguments.type;
    const std::string name(trace_.needs.spelling(command.name, command.providers));
    if (!command.providers.empty() && loaded_.insert(name).second)
      loads_.add(text("LOAD({});", name));
    return name;
  }

  const std::string& name_what_it_made(const TracedCall& call) {
    return values_.handles[call.made] = out_.new_name(index_.stem_of(call));
  }

  std::string call_text(const TracedCall& call) {
    const gpu::ApiEntry& command = *call.arguments.type;
    std::vector<std::string> arguments;
    for (size_t i = 0; i < command.members.size(); ++i)
      arguments.push_back(values_.text_of(call.arguments.parts[i], command.members[i].name));
    return text("{}({})", command_of(call), joined(arguments));
  }

  void add_creation(TracedCall& call) {
    const std::string_view kind = call.arguments.type->members.back().type_name;
    const std::string& name = name_what_it_made(call);
    std::string statement;
    if (call.name().starts_with("vkCreate") && call.arguments.parts.size() == 4) {
      statement = text("CREATE({}, {})", command_of(call),
                       values_.text_of(call.arguments.parts[1].parts[0], ""));
    } else if (kind == "VkPipeline") {
      statement = text("COMPILE({}, {}, {})", command_of(call),
                       values_.text_of(call.arguments.parts[1], ""),
                       values_.text_of(call.arguments.parts[3].parts[0], ""));
    } else {
      statement = text("ALLOCATE({}, {})", command_of(call),
                       values_.text_of(call.arguments.parts[1].parts[0], ""));
    }
    const std::optional<TracedCall> end = index_.last_destruction_of(call.made);
    const std::string own_kind(kind.substr(2));
    if (end && call.name() == "vkCreate" + own_kind && call.arguments.type->providers.empty()) {
      statement.replace(0, statement.find(','), "MAKE(" + own_kind);
    } else if (end) {
      statement = text("kept({}, {})", command_of(*end), statement);
    }
    out_.add(index_.used.contains(call.made) ? text("const auto {} = {};", name, statement)
                                             : statement + ";");
  }

  // The commonest calls are long for what they say, and have a function in the outline.
  std::optional<std::string> short_text_of(const TracedCall& call) {
    const ApiValue& given = call.arguments;
    std::vector<std::string> all;
    const auto add_members = [&](const ApiValue& owner, std::initializer_list<const char*> names) {
      for (const char* name : names) all.push_back(values_.text_of(owner[name], name));
    };
    if (call.name().ends_with("MappedMemoryRanges")) {
      const ApiValue& range = given["pMemoryRanges"];
      add_members(range, {"memory", "offset", "size"});
      return text("on_range({}, {});", call.name(), joined(all));
    }
    if (call.name() != "vkCmdPipelineBarrier" || given["imageMemoryBarrierCount"].bits != 1 ||
        !given["dependencyFlags"].is_zero() || !given["memoryBarrierCount"].is_zero() ||
        !given["bufferMemoryBarrierCount"].is_zero()) {
      return {};
    }
    const ApiValue& barrier = given["pImageMemoryBarriers"];
    add_members(given, {"commandBuffer"});
    add_members(barrier, {"image"});
    all.push_back(out_.constant("VkImageSubresourceRange", "range", "",
                                values_.text_of(barrier["subresourceRange"], "")));
    add_members(barrier, {"oldLayout", "newLayout"});
    add_members(given, {"srcStageMask"});
    add_members(barrier, {"srcAccessMask"});
    add_members(given, {"dstStageMask"});
    add_members(barrier, {"dstAccessMask"});
    return text("transition({});", joined(all));
  }

  void bind_memory(const TracedCall& call) {
    constexpr uint32_t kPreferable = 0x19;  // Local to the device, cached, or lazily allocated.
    constexpr uint32_t kLazy = 0x10;
    const uint64_t memory = call.arguments["memory"].bits;
    const uint32_t flags = index_.memory_flags(memory);
    const std::string& name = values_.handles.at(call.arguments.parts[1].bits);
    const auto flags_text = [&](uint32_t bits) {
      return values_.flags_text("VkMemoryPropertyFlags", bits);
    };
    if (call.name() == "vkBindBufferMemory") {
      const std::string mapped = mappings_[memory] = out_.new_name("mapped");
      values_.handles[memory] = mapped + ".memory";
      return out_.add(text("const Mapped {} = bind_and_map({}, {});", mapped, name,
                           flags_text(flags & kPreferable)));
    }
    const std::vector<uint64_t> images =
        index_.images_at(memory, call.arguments["memoryOffset"].bits);
    if (images.size() == 1) {
      out_.add(text("bind_image({}{});", name, flags & kLazy ? ", " + flags_text(kLazy) : ""));
    } else if (call.arguments["image"].bits == images[1]) {
      out_.add(text("bind_aliased({}, {});", values_.handles.at(images[0]), name));
    }
  }

  // The host may learn of a query a little later than the device's copy did.
  void fetch_counts(TracedCall& call) {
    out_.add(text("alignas(8) uint8_t counts[{}]{{}};", call.arguments["dataSize"].bits));
    call.arguments["pData"] = ValueWriter::expression("counts");
    out_.add(
        "for (int waits = 0; waits < 1000; ++waits, "
        "std::this_thread::sleep_for(std::chrono::milliseconds(1))) {");
    out_.add(text("  const VkResult status = {};", call_text(call)));
    out_.add("  if (status != VK_NOT_READY) { CHECK(status); break; }");
    out_.add("}");
  }

  // Gives the call what the running program knows, in place of what the scribe made up.
  void adapt(TracedCall& call) {
    ApiValue& given = call.arguments;
    const auto set = [](ApiValue& value, const std::string& words) {
      value = ValueWriter::expression(words);
    };
    if (call.name() == "vkCreateShaderModule") {
      ApiValue& source = given["pCreateInfo"];
      const std::string array = shaders_.add(trace_.programs.at(call.made), source["pCode"].bytes);
      set(source["codeSize"], "sizeof " + array);
      set(source["pCode"], array);
    } else if (call.name() == "vkCreateCommandPool") {
      set(given["pCreateInfo"]["queueFamilyIndex"], "family");
    } else if (call.name() == "vkCreateDescriptorPool") {
      std::vector<ApiValue>& sizes = given["pCreateInfo"]["pPoolSizes"].parts;
      std::erase_if(sizes, [&](const ApiValue& size) {
        return !index_.descriptor_types.contains(size["type"].bits);
      });
      given["pCreateInfo"]["poolSizeCount"].bits = sizes.size();
    } else if (call.name() == "vkWaitForFences") {
      set(given["timeout"], text("{}'000'000'000", timeout_));
    } else if (call.name() == "vkCreatePipelineCache" && !saved_cache_.empty()) {
      set(given["pCreateInfo"]["initialDataSize"], saved_cache_ + ".size()");
      set(given["pCreateInfo"]["pInitialData"], saved_cache_ + ".data()");
    }
    for (ApiValue* clear : index_.depth_stencil_clears_in(call))
      *clear = ValueWriter::depth_stencil_clear(*clear);
  }

  void add(TracedCall call) {
    const std::string_view name = call.name();
    if (name == "vkCmdBeginDebugUtilsLabelEXT" && call.thread == 0)
      return out_.add_heading("Commands: " + call.arguments["pLabelInfo"]["pLabelName"].bytes);
    if (is_left_to_the_outline(call)) return;
    if (name == "vkBindBufferMemory" || name == "vkBindImageMemory") return bind_memory(call);
    if (name == "vkGetQueryPoolResults") return fetch_counts(call);
    if (name == "vkGetPipelineCacheData") {
      if (!saved_cache_.empty()) return;
      saved_cache_ = out_.new_name("saved_cache");
      return out_.add(text("const std::vector<uint8_t> {} = saved_data({});", saved_cache_,
                           values_.handles.at(call.arguments["pipelineCache"].bits)));
    }
    if (out_.lines().empty() && name != "vkCreateCommandPool") head("Render passes and pipelines");
    if (name == "vkCreateCommandPool") head("Images, buffers and their contents");
    if (name.starts_with("vkQueueSubmit") || name == "vkResetFences")
      head("Submit, wait and check");
    adapt(call);
    if (call.made) return add_creation(call);
    std::optional<std::string> statement = short_text_of(call);
    if (!statement)
      statement = call.arguments.type->detail == "void" ? call_text(call) + ";"
                                                        : text("CHECK({});", call_text(call));
    const bool is_recording = call.arguments.parts[0].type->name == "VkCommandBuffer";
    // Objects and constants are made beforehand, so the threads need no lock.
    (call.thread && is_recording ? threads_.try_emplace(call.thread, 2).first->second : out_)
        .add(*statement);
  }

  static bool is_left_to_the_outline(const TracedCall& call) {
    const std::string_view name = call.name();
    return name.ends_with("MemoryRequirements") || name.find("DebugUtils") != name.npos ||
           name == "vkAllocateMemory" || name == "vkFreeMemory" || name == "vkMapMemory" ||
           name == "vkGetDeviceMemoryCommitment";
  }

  void run_threads() {
    std::vector<std::string> names;
    for (const auto& [number, commands] : std::exchange(threads_, {})) {
      out_.add(text("std::thread {}([&] {{", names.emplace_back(out_.new_name("recorder"))));
      out_.add_lines(commands.lines());
      out_.add("});");
    }
    for (const std::string& name : names) out_.add(name + ".join();");
  }

  void check_counts() {
    for (const auto& [key, counts] : std::exchange(counts_, {}))
      checks_.add_counts(std::get<2>(key), counts, out_);
  }

  const gpu::Trace& trace_;
  const TraceIndex index_;
  const CheckWriter& checks_;
  const int timeout_;
  ShaderFiles& shaders_;
  Listing loads_;
  Listing out_;
  ValueWriter values_{trace_.needs, out_};
  std::set<std::string> loaded_;
  std::set<std::string> headings_;
  std::map<uint64_t, std::string> mappings_;  // By memory.
  std::string saved_cache_;
  std::map<size_t, Listing> threads_;
  std::map<std::tuple<int, int, std::string>, std::vector<gpu::FetchedCount>> counts_;
};

}  // namespace

std::string calls_text(const gpu::Trace& trace, const CheckWriter& checks, int timeout_seconds,
                       ShaderFiles& shaders) {
  return CallsWriter(trace, checks, timeout_seconds, shaders).run();
}

}  // namespace tileproof::exporting
