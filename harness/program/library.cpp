#include "program/library.h"

#include <cstring>
#include <mutex>

#include "base/archive.h"
#include "base/embedded.h"
#include "base/errors.h"
#include "base/text.h"
#include "program/bundle_file.h"
#include "program/meanings.h"

namespace tileproof {

static void transfer(Archive& archive, ProgramEntry::Place& place) {
  archive.object("place", place, [](Members<ProgramEntry::Place> members) {
    members.optional("read", &ProgramEntry::Place::read);
    members.required("offset", &ProgramEntry::Place::offset);
    members.required("size", &ProgramEntry::Place::size);
  });
}

void transfer(Archive& archive, ProgramEntry& entry) {
  archive.object("program_entry", entry, [](Members<ProgramEntry> members) {
    members.required("meaning", &ProgramEntry::meaning);
    members.required("interface", &ProgramEntry::interface);
    members.required("modules", &ProgramEntry::modules, "", list_of(ByType{}, {1, 3}));
  });
}

// Programs are made when they are first asked for: a run uses few of them.
struct Library::Shelf {
  std::vector<ProgramEntry> entries;
  Bytes spirv;
  std::shared_ptr<const void> owner;
  std::mutex mutex;
  std::map<const ProgramEntry*, Program> made;

  std::vector<Module> modules_of(const ProgramEntry& entry) const {
    std::vector<Module> modules;
    for (const auto& [read, offset, size] : entry.modules) {
      std::vector<uint32_t>& words = modules.emplace_back(Module{read}).words;
      words.resize(size / 4);
      std::memcpy(words.data(), &spirv[offset], words.size() * 4);
    }
    return modules;
  }
};

Library::Library(std::vector<ProgramEntry> entries, Bytes spirv, std::shared_ptr<const void> owner)
    : shelf_(new Shelf{std::move(entries), spirv, std::move(owner)}) {
  for (const ProgramEntry& entry : shelf_->entries) {
    for (const auto& [read, offset, size] : entry.modules) {
      if (offset < spirv.size() && size >= 4 && size <= spirv.size() - offset) continue;
      throw BadInput(
          text("the bundle is damaged: its program {:.80} lies outside it", entry.meaning.name));
    }
  }
}

std::optional<Program> Library::find(const Meaning& meaning,
                                     const std::function<bool(const Interface&)>& fits) const {
  if (!shelf_) return std::nullopt;
  Meaning listed = meaning;
  listed.packing.reset();
  for (const ProgramEntry& entry : shelf_->entries) {
    if (entry.meaning != listed || !fits(entry.interface)) continue;
    const std::scoped_lock lock(shelf_->mutex);
    Program& program = shelf_->made[&entry];
    if (!program.is_built()) program = {meaning, entry.interface, shelf_->modules_of(entry)};
    return program;
  }
  return std::nullopt;
}

const Library& common_programs() {
  static const Library library = [] {
    const BundleFile file = open_bundle(embedded_file("common.bundle"));
    std::vector<ProgramEntry> entries;
    read_json(file.manifest, [&](Archive& archive) {
      archive.members("manifest", [&] {
        archive.member({"programs", "", true}, [&] { transfer(archive, entries); });
      });
    });
    return Library(std::move(entries), file.spirv);
  }();
  return library;
}

Program common_program(const Meaning& meaning) {
  return common_programs()
      .find(meaning, [](const Interface&) { return true; })
      .value_or(Program::wanted(meaning));
}

Program mesh_program(std::string_view style) {
  return common_program({.name = std::string(kMeshMeaning), .style = std::string(style)});
}

}  // namespace tileproof
