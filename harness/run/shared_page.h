#pragma once

#include <sys/mman.h>

#include <new>

#include "run/fresh_start.h"

namespace tileproof {

// A value that a forked child shares with its parent, which can read it after the child has died.
template <class T>
class SharedPage {
 public:
  SharedPage() : SharedPage(memory_for_a_fresh_start(sizeof(T))) { new (value_) T; }
  // The parent's value, in a child that has started afresh.
  explicit SharedPage(Descriptor memory) : memory_(std::move(memory)) {
    void* address = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE,
                         MAP_SHARED | (memory_ ? 0 : MAP_ANONYMOUS), memory_.get(), 0);
    if (address == MAP_FAILED) throw std::bad_alloc();
    value_ = static_cast<T*>(address);
  }
  SharedPage(const SharedPage&) = delete;
  SharedPage& operator=(const SharedPage&) = delete;
  ~SharedPage() { munmap(value_, sizeof(T)); }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }
  // -1 if only a fork can share it.
  int descriptor() const { return memory_.get(); }

 private:
  Descriptor memory_;
  T* value_;
};

}  // namespace tileproof
