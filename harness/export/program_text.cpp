#include "export/program_text.h"

#include "base/bytes.h"
#include "base/embedded.h"
#include "base/pieces.h"
#include "base/text.h"
#include "export/calls_text.h"
#include "export/value_text.h"

namespace tileproof::exporting {
namespace {

// The version is the runner's own, since a driver may go by it.
std::string instance_text(const gpu::DeviceNeeds& needs) {
  Listing out;
  out.add(
      "const VkApplicationInfo application{TYPE(APPLICATION_INFO), "
      ".apiVersion = VK_MAKE_API_VERSION(0, 1, 4, 0)};");
  const bool is_partial = needs.extensions.contains("VK_KHR_portability_subset");
  if (is_partial) out.add("const char* const portability = \"VK_KHR_portability_enumeration\";");
  out.add(text(
      "const VkInstanceCreateInfo instance_info{{TYPE(INSTANCE_CREATE_INFO), "
      "{}.pApplicationInfo = &application{}}};",
      is_partial ? ".flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR, " : "",
      is_partial ? ", .enabledExtensionCount = 1, .ppEnabledExtensionNames = &portability" : ""));
  return out.lines();
}

void add_requirements(const gpu::DeviceNeeds& needs, ValueWriter& values, Listing& out) {
  out.add(text("NEED(properties.apiVersion >= VK_MAKE_API_VERSION(0, 1, {}, 0));",
               needs.minor_version));
  std::map<const gpu::ApiEntry*, std::string> asked;
  for (const auto& [structure, member, value] : needs.properties) {
    if (structure->name == "VkPhysicalDeviceLimits") {
      out.add(text("NEED(properties.limits.{} >= {});", member, value));
      continue;
    }
    std::string& name = asked[structure];
    if (name.empty()) {
      name = out.new_name("offered");
      out.add(text("{} {}{{{}}};", structure->name, name, structure->detail));
      out.add(
          text("VkPhysicalDeviceProperties2 "
               "all_{0}{{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &{0}}};",
               name));
      out.add(text("vkGetPhysicalDeviceProperties2(gpu, &all_{});", name));
    }
    out.add(text("NEED(!(~{}.{} & {}));", name, member, value));
  }
  for (const auto& [format, features] : needs.format_features) {
    const std::string name = out.new_name(snake_case(info(format).name));
    out.add(text("VkFormatProperties {};", name));
    out.add(text("vkGetPhysicalDeviceFormatProperties(gpu, VK_FORMAT_{}, &{});", info(format).name,
                 name));
    out.add(text("NEED(!(~{}.optimalTilingFeatures & ({})));", name,
                 values.flags_text("VkFormatFeatureFlags", features)));
  }
}

std::string device_text(const gpu::DeviceNeeds& needs) {
  Listing out;
  ValueWriter values(needs, out);
  add_requirements(needs, values, out);
  std::string chain;
  std::string core;
  for (gpu::ApiValue features : needs.features) {
    const bool is_core = features.type->name == "VkPhysicalDeviceFeatures";
    const std::string name = out.new_name("features");
    if (!is_core && !chain.empty()) features["pNext"] = ValueWriter::expression("&" + chain);
    out.add(text("{} {}{};", values.type_name(*features.type), name, values.text_of(features, "")));
    (is_core ? core : chain) = name;
  }
  std::vector<std::string> members{"TYPE(DEVICE_CREATE_INFO)"};
  if (!chain.empty()) members.push_back(".pNext = &" + chain);
  members.emplace_back(".queueCreateInfoCount = 1, .pQueueCreateInfos = &queue_info");
  if (!needs.extensions.empty()) {
    std::vector<std::string> names;
    for (const std::string_view name : needs.extensions) names.push_back(string_literal(name));
    out.add(text("const char* const extensions[]{{{}}};", joined(names)));
    members.push_back(
        text(".enabledExtensionCount = {}, .ppEnabledExtensionNames = extensions", names.size()));
  }
  if (!core.empty()) members.push_back(".pEnabledFeatures = &" + core);
  out.add(text("const VkDeviceCreateInfo device_info{{{}}};", joined(members)));
  out.add("if (const VkResult result = vkCreateDevice(gpu, &device_info, nullptr, &device))");
  out.add(text("  STOP(2, \"Cannot run: vkCreateDevice gave %d. It must have {}\\n\", result);",
               joined(names_of_needs(needs))));
  return out.lines();
}

std::string tries_text(Patience patience) {
  Listing out;
  if (patience.watches) {
    const int64_t seconds = int64_t{patience.seconds} + patience.tries;
    out.add("std::thread([] {  // A driver may hang where no timeout reaches it.");
    out.add(text("  std::this_thread::sleep_for(std::chrono::seconds({}));", seconds));
    out.add(
        text("  STOP(1, \"WRONG expected the frame to end, got a hang of {} s\\n\");", seconds));
    out.add("}).detach();");
  }
  out.add(text("for (; tries < {} && wrong_values == 0; ++tries) render();", patience.tries));
  return out.lines();
}

// repro.cpp.in says how its parts are chosen.
std::string filled_outline(const std::map<std::string_view, std::string>& fillings) {
  const std::vector<std::string_view> lines =
      pieces_of(as_text(embedded_file("repro.cpp.in")), '\n');
  std::string all;
  std::string part;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (!line->starts_with("//#")) {
      const std::vector<std::string_view> pieces = pieces_of(*line, '@');
      const bool is_filled = line->starts_with('@');
      part.insert(
          0, is_filled ? text("{}{}\n", fillings.at(pieces[1]), pieces.size() > 2 ? pieces[2] : "")
                       : text("{}\n", *line));
      continue;
    }
    const std::string_view word = line->substr(std::min<size_t>(line->size(), 4));
    if (all.find(word) != all.npos) all.insert(0, part);
    part.clear();
  }
  return all;
}

}  // namespace

std::vector<std::string> names_of_needs(const gpu::DeviceNeeds& needs) {
  std::vector<std::string> names{text("Vulkan 1.{}", needs.minor_version)};
  names.insert(names.end(), needs.extensions.begin(), needs.extensions.end());
  for (const gpu::ApiValue& features : needs.features) {
    for (size_t i = 0; i < features.parts.size(); ++i) {
      if (features.parts[i].type->name == "VkBool32" && features.parts[i].bits)
        names.emplace_back(features.type->members[i].name);
    }
  }
  return names;
}

std::string program_text(const gpu::Trace& trace, const CheckWriter& checks, Patience patience,
                         ShaderFiles& shaders) {
  const std::string calls = calls_text(trace, checks, patience.seconds, shaders);
  return filled_outline({{"SHADERS", shaders.arrays()},
                         {"CALLS", calls},
                         {"INSTANCE", instance_text(trace.needs)},
                         {"DEVICE", device_text(trace.needs)},
                         {"TRIES", tries_text(patience)}});
}

}  // namespace tileproof::exporting
