#pragma once

#include <algorithm>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

namespace tileproof {

// Remembers the most recently used results, up to a total weight. The first thread to ask for a
// key computes it, and others that want it wait.
template <class Key, class Value>
class Memo {
 public:
  explicit Memo(size_t capacity) : capacity_(capacity) {}

  template <class Compute>
  std::shared_ptr<const Value> get(Key key, Compute compute, size_t weight = 1) {
    std::list<Entry> forgotten;  // Destroyed after the lock is released.
    std::unique_lock lock(mutex_);
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return *entry.key == key; });
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      const auto kept = std::make_shared<const Key>(std::move(key));
      const auto make = [kept, compute] { return std::make_shared<const Value>(compute(*kept)); };
      entries_.push_front({kept, std::async(std::launch::deferred, make), weight});
      for (weight_ += weight; weight_ > capacity_ && entries_.size() > 1;) {
        weight_ -= entries_.back().weight;
        forgotten.splice(forgotten.end(), entries_, std::prev(entries_.end()));
      }
    }
    const auto result = entries_.front().result;
    lock.unlock();
    forgotten.clear();
    return result.get();
  }

  std::vector<std::shared_ptr<const Key>> keys() {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<const Key>> all;
    for (const Entry& entry : entries_) all.push_back(entry.key);
    return all;
  }

  void clear() {
    std::list<Entry> forgotten;
    const std::scoped_lock lock(mutex_);
    forgotten.swap(entries_);
    weight_ = 0;
  }

 private:
  struct Entry {
    std::shared_ptr<const Key> key;
    std::shared_future<std::shared_ptr<const Value>> result;
    size_t weight;
  };

  size_t capacity_;
  size_t weight_ = 0;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace tileproof
