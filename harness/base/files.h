#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace tileproof {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  // For a forked child that never returns to its parent's objects. What a library has opened for
  // itself is no Descriptor, and stays open.
  void close_all_others() const;

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// Throws BadInput if the file cannot be read or is larger than the limit.
std::string read_file(const std::string& path, size_t limit_mib);

// Throws for errno: CannotRun where the disk is at fault, and BadInput where the path is.
[[noreturn]] void throw_write_error(const std::string& path);

// These throw as above.
void make_folder(const std::string& path);
Descriptor create_file(const std::string& path);
void write_all(const Descriptor& file, std::string_view bytes, const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

// Whenever the power fails, the file has either its old contents or the new.
void replace_file(const std::string& path, std::string_view bytes);

}  // namespace tileproof
