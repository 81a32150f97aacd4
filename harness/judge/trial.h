#pragma once

#include <algorithm>
#include <deque>

#include "deferred/deferred_frame.h"
#include "judge/judge.h"
#include "judge/variants.h"
#include "plan/probe.h"
#include "plan/traits.h"

namespace tileproof {

// One variant of a case: the frames that it asks for. They are all made before any of them runs,
// and then judged in order until one fails.
struct Trial {
 public:
  // For figures, never for a verdict. It sees a frame whose stages ran, also if they failed.
  using Observer = std::function<void(const Staged&, Metrics&)>;

  struct Entry {
    Frame frame;
    Observer observer;
    bool is_optional = false;  // The case goes on without it on a device that cannot render it.
  };

  Trial(Variant variant, const Layout& layout, Format depth_stencil_format)
      : variant_(std::move(variant)),
        layout_(&layout),
        depth_stencil_format_(depth_stencil_format) {}

  Path path() const { return variant_.path; }
  // `compact`, or the user's.
  const Layout& layout() const { return *layout_; }
  // The frames that are asked for from now on repeat those so far, with this layout's own
  // functions.
  void begin_again_with(const Layout& layout) {
    layout_ = &layout;
    generated_count_ = entries_.size();
  }
  // Null unless that entry is such a repetition.
  const Frame* generated_twin_of(size_t entry) const {
    return generated_count_ > 0 && entry >= generated_count_
               ? &entries_[entry - generated_count_].frame
               : nullptr;
  }
  // One that the device has.
  Format depth_stencil_format() const { return depth_stencil_format_; }

  // This variant's option on an axis.
  template <class T>
  const T& operator[](const Axis<T>& axis) const {
    return std::ranges::find(axis.options, label(axis.name), &std::pair<std::string, T>::first)
        ->second;
  }

  // In this trial's layout if it names none. On a fetch path it is judged transient as well.
  Frame frame(DeferredFrame deferred) const;

  // Asks for a frame to be judged on this variant's path. Claims can be added to what it returns.
  Frame& verify(Frame wanted, Observer observer = {});
  Frame& verify(const DeferredFrame& deferred, Observer observer = {}) {
    return verify(frame(deferred), std::move(observer));
  }
  Frame& verify(const Probe& probe) { return verify(probe.frame()); }
  void verify_if_supported(Frame wanted, Observer observer);

  // Gives all its frames these ways, in place of their own of the same kinds.
  void record_in(const std::vector<std::string>& ways);

  void metric(const std::string& name, Metric value) { metrics_[name] = std::move(value); }
  // For figures from several frames. It runs unless the case failed.
  void conclude_with(std::function<void(Metrics&)> conclusion) {
    conclusion_ = std::move(conclusion);
  }

  const std::deque<Entry>& entries() const { return entries_; }
  const Metrics& metrics() const { return metrics_; }
  void conclude(Metrics& metrics) const;
  Traits traits(Twins twins = Twins::counted) const;

 private:
  const std::string& label(const std::string& axis) const;

  Variant variant_;
  const Layout* layout_;
  Format depth_stencil_format_;
  std::deque<Entry> entries_;
  size_t generated_count_ = 0;
  Metrics metrics_;
  std::function<void(Metrics&)> conclusion_;
};

}  // namespace tileproof
