#include "run/evidence.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>

#include "base/archive.h"
#include "base/files.h"
#include "base/text.h"
#include "plan/frame_file.h"
#include "plan/frame_text.h"
#include "run/cause_files.h"
#include "run/console.h"

namespace tileproof {
namespace {

std::string folder_of(const CaseRecord& record) { return "images/" + file_name_of(record.name); }

std::vector<std::string> picture_paths(const CaseRecord& record) {
  std::vector<std::string> paths{record.values};
  for (const auto& [name, path] : record.images) paths.push_back(path);
  return paths;
}

std::vector<std::string> evidence_paths(const CaseRecord& record) {
  std::vector<std::string> paths = picture_paths(record);
  paths.insert(paths.end(), {record.frame, text_path_of(record.frame)});
  return paths;
}

// A record may come from a file that someone has edited, so its paths are not taken on trust.
std::vector<std::string> own_files(const std::string& folder, const CaseRecord& record,
                                   const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  const std::string own = folder_of(record) + '/';
  for (const std::string& path : paths) {
    if (path.starts_with(own) && path.find('/', own.size()) == std::string::npos &&
        std::isalpha(static_cast<unsigned char>(record.name[0]))) {
      files.push_back(text("{}/{}", folder, path));
    }
  }
  return files;
}

}  // namespace

static void transfer(Archive& archive, WrongValues::Lane& lane) {
  archive.object("wrong_lane", lane, [](Members<WrongValues::Lane> members) {
    members.required("name", &WrongValues::Lane::name);
    members.required("labels", &WrongValues::Lane::labels);
    members.optional("exponent_bits", &WrongValues::Lane::exponent_bits);
    members.optional("mantissa_bits", &WrongValues::Lane::mantissa_bits);
  });
}

static void transfer(Archive& archive, WrongValues::Block& block) {
  archive.object("block", block, [](Members<WrongValues::Block> members) {
    members.required("first_pixel", &WrongValues::Block::first_pixel);
    members.required("last_pixel", &WrongValues::Block::last_pixel);
    members.required("size", &WrongValues::Block::size);
    members.required("data", &WrongValues::Block::data);
  });
}

static void transfer(Archive& archive, WrongValues& wrong) {
  archive.object("wrong_values", wrong, [](Members<WrongValues> members) {
    members.required("samples", &WrongValues::samples);
    members.required("lanes", &WrongValues::lanes);
    members.required("blocks", &WrongValues::blocks);
  });
}

static void transfer(Archive& archive, ValueWindow::Lane& lane) {
  archive.object("lane", lane, [](Members<ValueWindow::Lane> members) {
    members.required("name", &ValueWindow::Lane::name);
    members.required("labels", &ValueWindow::Lane::labels);
    members.required("expected", &ValueWindow::Lane::expected);
    members.required("actual", &ValueWindow::Lane::actual);
  });
}

static void transfer(Archive& archive, ValueWindow& window) {
  archive.object("value_window", window, [](Members<ValueWindow> members) {
    members.required("x", &ValueWindow::x);
    members.required("y", &ValueWindow::y);
    members.required("width", &ValueWindow::width);
    members.required("height", &ValueWindow::height);
    members.required("lanes", &ValueWindow::lanes);
    members.required("sample", &ValueWindow::sample);
    members.optional("wrong", &ValueWindow::wrong);
  });
}

// A name's only dot follows its group, so turning slashes into dots keeps names apart.
std::string file_name_of(std::string case_name) {
  std::ranges::replace(case_name, '/', '.');
  return case_name;
}

void save_pictures(const std::string& folder, const CaseResult& result, CaseRecord& record) {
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
      write_file(text("{}/{}", folder, path), to_json(*result.values));
      record.values = path;
    }
  } catch (const std::runtime_error&) {
    record.images_omitted = true;
  }
}

void save_frame(const std::string& folder, const Suite& suite, size_t case_index, size_t frame,
                const DeviceInfo& device, CaseRecord& record) {
  const PhaseTimer timer(Phase::output);
  const std::string path = folder_of(record) + "/frame.json";
  try {
    const std::string json = suite.frame_file(case_index, frame, device);
    make_folder(text("{}/{}", folder, folder_of(record)));
    write_file(text("{}/{}", folder, path), json);
    record.frame = path;
    write_file(text("{}/{}", folder, text_path_of(path)), frame_text(frame_from_json(json)));
  } catch (const std::exception& error) {
    // A frame that is not valid has no text.
    if (record.frame.empty()) report_missing_frame(record, error.what());
  }
}

void report_missing_frame(const CaseRecord& record, const std::string& why) {
  print_error_line(text("tileproof: cannot keep the frame of {}: {}", record.name, why));
}

uint64_t picture_bytes(const std::string& folder, const CaseRecord& record) {
  uint64_t bytes = 0;
  for (const std::string& file : own_files(folder, record, picture_paths(record))) {
    if (struct stat facts{}; stat(file.c_str(), &facts) == 0) bytes += facts.st_size;
  }
  return bytes;
}

void remove_evidence(const std::string& folder, const CaseRecord& record, const CaseRecord& kept) {
  std::vector<std::string> paths = evidence_paths(record);
  for (const std::string& path : evidence_paths(kept)) std::erase(paths, path);
  const std::vector<std::string> files = own_files(folder, record, paths);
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
