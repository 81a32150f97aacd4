#include "gpu/instance.h"

#include <dlfcn.h>

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";
constexpr const char* kNoDevice = "no Vulkan device: the loader found no working driver";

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

Instance::Owned::~Owned() {
  if (messenger) vk.DestroyDebugUtilsMessengerEXT.unchecked(instance, messenger, nullptr);
  if (instance) vk.DestroyInstance.unchecked(instance, nullptr);
}

bool Instance::offers(const char* layer, std::string_view extension) const {
  const auto all = enumerate<VkExtensionProperties>([&](uint32_t* count, auto* items) {
    const VkResult result = vk_.EnumerateInstanceExtensionProperties.unchecked(layer, count, items);
    if (result != VK_ERROR_LAYER_NOT_PRESENT)
      check(result, "vkEnumerateInstanceExtensionProperties");
  });
  return std::ranges::any_of(all,
                             [&](const auto& item) { return item.extensionName == extension; });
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
    open(validate);
  } catch (const DriverError& error) {
    throw CannotRun(text("Vulkan would not start: {}", error.what()));
  }
}

void Instance::open(bool validate) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "tileproof",
                                      .apiVersion = VK_API_VERSION_1_4};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  std::vector<const char*> extensions;
  if (offers(nullptr, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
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
    if (!offers(kValidationLayer, VK_EXT_LAYER_SETTINGS_EXTENSION_NAME)) {
      throw CannotRun(
          text("--validate needs {} 1.3.275 or newer; name its folder in "
               "VK_ADD_LAYER_PATH",
               kValidationLayer));
    }
    // The settings extension is not named: older loaders refuse it, and the layer needs no naming.
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kValidationLayer;
    chain(info, layer_settings);
  }
  has_debug_utils_ = validate || offers(nullptr, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  if (has_debug_utils_) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  info.enabledExtensionCount = count_of(extensions);
  info.ppEnabledExtensionNames = extensions.data();
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult created = vk_.CreateInstance.unchecked(&info, nullptr, &instance);
  if (created == VK_ERROR_INCOMPATIBLE_DRIVER) throw CannotRun(kNoDevice);
  if (created == VK_ERROR_LAYER_NOT_PRESENT) {
    throw CannotRun("a Vulkan layer would not load; VK_LOADER_DEBUG=error says why");
  }
  check(created, "vkCreateInstance");
  owned_.instance = instance;
#define TILEPROOF_LOAD(name) vk_.name.load(find_command(instance, "vk" #name));
  TILEPROOF_INSTANCE_COMMANDS(TILEPROOF_LOAD)
#undef TILEPROOF_LOAD

  if (validate) {
    const VkDebugUtilsMessengerCreateInfoEXT messenger{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_validation_message};
    vk_.CreateDebugUtilsMessengerEXT(instance, &messenger, nullptr, &owned_.messenger);
  }

  devices_ = enumerate<VkPhysicalDevice>([&](uint32_t* n, auto* all) {
    // This is how the loader says that none of its drivers has a device.
    const VkResult result = vk_.EnumeratePhysicalDevices.unchecked(instance, n, all);
    if (result == VK_ERROR_INITIALIZATION_FAILED) throw CannotRun(kNoDevice);
    check(result, "vkEnumeratePhysicalDevices");
  });
  if (devices_.empty()) throw CannotRun(kNoDevice);
}

}  // namespace tileproof::gpu
