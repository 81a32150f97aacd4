#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {
namespace {

// By number. It takes no lock and no memory, since signal handlers open files too.
std::array<std::atomic<bool>, 1 << 16> is_owned;

void mark_owned(int number, bool owned) {
  if (static_cast<size_t>(number) < is_owned.size()) is_owned[number] = owned;
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) { mark_owned(number_, true); }

Descriptor::~Descriptor() {
  mark_owned(number_, false);
  if (number_ >= 0) close(number_);
}

void Descriptor::close_all_others() const {
  for (int number = 0; number < std::ssize(is_owned); ++number) {
    if (number != number_ && is_owned[number]) const Descriptor closing(number);
  }
}

std::string read_file(const std::string& path, size_t limit_mib) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (file) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0) break;
    bytes.append(block.data(), count);
    if (bytes.size() > limit_mib << 20) {
      throw BadInput(text("{} is larger than the limit of {} MiB", path, limit_mib));
    }
  }
  throw BadInput(text("cannot read {}: {}", path, std::strerror(errno)));
}

void throw_write_error(const std::string& path) {
  const int error = errno;
  const std::string message = text("cannot write to {}: {}", path, std::strerror(error));
  if (error == ENOSPC || error == EDQUOT || error == EFBIG || error == EIO) {
    throw CannotRun(message);
  }
  throw BadInput(message);
}

void make_folder(const std::string& path) {
  // A parent that cannot be made shows in the last step.
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    mkdir(path.substr(0, end).c_str(), 0777);
  }
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) throw_write_error(path);
  if (access((path + "/.").c_str(), W_OK) != 0) throw_write_error(path);
}

Descriptor create_file(const std::string& path) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) throw_write_error(path);
  return file;
}

void write_all(const Descriptor& file, std::string_view bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_write_error(path);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  const Descriptor file = create_file(path);
  try {
    write_all(file, bytes, path);
  } catch (...) {
    unlink(path.c_str());
    throw;
  }
}

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string draft = path + ".tileproof-draft";
  const Descriptor file = create_file(draft);
  try {
    write_all(file, bytes, path);
    if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) throw_write_error(path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace tileproof
