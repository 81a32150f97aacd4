#include "run/start_notice.h"

#include "base/archive.h"
#include "base/clock.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "run/console.h"
#include "run/own_files.h"

namespace tileproof {

StartNotice::StartNotice(std::string folder, std::string name)
    : folder_(std::move(folder)), name_(std::move(name)), started_(utc_now()) {
  require_ours(folder_, name_);
}

bool StartNotice::is_posted() const { return exists(path()); }

void StartNotice::post_in_advance() {
  is_in_advance_ = true;
  post("it was cut off before the device was open");
}

void StartNotice::record_failure(const std::exception& error) {
  if (!is_over_ && (is_in_advance_ || !dynamic_cast<const BadInput*>(&error))) post(error.what());
}

void StartNotice::take_down() {
  is_over_ = true;
  remove_if_ours(folder_, {name_.c_str()});
}

// In place, since on a full disk even an empty file does its job.
void StartNotice::post(const std::string& reason) const {
  try {
    remove_gate_pages(folder_);
    const Descriptor file = create_file(path());
    write_all(file,
              text("{{\"format\": 1, \"started\": {}, \"reason\": {}}}\n", to_json(started_),
                   to_json(reason)),
              path());
    fsync(file.get());
  } catch (const std::runtime_error& error) {
    if (!is_posted()) print_error_line(text("tileproof: {}", error.what()));
  }
}

}  // namespace tileproof
