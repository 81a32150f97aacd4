#pragma once

#include "plan/draw.h"
#include "plan/file/bulk.h"

namespace tileproof::frame_file {

// What many draws share stands once, at the end of the file, and is referred to by name.
class Tables {
 public:
  Tables(Archive& archive, Bulk& bulk) : archive_(archive), bulk_(bulk) {}

  void refer_to(Program& program);
  void refer_to(Shared<Mesh>& mesh);
  // The tables themselves: before any reference in reading, and after all of them otherwise.
  void transfer_members();

 private:
  template <class T>
  struct Table {
    std::string_view kind;
    std::vector<std::string> names;
    std::map<std::string, T> entries;
  };

  template <class T>
  void refer_to(Table<T>& table, T& value, const std::string& wanted_name);
  template <class T>
  void transfer_table(std::string_view key, Table<T>& table);
  void describe(Shared<Mesh>& mesh);
  void describe(Shared<Packing>& packing);
  void describe(Program& program);

  Archive& archive_;
  Bulk& bulk_;
  Table<Shared<Mesh>> meshes_{"mesh"};
  Table<Program> programs_{"program"};
  Table<Shared<Packing>> packings_{"packing"};
};

// Gives a codec the value that a Shared holds.
template <class T, class Body>
void transfer_shared(Archive& archive, Shared<T>& shared, Body body) {
  if (archive.is_writing()) return body(const_cast<T&>(*shared));
  T value{};
  body(value);
  shared = std::move(value);
}

}  // namespace tileproof::frame_file
