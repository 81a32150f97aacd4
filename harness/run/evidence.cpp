#include "run/evidence.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>

#include "base/files.h"
#include "base/text.h"
#include "run/json_text.h"

namespace tileproof {
namespace {

// A name's only dot follows its group, so turning slashes into dots keeps names apart.
std::string folder_of(const CaseRecord& record) {
  std::string name = record.name;
  std::replace(name.begin(), name.end(), '/', '.');
  return "images/" + name;
}

// A record may come from a file that someone has edited, so its paths are not taken on trust.
std::vector<std::string> files_of(const std::string& folder, const CaseRecord& record) {
  std::vector<std::string> files;
  const std::string own = folder_of(record) + '/';
  const auto add = [&](const std::string& path) {
    if (path.starts_with(own) && path.find('/', own.size()) == std::string::npos &&
        std::isalpha(static_cast<unsigned char>(record.name[0]))) {
      files.push_back(text("{}/{}", folder, path));
    }
  };
  for (const auto& [name, path] : record.images) add(path);
  add(record.values);
  return files;
}

}  // namespace

void save_evidence(const std::string& folder, const CaseResult& result, CaseRecord& record) {
  const PhaseTimer timer(Phase::output);
  const std::string own = folder_of(record);
  try {
    make_folder(text("{}/{}", folder, own));
    for (const auto& [name, picture] : result.pictures) {
      const std::string path = text("{}/{}.png", own, name);
      write_png(text("{}/{}", folder, path), picture);
      record.images[name] = path;
    }
    if (result.values) {
      const std::string path = own + "/values.json";
      write_file(text("{}/{}", folder, path), values_to_json(*result.values));
      record.values = path;
    }
  } catch (const std::runtime_error&) {
    record.images_omitted = true;
  }
}

uint64_t evidence_bytes(const std::string& folder, const CaseRecord& record) {
  uint64_t bytes = 0;
  for (const std::string& file : files_of(folder, record)) {
    if (struct stat facts{}; stat(file.c_str(), &facts) == 0) bytes += facts.st_size;
  }
  return bytes;
}

void remove_evidence(const std::string& folder, const CaseRecord& record) {
  const std::vector<std::string> files = files_of(folder, record);
  if (files.empty()) return;
  for (const std::string& file : files) unlink(file.c_str());
  rmdir(text("{}/{}", folder, folder_of(record)).c_str());
  rmdir((folder + "/images").c_str());
}

void write_png(const std::string& path, const Picture& picture) {
  const std::vector<uint8_t> png = encode_png(picture);
  write_file(path, {reinterpret_cast<const char*>(png.data()), png.size()});
}

}  // namespace tileproof
