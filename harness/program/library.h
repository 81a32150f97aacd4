#pragma once

#include <functional>

#include "base/bytes.h"
#include "program/program.h"

namespace tileproof {

// A program as a bundle's manifest lists it.
struct ProgramEntry {
  struct Place {
    std::optional<Read> read;
    size_t offset = 0;
    size_t size = 0;
  };

  Meaning meaning;
  Interface interface;
  std::vector<Place> modules;
};

void transfer(Archive& archive, ProgramEntry& entry);

// The compiled programs of one bundle.
class Library {
 public:
  Library() = default;
  // `owner` keeps the SPIR-V alive. Throws BadInput if an entry points at anything else.
  Library(std::vector<ProgramEntry> entries, Bytes spirv, std::shared_ptr<const void> owner = {});

  // The first program of that meaning whose interface fits. It takes the wanted one's packing.
  std::optional<Program> find(const Meaning& meaning,
                              const std::function<bool(const Interface&)>& fits) const;

 private:
  struct Shelf;
  std::shared_ptr<Shelf> shelf_;
};

// Those that belong to no layout.
const Library& common_programs();
// The one of them with this meaning, where there is only one.
Program common_program(const Meaning& meaning);
// The vertex program, in one of its styles.
Program mesh_program(std::string_view style = "");

}  // namespace tileproof
