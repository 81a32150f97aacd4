#pragma once

#include <exception>
#include <string>

namespace tileproof {

// A file that says that a run or measurement did not start. Without it, the earlier results in
// its folder would pass for the new ones.
class StartNotice {
 public:
  StartNotice(std::string folder, std::string name);

  bool is_posted() const;
  std::string path() const { return folder_ + "/" + name_; }

  // For a command that is to replace results: at once, so that not even a power cut hides it.
  void post_in_advance();

  // Bad usage is recorded only if the notice was posted in advance.
  void record_failure(const std::exception& error);

  // The results have begun, and speak for themselves from here on.
  void take_down();

 private:
  void post(const std::string& reason) const;

  const std::string folder_;
  const std::string name_;
  const std::string started_;
  bool is_in_advance_ = false;
  bool is_over_ = false;
};

}  // namespace tileproof
