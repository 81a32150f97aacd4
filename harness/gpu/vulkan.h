#pragma once

#include <volk.h>

#include <string_view>
#include <utility>
#include <vector>

#include "plan/format.h"

namespace tileproof::gpu {

// Throws DeviceLost or DriverError unless the result is a success.
void check(VkResult result, std::string_view call);

VkFormat vulkan_format(Format format);
VkImageAspectFlags aspects_of(Format format);

// Owns an object of a device.
template <class T>
class Handle {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, T, const VkAllocationCallbacks*);

  Handle() = default;
  Handle(VkDevice device, T object, Destroy destroy)
      : device_(device), object_(object), destroy_(destroy) {}
  Handle(Handle&& other) noexcept { *this = std::move(other); }
  Handle& operator=(Handle&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(object_, other.object_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Handle() {
    if (object_ != VK_NULL_HANDLE) destroy_(device_, object_, nullptr);
  }

  operator T() const { return object_; }
  const T* address() const { return &object_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  T object_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

template <class Info, class T>
Handle<T> create(VkDevice device,
                 VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, T*),
                 typename Handle<T>::Destroy destroy, const Info& info, std::string_view call) {
  T object = VK_NULL_HANDLE;
  check(make(device, &info, nullptr, &object), call);
  return {device, object, destroy};
}

#define TILEPROOF_CREATE(device, Kind, info) \
  ::tileproof::gpu::create(device, vkCreate##Kind, vkDestroy##Kind, info, "vkCreate" #Kind)

// Puts `link` into the pNext chain of `head`.
template <class Head, class Link>
void chain(Head& head, Link& link) {
  link.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &link;
}

// Vulkan's two-call idiom. `query` takes a count and an array.
template <class T, class Query>
std::vector<T> enumerate(std::string_view call, Query query) {
  uint32_t count = 0;
  check(query(&count, static_cast<T*>(nullptr)), call);
  std::vector<T> items(count);
  check(query(&count, items.data()), call);
  items.resize(count);
  return items;
}

template <class Container>
uint32_t count_of(const Container& items) {
  return static_cast<uint32_t>(items.size());
}

// A driver's fixed-size string, which a broken one may not terminate.
template <size_t kSize>
std::string_view driver_text(const char (&characters)[kSize]) {
  const std::string_view all(characters, kSize);
  return all.substr(0, all.find('\0'));
}

}  // namespace tileproof::gpu
