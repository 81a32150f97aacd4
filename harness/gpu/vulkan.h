#pragma once

#include <registry/commands.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/activity.h"
#include "gpu/scribe.h"
#include "plan/format.h"

namespace tileproof::gpu {

// Throws DeviceLost or DriverError unless the result is a success.
void check(VkResult result, std::string_view call);

// One entry of a table, and the only way into Vulkan. A crash inside it can name it, and a result
// that is no success throws.
template <class Pointer>
class Call;

template <class Result, class... Parameters>
class Call<Result(VKAPI_PTR*)(Parameters...)> {
 public:
  explicit constexpr Call(const char* name) : name_(name) {}

  // Keeps what it has if given nothing.
  void load(PFN_vkVoidFunction found) {
    if (found) function_ = reinterpret_cast<Result(VKAPI_PTR*)(Parameters...)>(found);
  }
  [[gnu::noinline]] void hand_to(Scribe& scribe) { scribe_ = &scribe; }
  explicit operator bool() const { return function_ || scribe_; }
  bool was_called() const { return was_called_; }

  auto operator()(Parameters... arguments) const {
    if (!*this) check(VK_ERROR_EXTENSION_NOT_PRESENT, name_);
    if constexpr (std::is_same_v<Result, VkResult>) {
      check(unchecked(arguments...), name_);
    } else {
      return unchecked(arguments...);
    }
  }

  // For a caller that has its own use for the result, or must not throw.
  Result unchecked(Parameters... arguments) const {
    if (scribe_) return tell_scribe(arguments...);
    const InCall in_call(name_);
    if (!was_called_) was_called_ = true;
    return function_(arguments...);
  }

 private:
  [[gnu::cold, gnu::noinline]] Result tell_scribe(Parameters... arguments) const {
    const void* const places[]{static_cast<const void*>(&arguments)...};
    scribe_->take_call(name_, places);
    return Result();
  }

  const char* name_;
  Result(VKAPI_PTR* function_)(Parameters...) = nullptr;
  Scribe* scribe_ = nullptr;
  mutable std::atomic<bool> was_called_ = false;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is being declared.
#define TILEPROOF_CALL(name) Call<PFN_vk##name> name{"vk" #name};

struct InstanceTable {
  TILEPROOF_GLOBAL_COMMANDS(TILEPROOF_CALL)
  TILEPROOF_INSTANCE_COMMANDS(TILEPROOF_CALL)
};

struct DeviceTable {
  TILEPROOF_DEVICE_COMMANDS(TILEPROOF_CALL)
};

#undef TILEPROOF_CALL

constexpr VkFormat vulkan_format(Format format) { return static_cast<VkFormat>(format); }
VkImageAspectFlags aspects_of(Format format);

// Owns an object of a device.
template <class T>
class Handle {
 public:
  using Destroy = Call<void(VKAPI_PTR*)(VkDevice, T, const VkAllocationCallbacks*)>;

  Handle() = default;
  Handle(VkDevice device, T object, const Destroy& destroy)
      : device_(device), object_(object), destroy_(&destroy) {}
  Handle(Handle&& other) noexcept { *this = std::move(other); }
  Handle& operator=(Handle&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(object_, other.object_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Handle() {
    if (object_ != VK_NULL_HANDLE) destroy_->unchecked(device_, object_, nullptr);
  }

  operator T() const { return object_; }
  T get() const { return object_; }
  const T* address() const { return &object_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  T object_ = VK_NULL_HANDLE;
  const Destroy* destroy_ = nullptr;
};

template <class Info, class T>
Handle<T> create(
    VkDevice device,
    const Call<VkResult(VKAPI_PTR*)(VkDevice, const Info*, const VkAllocationCallbacks*, T*)>& make,
    const typename Handle<T>::Destroy& destroy, const Info& info) {
  T object = VK_NULL_HANDLE;
  make(device, &info, nullptr, &object);
  return {device, object, destroy};
}

#define TILEPROOF_CREATE(device, Kind, info) \
  ::tileproof::gpu::create(device, (device).vk.Create##Kind, (device).vk.Destroy##Kind, info)

// Puts `link` into the pNext chain of `head`.
template <class Head, class Link>
void chain(Head& head, Link& link) {
  link.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &link;
}

// Vulkan's two-call idiom. `query` takes these arguments, then a count and an array.
template <class T, class Query, class... Arguments>
std::vector<T> enumerate(const Query& query, Arguments... arguments) {
  uint32_t count = 0;
  query(arguments..., &count, static_cast<T*>(nullptr));
  std::vector<T> items(count);
  query(arguments..., &count, items.data());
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
