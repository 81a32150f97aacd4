#include "gpu/instance.h"

#include <dlfcn.h>

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "gpu/choose_device.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

bool includes(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions,
                             [&](const auto& item) { return item.extensionName == name; });
}

// The loader stays for good: unloading it would pull drivers out from under their own threads.
PFN_vkGetInstanceProcAddr loader_entry() {
  static const auto entry = []() -> PFN_vkGetInstanceProcAddr {
    void* loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!loader) loader = dlopen("libvulkan.so", RTLD_NOW | RTLD_LOCAL);  // Android's name.
    if (!loader) return nullptr;
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  }();
  if (!entry) throw CannotRun("no Vulkan loader: libvulkan.so.1 could not be loaded");
  return entry;
}

PFN_vkVoidFunction find_command(VkInstance instance, const char* name) {
  const InCall in_call("vkGetInstanceProcAddr");
  return loader_entry()(instance, name);
}

}  // namespace

void Instance::Owned::destroy_messenger() {
  if (messenger) vk.DestroyDebugUtilsMessengerEXT.unchecked(instance, messenger, nullptr);
  messenger = VK_NULL_HANDLE;
}

Instance::Owned::~Owned() {
  destroy_messenger();
  if (instance) vk.DestroyInstance.unchecked(instance, nullptr);
}

std::vector<VkExtensionProperties> Instance::extensions_of(const char* layer) const {
  return enumerate<VkExtensionProperties>([&](uint32_t* count, auto* items) {
    const VkResult result = vk_.EnumerateInstanceExtensionProperties.unchecked(layer, count, items);
    // A damaged manifest gives the second on older loaders. Creating the instance tells which.
    if (result == VK_ERROR_LAYER_NOT_PRESENT || result == VK_ERROR_OUT_OF_HOST_MEMORY) {
      *count = 0;
    } else {
      check(result, "vkEnumerateInstanceExtensionProperties");
    }
  });
}

Instance::Instance(bool validate) {
#define TILEPROOF_LOAD(name) vk_.name.load(find_command(VK_NULL_HANDLE, "vk" #name));
  TILEPROOF_GLOBAL_COMMANDS(TILEPROOF_LOAD)
#undef TILEPROOF_LOAD
  uint32_t version = VK_API_VERSION_1_0;
  if (vk_.EnumerateInstanceVersion) vk_.EnumerateInstanceVersion(&version);
  if (version < VK_API_VERSION_1_1) {
    throw CannotRun("the Vulkan loader is version 1.0, and 1.1 is needed");
  }
  try {
    create(validate);
    find_devices();
    layers_ = Layers::active(vk_, devices_.front(), log_, validate);
    if (validate) {
      const VkDebugUtilsMessengerCreateInfoEXT messenger{
          .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
          .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                             VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
          .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
          .pfnUserCallback = on_validation_message};
      vk_.CreateDebugUtilsMessengerEXT(owned_.instance, &messenger, nullptr, &owned_.messenger);
    }
  } catch (const DriverError& error) {
    std::vector<std::string> reasons = log_.driver_failures();
    if (reasons.empty()) reasons = log_.layer_failures();
    reasons.emplace_back(error.what());
    throw CannotRun("Vulkan would not start: " + joined(reasons, "; "));
  }
}

void Instance::create(bool validate) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "tileproof",
                                      .apiVersion = VK_API_VERSION_1_4};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  std::vector<const char*> extensions;
  const std::vector<VkExtensionProperties> offered = extensions_of(nullptr);
  if (includes(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }

  const VkBool32 on = VK_TRUE;
  const VkBool32 off = VK_FALSE;
  const auto setting = [](const char* name, const VkBool32& value) {
    return VkLayerSettingEXT{kValidationLayer, name, VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &value};
  };
  // Without the second, input attachment reads are invisible to synchronization validation. The
  // third would let later cases pass once a message had been seen ten times.
  const std::array settings{setting("validate_sync", on),
                            setting("syncval_shader_accesses_heuristic", on),
                            setting("enable_message_limit", off)};
  VkLayerSettingsCreateInfoEXT layer_settings{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                              nullptr, count_of(settings), settings.data()};
  if (validate) {
    if (!includes(extensions_of(kValidationLayer), VK_EXT_LAYER_SETTINGS_EXTENSION_NAME)) {
      throw CannotRun(text("--validate needs {} 1.3.275 or newer; {}", kValidationLayer,
                           how_to_install_a_layer()));
    }
    // The settings extension is not named: older loaders refuse it, and the layer needs no naming.
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kValidationLayer;
    chain(info, layer_settings);
  }
  // A loader that offers nothing at all is in trouble, and only its log can say what.
  has_debug_utils_ =
      validate || offered.empty() || includes(offered, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  VkDebugUtilsMessengerCreateInfoEXT messenger = log_.messenger();
  if (has_debug_utils_) {
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    chain(info, messenger);
  }
  info.enabledExtensionCount = count_of(extensions);
  info.ppEnabledExtensionNames = extensions.data();
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult created = vk_.CreateInstance.unchecked(&info, nullptr, &instance);
  if (created == VK_ERROR_INCOMPATIBLE_DRIVER) throw_no_device();
  if (created == VK_ERROR_LAYER_NOT_PRESENT) {
    std::vector<std::string> reasons = log_.layer_failures();
    reasons.insert(reasons.begin(), "a Vulkan layer would not load");
    throw CannotRun(joined(reasons, "; "));
  }
  check(created, "vkCreateInstance");
  owned_.instance = instance;
#define TILEPROOF_LOAD(name) vk_.name.load(find_command(instance, "vk" #name));
  TILEPROOF_INSTANCE_COMMANDS(TILEPROOF_LOAD)
#undef TILEPROOF_LOAD
}

// The messenger that the instance was created with hears nothing of this.
void Instance::find_devices() {
  if (has_debug_utils_) {
    const VkDebugUtilsMessengerCreateInfoEXT messenger = log_.messenger();
    vk_.CreateDebugUtilsMessengerEXT(owned_.instance, &messenger, nullptr, &owned_.messenger);
  }
  devices_ = enumerate<VkPhysicalDevice>([&](uint32_t* n, auto* all) {
    // This is how the loader says that none of its drivers has a device.
    const VkResult result = vk_.EnumeratePhysicalDevices.unchecked(owned_.instance, n, all);
    if (result == VK_ERROR_INITIALIZATION_FAILED) throw_no_device();
    check(result, "vkEnumeratePhysicalDevices");
  });
  owned_.destroy_messenger();
  if (devices_.empty()) throw_no_device();
}

void Instance::throw_no_device() const {
  std::vector<std::string> reasons = log_.driver_failures();
  if (reasons.empty()) reasons = log_.libraries_of_the_other_word_size();
  if (reasons.empty()) throw CannotRun("no Vulkan device: the loader found no driver with a GPU");
  throw CannotRun("no Vulkan device: " + did_not_load(reasons));
}

}  // namespace tileproof::gpu
