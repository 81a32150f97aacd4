// Commands that are kept with their arguments, to be recorded later or again.
#pragma once

#include <vulkan/vulkan_core.h>

#include <list>
#include <vector>

namespace tileproof::layer {

// A command without its command buffer. A std::function would double the layer's build time.
struct KeptCall {
  const void* closure;
  void (*call)(const void* closure, VkCommandBuffer commands);

  void operator()(VkCommandBuffer commands) const { call(closure, commands); }
};

// Owns copies of plain data.
class Copies {
 public:
  const void* of_bytes(const void* bytes, size_t size);

  // Makes `items` point to a copy, which is returned so that its own pointers can follow.
  template <class T>
  T* keep(const T*& items, size_t count = 1) {
    items = static_cast<const T*>(of_bytes(static_cast<const void*>(items), count * sizeof(T)));
    if constexpr (requires { items->pNext; }) {
      for (size_t i = 0; items && i < count; ++i) refuse_chain(items[i].pNext);
    }
    return const_cast<T*>(items);
  }

  void keep_writes(const VkWriteDescriptorSet*& writes, uint32_t count);

  template <class... Arguments>
  KeptCall call(void (*function)(VkCommandBuffer, Arguments...), Arguments... arguments) {
    const auto closure = [=](VkCommandBuffer commands) { function(commands, arguments...); };
    return {of_bytes(&closure, sizeof closure), [](const void* kept, VkCommandBuffer commands) {
              (*static_cast<decltype(closure)*>(kept))(commands);
            }};
  }

 private:
  static void refuse_chain(const void* chain);

  std::list<std::vector<char>> blocks_;
};

// Ends the process: to drop what cannot be kept would fake a driver's bug.
[[noreturn]] void cannot_keep(const char* what);

bool describes_buffer(VkDescriptorType type);
bool describes_texels(VkDescriptorType type);

}  // namespace tileproof::layer
