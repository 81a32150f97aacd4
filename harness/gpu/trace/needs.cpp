#include "gpu/trace/needs.h"

#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp11>

#include "plan/lack.h"
#include "program/module_words.h"

namespace tileproof::gpu {
namespace {

bool has_the_same_calls(const Trace& one, const Trace& other) {
  return std::ranges::equal(one.events, other.events, [](const auto& left, const auto& right) {
    const auto* call = std::get_if<TracedCall>(&left);
    return left.index() == right.index() && (!call || *call == std::get<TracedCall>(right));
  });
}

class Withholder {
 public:
  Withholder(const Errand& errand, const Capabilities& device, const Trace& trace)
      : errand_(errand), device_(device), trace_(trace) {}

  DeviceNeeds run() {
    while (!can_do_with(&device_.properties.apiVersion,
                        VK_MAKE_API_VERSION(0, 1, needs_.minor_version, 0))) {
      ++needs_.minor_version;
    }
    add_features(api_entry("VkPhysicalDeviceFeatures"), &device_.features.features);
    for (auto* next = static_cast<const VkBaseInStructure*>(device_.features.pNext); next;
         next = next->pNext) {
      add_features(api_entry_of(next), next);
    }
    add_properties(api_entry_of(&device_.float_controls), &device_.float_controls);
    add_properties(api_entry_of(&device_.depth_resolve), &device_.depth_resolve);
    const VkPhysicalDeviceLimits& limits = device_.limits();
    add_limit("maxColorAttachments", limits.maxColorAttachments);
    add_limit("maxPerStageDescriptorInputAttachments",
              limits.maxPerStageDescriptorInputAttachments);
    for (const Format format : known_formats()) add_format_features(format);
    return std::move(needs_);
  }

 private:
  // What it can do without stays withheld.
  bool can_do_with(const Withheld& less) {
    try {
      if (!has_the_same_calls(notes_on(errand_, less), trace_)) return false;
    } catch (const Unsupported&) {
      return false;
    }
    withheld_ = less;
    return true;
  }

  size_t offset_of(const void* word) const {
    return static_cast<const char*>(word) - reinterpret_cast<const char*>(&device_);
  }

  bool can_do_with(const void* word, uint32_t value) {
    Withheld less = withheld_;
    less.words[offset_of(word)] = value;
    return can_do_with(less);
  }

  // With only the bits that are needed, in those of its members that are switches or flags.
  ApiValue needed_of(const ApiEntry& type, const void* structure) {
    ApiValue needed = read_value(type, structure);
    std::vector<std::pair<const char*, ApiValue*>> switches;
    Withheld none = withheld_;
    for (size_t i = 0; i < type.members.size(); ++i) {
      ApiValue& member = needed.parts[i];
      if (member.type->name == "VkBool32" || member.type->kind == ApiKind::flags) {
        switches.emplace_back(static_cast<const char*>(structure) + type.members[i].offset,
                              &member);
        none.words[offset_of(switches.back().first)] = 0;
      } else if (type.members[i].name != "sType") {
        member = {member.type};
      }
    }
    const bool needs_none = can_do_with(none);
    for (const auto& [place, member] : switches) {
      for (uint32_t bit = 1; bit != 0; bit <<= 1) {
        if ((member->bits & bit) && (needs_none || can_do_with(place, member->bits & ~bit)))
          member->bits &= ~bit;
      }
    }
    return needs_none ? ApiValue{&type} : needed;
  }

  void add_features(const ApiEntry& type, const void* structure) {
    ApiValue needed = needed_of(type, structure);
    if (!needed.is_zero()) needs_.features.push_back(std::move(needed));
  }

  void add_properties(const ApiEntry& type, const void* structure) {
    const ApiValue needed = needed_of(type, structure);
    for (size_t i = 1; i < needed.parts.size(); ++i) {
      const auto bits = static_cast<uint32_t>(needed.parts[i].bits);
      if (bits) needs_.properties.push_back({&type, type.members[i].name, bits});
    }
  }

  void add_limit(std::string_view name, const uint32_t& limit) {
    constexpr uint32_t kPromised = 4;
    uint32_t least = kPromised;
    while (!can_do_with(&limit, least)) ++least;
    if (least > kPromised)
      needs_.properties.push_back({&api_entry("VkPhysicalDeviceLimits"), name, least});
  }

  // Those that no image's usage asks for.
  void add_format_features(Format format) {
    const auto& views = errand_.plan.views;
    if (std::ranges::none_of(views, [&](const View& view) {
          return view.format.value_or(errand_.plan.images[view.image].format) == format;
        })) {
      return;
    }
    constexpr std::array<VkFormatFeatureFlags, 3> kUses{
        VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT,
        VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
        VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT};
    for (const VkFormatFeatureFlags use : kUses) {
      Withheld less = withheld_;
      less.format_features[format] |= use;
      if (!can_do_with(less)) needs_.format_features[format] |= use;
    }
  }

  const Errand& errand_;
  const Capabilities& device_;
  const Trace& trace_;
  Withheld withheld_;
  DeviceNeeds needs_;
};

void add_providers_of_module(const std::string& bytes, std::set<const Providers*>& all) {
  static const Providers kOfVersion4{{"1.2"}, {"VK_KHR_spirv_1_4"}};
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if ((words[1] >> 8 & 0xff) == 4) all.insert(&kOfVersion4);
  for (const auto each : InstructionsOf(std::span(words))) {
    if (static_cast<spv::Op>(each[0] & spv::OpCodeMask) == spv::Op::OpExtension)
      all.insert(&api_entry(reinterpret_cast<const char*>(&each[1])).providers);
  }
}

void add_providers(const ApiValue& value, std::set<const Providers*>& all) {
  if (value.is_zero() && value.type->kind != ApiKind::command) return;
  all.insert(&value.type->providers);
  for (const auto* each : value.type->enumerators_in(value.bits)) {
    if (value.form == ApiValue::Form::single) all.insert(&each->providers);
  }
  if (value.form == ApiValue::Form::single && value.type->name == "VkShaderModuleCreateInfo")
    add_providers_of_module(value["pCode"].bytes, all);
  for (const ApiValue& part : value.parts) add_providers(part, all);
}

void add_extension(std::string_view name, const Capabilities& device, DeviceNeeds& needs) {
  needs.extensions.insert(name);
  for (const Provider& earlier : api_entry(name).providers) {
    if (device.has(earlier.owner)) add_extension(earlier.owner, device, needs);
  }
}

// An extension serves more devices than the version that took it in, and the oldest serves most.
void choose_among(const Providers& providers, const Capabilities& device, DeviceNeeds& needs) {
  const Provider* best = nullptr;
  for (const Provider& each : providers) {
    if (needs.extensions.contains(each.owner)) return;
    const bool is_offered = each.is_version() || device.has(each.owner);
    if (is_offered && (!best || best->is_version() || best->owner.starts_with("VK_ARM")))
      best = &each;
  }
  if (!best) return;
  if (!best->is_version()) return add_extension(best->owner, device, needs);
  needs.minor_version = std::max<uint32_t>(needs.minor_version, best->owner.back() - '0');
}

}  // namespace

DeviceNeeds needs_of(const Errand& errand, const Capabilities& device, const Trace& trace) {
  DeviceNeeds needs = Withholder(errand, device, trace).run();
  std::set<const Providers*> used;
  for (const ApiValue& features : needs.features) add_providers(features, used);
  for (const DeviceNeeds::Property& each : needs.properties)
    used.insert(&each.structure->providers);
  for (const TracedEvent& event : trace.events) {
    if (const auto* call = std::get_if<TracedCall>(&event)) add_providers(call->arguments, used);
  }
  // Those with the least choice go first, and may settle the others'.
  std::vector<const Providers*> in_order(used.begin(), used.end());
  std::ranges::sort(in_order, {}, [](const Providers* each) {
    return std::pair(each->size(), each->empty() ? "" : each->back().owner);
  });
  for (const Providers* each : in_order) choose_among(*each, device, needs);
  if (device.has("VK_KHR_portability_subset")) needs.extensions.insert("VK_KHR_portability_subset");
  return needs;
}

std::string_view DeviceNeeds::spelling(std::string_view name, const Providers& providers) const {
  const auto chosen = std::ranges::find_if(
      providers, [&](const Provider& each) { return extensions.contains(each.owner); });
  return chosen == providers.end() ? name : chosen->spelling;
}

}  // namespace tileproof::gpu
