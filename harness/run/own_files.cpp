#include "run/own_files.h"

#include <fcntl.h>
#include <regex.h>
#include <sys/stat.h>

#include <cerrno>
#include <map>
#include <memory>

#include "base/archive.h"
#include "base/embedded.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace tileproof {
namespace {

constexpr size_t kTellingBytes = 64 << 10;

std::string signature_of(const std::string& name) {
  const std::span<const uint8_t> table = embedded_file("own_files.json");
  const std::string_view json(reinterpret_cast<const char*>(table.data()), table.size());
  const auto signatures = from_json<std::map<std::string, std::string>>(json);
  const auto own = signatures.find(name);
  return own != signatures.end() ? own->second : signatures.at("*" + name.substr(name.rfind('.')));
}

bool has_match(const std::string& pattern, const std::string& bytes) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::logic_error(text("cannot compile the signature {}", pattern));
  }
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&compiled, regfree);
  return regexec(&compiled, bytes.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_ours(const std::string& folder, const std::string& name) {
  const Descriptor file(open(text("{}/{}", folder, name).c_str(), O_RDONLY | O_NONBLOCK));
  if (struct stat facts{}; !file || fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode)) {
    return false;
  }
  std::string start(kTellingBytes, '\0');
  const ssize_t count = read(file.get(), start.data(), start.size());
  if (count < 0) return false;
  start.resize(count);
  // A full disk can leave ours empty, and a power cut full of zeros.
  if (start.find_first_not_of('\0') == std::string::npos) return true;
  if (start.starts_with("\xef\xbb\xbf")) start.erase(0, 3);
  return has_match(signature_of(name), start);
}

void require_ours(const std::string& folder, const std::string& name) {
  const std::string path = text("{}/{}", folder, name);
  if (!exists(path) || is_ours(folder, name)) return;
  throw BadInput(
      text("{} was not written by tileproof, and is left as it is; choose another --out", path));
}

void remove_if_ours(const std::string& folder, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const std::string path = text("{}/{}", folder, name);
    if (is_ours(folder, name) && unlink(path.c_str()) != 0 && errno != ENOENT) {
      throw_write_error(path);
    }
  }
}

void remove_gate_pages(const std::string& folder) {
  remove_if_ours(folder, {"gate.html", "gate.md", "gate.json"});
}

}  // namespace tileproof
