#pragma once

#include <algorithm>
#include <mutex>

#include "deferred/frame.h"
#include "gpu/merge_feedback.h"
#include "judge/judge.h"
#include "judge/variants.h"

namespace tileproof {

namespace gpu {
class Renderer;
}

// One variant of a case, running on a device. The first failure ends it.
class Trial {
 public:
  Trial(gpu::Renderer& renderer, const Variant& variant, const Layout& layout, long id)
      : renderer_(renderer), variant_(variant), layout_(layout), id_(id) {}

  CaseResult run(void (*body)(Trial&));

  Path path() const { return variant_.path; }
  // `compact`, or the user's.
  const Layout& layout() const { return layout_; }

  // This variant's option on an axis.
  template <class T>
  const T& operator[](const Axis<T>& axis) const {
    return std::ranges::find(axis.options, label(axis.name), &std::pair<std::string, T>::first)
        ->second;
  }

  // Renders on this variant's path, and fails unless every stage is as the reference allows.
  Judged verify(const Frame& frame) { return verify(plan(frame)); }
  Judged verify(const Plan& plan) { return verify(plan, path()); }
  Judged verify(const Plan& plan, Path on_path);
  // For controls: renders one plan and judges it as if it were another.
  Finding mistake(const Plan& intended, const Plan& rendered);
  // Renders and judges nothing.
  Capture render(const Plan& plan) { return render(plan, path()); }
  MergeFeedback merge_feedback(const Plan& plan);

  // The frame's plan, in this trial's layout if it names none.
  Plan plan(Frame frame) const;
  // A depth-stencil format that the device has; every device has one of the two.
  Format depth_stencil_format() const;

  void expect(Finding finding);
  // A control passes only if the check saw the damage, and in the lane that was predicted.
  void expect_damage(const Finding& finding, const std::string& mistake,
                     std::string_view lane = "");
  void expect_golden(const Judged& judged, const std::string& name);

  void metric(const std::string& name, Metric value) { result_.metrics[name] = std::move(value); }
  void picture(const std::string& name, Picture value) {
    result_.pictures[name] = std::move(value);
  }

 private:
  const std::string& label(const std::string& axis) const;
  Capture render(const Plan& plan, Path on_path);
  void wait_for_room(const Plan& plan);
  void note_traits(const Plan& plan);
  void note_coverage(const Judged& judged);
  void record(Finding finding);

  gpu::Renderer& renderer_;
  const Variant& variant_;
  const Layout& layout_;
  long id_;
  CaseResult result_;
  uint64_t digest_ = 0;
  size_t samples_ = 0;
  size_t unchecked_ = 0;
  std::unique_lock<std::mutex> room_;
};

}  // namespace tileproof
