#include "run/cause_files.h"

#include <unistd.h>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "run/own_files.h"

namespace tileproof {

std::optional<Explanation> explanation_in(const std::string& folder) {
  if (!is_ours(folder, kCausesFile)) return {};
  try {
    return explanation_from_json(read_file(text("{}/{}", folder, kCausesFile), kCausesLimitMib));
  } catch (const BadInput&) {
    return {};
  }
}

std::string small_frame_path(size_t number) { return text("{}/{}.json", kCausesFolder, number); }

bool is_small_frame_path(const std::string& path) {
  const size_t slash = path.find('/');
  return path == kUnderWayPath ||
         (slash != std::string::npos &&
          path == small_frame_path(std::strtoul(&path[slash + 1], nullptr, 10)));
}

std::string text_path_of(const std::string& frame_path) {
  return frame_path.substr(0, frame_path.rfind('.')) + ".txt";
}

void remove_small_frame(const std::string& folder, const std::string& path) {
  if (!is_small_frame_path(path)) return;
  unlink(text("{}/{}", folder, path).c_str());
  if (path != kUnderWayPath) unlink(text("{}/{}", folder, text_path_of(path)).c_str());
}

void remove_explanation(const std::string& folder) {
  if (const std::optional<Explanation> earlier = explanation_in(folder)) {
    for (const FoundCause& cause : earlier->causes) remove_small_frame(folder, cause.frame);
    if (earlier->under_way) remove_small_frame(folder, earlier->under_way->frame);
    rmdir(text("{}/{}", folder, kCausesFolder).c_str());
  }
  remove_if_ours(folder, {kCausesFile});
}

}  // namespace tileproof
