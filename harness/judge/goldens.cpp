#include "judge/goldens.h"

#include <mutex>

#include "base/embedded.h"
#include "deferred/frame.h"
#include "judge/pictures.h"
#include "judge/suite.h"
#include "reference/render.h"

namespace tileproof {
namespace {

std::map<std::string, std::function<Plan()>>& fixed_scenes() {
  static std::map<std::string, std::function<Plan()>> scenes;
  return scenes;
}

}  // namespace

Golden::Golden(std::string name, std::function<Plan()> plan) {
  fixed_scenes().emplace(std::move(name), std::move(plan));
}

const Picture& stored_golden(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Picture> pictures;
  const std::scoped_lock lock(mutex);
  Picture& picture = pictures[name];
  if (picture.rgb.empty()) picture = decode_png(embedded_file(name + ".png"));
  return picture;
}

std::shared_ptr<const Expected> ideal_rendering(const Plan& plan) {
  return reference::render_cached({.plan = with_everything_stored(plan), .ideal_only = true});
}

bool is_builtin(const Layout& layout) { return &layout == &builtin_layout("compact"); }

std::map<std::string, Picture> render_goldens() {
  std::map<std::string, Picture> pictures;
  for (const auto& [name, plan] : fixed_scenes()) {
    pictures[name] = display(ideal_rendering(plan())->images[kLighting].ideal);
  }
  return pictures;
}

}  // namespace tileproof
