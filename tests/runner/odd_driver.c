// A driver that test_loader.py compiles once for each oddity. It passes the rest on to LAVAPIPE.
#include <dlfcn.h>
#include <string.h>
#include <vulkan/vk_icd.h>

#ifdef MISSING_SYMBOL
extern int absent_symbol;
int* needs_a_symbol = &absent_symbol;
#endif

static void* from_lavapipe(const char* name) { return dlsym(dlopen(LAVAPIPE, RTLD_NOW), name); }

#ifdef FAILING_CALL
static VkResult fail(void) { return RESULT; }
#endif

#ifdef POSES_AS_A_GPU
static PFN_vkGetPhysicalDeviceProperties lavapipes_properties;

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  lavapipes_properties(device, properties);
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  strcpy(properties->deviceName, "Posing GPU");
}
#endif

#ifndef NO_ENTRY_POINTS
VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  return ((PFN_vk_icdNegotiateLoaderICDInterfaceVersion)from_lavapipe(__func__))(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  PFN_vkVoidFunction found = ((PFN_vkGetInstanceProcAddr)from_lavapipe(__func__))(instance, name);
#ifdef FAILING_CALL
  if (strcmp(name, FAILING_CALL) == 0) return (PFN_vkVoidFunction)fail;
#endif
#ifdef POSES_AS_A_GPU
  if (found && strcmp(name, "vkGetPhysicalDeviceProperties") == 0) {
    lavapipes_properties = (PFN_vkGetPhysicalDeviceProperties)found;
    return (PFN_vkVoidFunction)get_properties;
  }
#endif
  return found;
}
#endif
