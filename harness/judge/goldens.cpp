#include "judge/goldens.h"

#include <mutex>

#include "base/embedded.h"
#include "judge/pictures.h"
#include "judge/suite.h"
#include "reference/render.h"

namespace tileproof {
namespace {

std::map<std::string, std::function<Frame()>>& fixed_scenes() {
  static std::map<std::string, std::function<Frame()>> scenes;
  return scenes;
}

}  // namespace

Golden::Golden(std::string name, std::function<Frame()> frame) {
  fixed_scenes().emplace(std::move(name), std::move(frame));
}

Shared<Picture> stored_golden(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Shared<Picture>> pictures;
  const std::scoped_lock lock(mutex);
  Shared<Picture>& picture = pictures[name];
  if (picture->rgb.empty()) picture = decode_png(embedded_file(name + ".png"));
  return picture;
}

Image ideal_light(const Plan& plan, int view) {
  const auto expected =
      reference::render_cached({.plan = plan, .stores_last_pass = true, .ideal_only = true});
  return expected->of(plan.plane_of(view))->ideal;
}

std::map<std::string, Picture> render_goldens() {
  std::map<std::string, Picture> pictures;
  for (const auto& [name, make] : fixed_scenes()) {
    const Frame frame = make();
    pictures[name] = display(ideal_light(frame.plan, frame.checks.light));
  }
  return pictures;
}

}  // namespace tileproof
