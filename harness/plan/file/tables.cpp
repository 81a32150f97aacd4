#include "plan/file/tables.h"

#include "base/text.h"

namespace tileproof::frame_file {
namespace {

void transfer_vertex(Archive& archive, Vertex& vertex) {
  archive.object("vertex", vertex, [](Members<Vertex> members) {
    members.required("position", &Vertex::position);
    members.optional("normal", &Vertex::normal);
    members.optional("material", &Vertex::material, "A triangle has its first vertex's.");
  });
}

void transfer_words(Archive& archive, std::vector<uint32_t>& words) {
  const Bytes written = bytes_of(words);
  std::vector<uint8_t> bytes(written.begin(), written.end());
  transfer_base64(archive, bytes);
  if (!archive.is_reading()) return;
  if (bytes.empty() || bytes.size() % 4 != 0) archive.refuse("it is not a whole number of words");
  words.resize(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
}

void transfer_module(Archive& archive, Module& module) {
  archive.object("module", module, [](Members<Module> members) {
    members.optional("read", &Module::read, "How it reads attachments, if it does.");
    members.required("words", &Module::words, "In base64.", transfer_words);
  });
}

struct StoredProgram {
  std::string hash;
  Meaning meaning;
  std::optional<Shared<Packing>> packing;
  SharedTree tree;
  Interface interface;
  std::vector<Module> modules;
};

}  // namespace

template <class T>
void Tables::refer_to(Table<T>& table, T& value, const std::string& wanted_name) {
  std::string name;
  if (archive_.is_writing()) {
    const auto found =
        std::ranges::find(table.entries, value, &std::pair<const std::string, T>::second);
    name = found == table.entries.end() ? wanted_name : found->first;
    if (found == table.entries.end()) {
      for (int number = 2; table.entries.contains(name); ++number) {
        name = text("{} {}", wanted_name, number);
      }
      table.entries.emplace(table.names.emplace_back(name), value);
    }
  }
  archive_.string(name);
  if (!archive_.is_reading()) return;
  const auto found = table.entries.find(name);
  if (found == table.entries.end())
    archive_.refuse(text("there is no {} \"{:.80}\"", table.kind, name));
  value = found->second;
}

void Tables::refer_to(Program& program) { refer_to(programs_, program, program.name()); }

void Tables::refer_to(Shared<Mesh>& mesh) {
  refer_to(meshes_, mesh, text("mesh {}", meshes_.names.size() + 1));
}

template <class T>
void Tables::transfer_table(std::string_view key, Table<T>& table) {
  archive_.member({key, "By name.", false, table.names.empty()}, [&] {
    archive_.map(table.names, [&](const std::string& name) { describe(table.entries[name]); });
  });
}

void Tables::transfer_members() {
  transfer_table("meshes", meshes_);
  if (archive_.is_reading()) transfer_table("packings", packings_);
  transfer_table("programs", programs_);
  if (!archive_.is_reading()) transfer_table("packings", packings_);
}

void Tables::describe(Shared<Mesh>& shared) {
  transfer_shared(archive_, shared, [&](Mesh& mesh) {
    archive_.object("mesh", mesh, [&](Members<Mesh> members) {
      members.optional("transform", &Mesh::transform, "To clip space, column by column.");
      members.optional("unorm16_positions", &Mesh::unorm16_positions);
      members.optional("topology", &Mesh::topology);
      members.optional("restarts", &Mesh::restarts, "Vertices at which a strip begins again.");
      members.required("vertices", &Mesh::vertices, "A packed row is six floats and the material.",
                       [&](Archive&, auto& vertices) { bulk_.rows(vertices, transfer_vertex); });
    });
  });
}

void Tables::describe(Shared<Packing>& shared) {
  transfer_shared(archive_, shared, [&](Packing& packing) { transfer(archive_, packing); });
}

void Tables::describe(Program& program) {
  StoredProgram stored;
  if (archive_.is_writing()) {
    stored = {in_hex(program.hash()), program.meaning(),   program.meaning().packing,
              program.meaning().tree, program.interface(), program.modules()};
  }
  const auto packing_name = [&](Archive&, Shared<Packing>& packing) {
    refer_to(packings_, packing, "g-buffer");
  };
  archive_.object("program", stored, [&](Members<StoredProgram> members) {
    members.required("hash", &StoredProgram::hash, "Of all the other members, and the packing.");
    members.required("meaning", &StoredProgram::meaning);
    members.optional("packing", &StoredProgram::packing, "", null_or(packing_name));
    members.optional("tree", &StoredProgram::tree, "What a generated program computes.");
    members.required("interface", &StoredProgram::interface);
    members.required("spirv", &StoredProgram::modules, "", list_of(transfer_module, {1, 3}));
  });
  if (!archive_.is_reading()) return;
  stored.meaning.packing = stored.packing;
  stored.meaning.tree = stored.tree;
  program = {std::move(stored.meaning), std::move(stored.interface), std::move(stored.modules)};
  if (in_hex(program.hash()) != lower_case(stored.hash)) {
    archive_.refuse(
        "its hash does not match: its SPIR-V, interface, meaning, packing or tree was changed");
  }
}

}  // namespace tileproof::frame_file
