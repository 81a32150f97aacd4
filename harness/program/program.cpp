#include "program/program.h"

#include "base/archive.h"
#include "base/bytes.h"
#include "program/module_words.h"
#include "program/tree/tree.h"

namespace tileproof {

static void transfer(Archive& archive, Constant& constant) {
  archive.object("constant", constant, [](Members<Constant> members) {
    members.required("name", &Constant::name);
    members.required("type", &Constant::type);
    members.optional("count", &Constant::count);
    members.required("offset", &Constant::offset, "In bytes, among the push constants.");
  });
}

static void transfer(Archive& archive, Specialization& given) {
  archive.object("specialization", given, [](Members<Specialization> members) {
    members.required("id", &Specialization::id);
    members.required("word", &Specialization::word, "The bits of its value.");
  });
}

SharedTree::SharedTree(tree::Tree tree)
    : digest_(digest_of(tree)), tree_(std::make_shared<const tree::Tree>(std::move(tree))) {}

void transfer(Archive& archive, SharedTree& shared) {
  if (archive.is_writing()) return transfer(archive, const_cast<tree::Tree&>(*shared));
  tree::Tree tree;
  transfer(archive, tree);
  if (archive.is_reading()) shared = SharedTree(std::move(tree));
}

void transfer(Archive& archive, Interface& interface) {
  archive.object("interface", interface, [](Members<Interface> members) {
    members.optional("stage", &Interface::stage);
    members.optional("inputs", &Interface::inputs, "By input index.");
    members.optional("reads_depth", &Interface::reads_depth);
    members.optional("textures", &Interface::textures);
    members.optional("multisampled", &Interface::multisampled,
                     "Of all that it reads, but a shadow map.");
    members.optional("outputs", &Interface::outputs, "By location.");
    members.optional("buffer", &Interface::buffer);
    members.optional("constants", &Interface::constants);
    members.optional("sampling", &Interface::sampling, "Of all its textures.");
    members.optional("separate_samplers", &Interface::separate_samplers);
    members.optional("uniforms", &Interface::uniforms, "Its buffer is also a uniform buffer.");
    members.optional("storage_image", &Interface::storage_image,
                     "The format of one that it writes.");
    members.optional("specialization", &Interface::specialization);
  });
}

void transfer(Archive& archive, Meaning& meaning) {
  archive.object("meaning", meaning, [](Members<Meaning> members) {
    members.required("name", &Meaning::name);
    members.optional("effect", &Meaning::effect);
    members.optional("precision", &Meaning::precision);
    members.optional("style", &Meaning::style);
  });
}

const Constant* Interface::constant(std::string_view name) const {
  const auto found = std::ranges::find(constants, name, &Constant::name);
  return found == constants.end() ? nullptr : &*found;
}

Program::Program(Meaning meaning, Interface interface, std::vector<Module> modules) {
  Parts parts{std::move(meaning), std::move(interface), std::move(modules)};
  if (!parts.modules.empty()) {
    // Members at their defaults are left out of the text, so a new member changes no old hash.
    std::string described = to_json(parts.meaning) + to_json(parts.interface);
    if (parts.meaning.packing) described += to_json(**parts.meaning.packing);
    parts.hash = digest(bytes_of(described), parts.meaning.tree.digest());
    for (const Module& module : parts.modules) {
      const std::string_view read = module.read ? name_of(*module.read) : "";
      parts.hash = digest(bytes_of(module.words), digest(bytes_of(read), parts.hash));
    }
  }
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

Program Program::wanted(Meaning meaning) { return {std::move(meaning), {}, {}}; }

Program Program::wanted_reader(Meaning meaning) {
  return {std::move(meaning), {.inputs = {Scalar::unused}}, {}};
}

std::span<const uint32_t> Program::spirv(Read read) const {
  for (const Module& module : modules()) {
    if (module.read.value_or(read) == read) return module.words;
  }
  return {};
}

std::string Program::name() const {
  std::string words = meaning().name;
  const auto add = [&](bool applies, std::string_view word) {
    if (applies) words.append(".").append(word);
  };
  add(!meaning().style.empty(), meaning().style);
  add(meaning().effect != Effect::none, name_of(meaning().effect));
  add(interface().reads_depth, "depth");
  add(meaning().precision != Precision::highp, name_of(meaning().precision));
  add(interface().multisampled, "multisampled");
  return words;
}

bool Program::operator==(const Program& other) const {
  if (is_built() || other.is_built()) return hash() == other.hash();
  return meaning() == other.meaning() && interface() == other.interface();
}

bool looks_like_spirv(std::span<const uint32_t> words) {
  constexpr uint32_t kMagic = 0x07230203;
  if (words.size() <= kSpirvHeaderWords || words[0] != kMagic) return false;
  size_t at = kSpirvHeaderWords;
  while (at < words.size() && words[at] >> 16) at += words[at] >> 16;
  return at == words.size();
}

}  // namespace tileproof
