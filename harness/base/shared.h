#pragma once

#include <memory>

namespace tileproof {

// Bulky data that is cheap to copy and still compares by value.
template <class T>
class Shared {
 public:
  Shared(T value = {}) : value_(std::make_shared<const T>(std::move(value))) {}

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  std::weak_ptr<const T> identity() const { return value_; }
  bool operator==(const Shared& other) const { return value_ == other.value_ || **this == *other; }

 private:
  std::shared_ptr<const T> value_;
};

}  // namespace tileproof
