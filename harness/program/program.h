#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/shared.h"
#include "program/packing.h"

namespace tileproof {

namespace tree {
struct Tree;
}

TILEPROOF_ENUM(ShaderStage, vertex, fragment, compute)
TILEPROOF_ENUM(Scalar, unused, real, integer)
TILEPROOF_ENUM(BufferUse, none, read, written)
// How a shader reads an attachment: the three files of harness/shaders/read.
TILEPROOF_ENUM(Read, texture, input, tile)
TILEPROOF_ENUM(Precision, highp, mediump, float16)
// What else a fragment shader does. Both discards cut the same holes. With `centroid`, the mesh's
// normals are barycentric weights, and the paint is spoilt where they lie outside the triangle.
// `alpha_test` discards by what a texture holds.
TILEPROOF_ENUM(Effect, none, discard, early_discard, depth_output, centroid, alpha_test)
TILEPROOF_ENUM(Sampling, plain, array, cube, shadow)

// The most that every device can push. The mesh's transform takes the first half.
inline constexpr int kPushBytes = 128;
inline constexpr int kFirstConstantOffset = 64;

struct Constant {
  std::string name;
  Scalar type = Scalar::real;
  int count = 1;
  int offset = 0;  // In bytes, among the push constants.

  bool operator==(const Constant&) const = default;
};

// The value that a pipeline gives a specialization constant.
struct Specialization {
  uint32_t id = 0;
  uint32_t word = 0;

  bool operator==(const Specialization&) const = default;
};

inline constexpr uint32_t kUniformBinding = 14;
inline constexpr size_t kUniformBytes = 16384;  // The least maxUniformBufferRange.
inline constexpr uint32_t kFirstSamplerBinding = 16;

// What a program takes and gives. Binding 0 is its buffer. Its images follow: the inputs, depth if
// it reads that, its textures, and any storage image. A vertex program shares its draw's.
struct Interface {
  ShaderStage stage = ShaderStage::fragment;
  std::vector<Scalar> inputs;  // By input index; empty if it reads no attachment.
  bool reads_depth = false;
  std::vector<Scalar> textures;
  bool multisampled = false;    // Of all that it reads, but a shadow map.
  std::vector<Scalar> outputs;  // By location.
  BufferUse buffer = BufferUse::none;
  std::vector<Constant> constants;
  Sampling sampling = Sampling::plain;  // Of all its textures.
  bool separate_samplers = false;       // Image n then has its own at kFirstSamplerBinding + n.
  bool uniforms = false;                // Its buffer is also a uniform one, at kUniformBinding.
  std::optional<Format> storage_image;
  std::vector<Specialization> specialization;

  bool reads_attachments() const { return !inputs.empty(); }
  int first_texture() const { return static_cast<int>(inputs.size()) + reads_depth; }
  int storage_image_number() const { return first_texture() + static_cast<int>(textures.size()); }
  const Constant* constant(std::string_view name) const;
  bool operator==(const Interface&) const = default;
};

// A tree or none, for those who need not know what is in one.
class SharedTree {
 public:
  SharedTree() = default;
  explicit SharedTree(tree::Tree tree);

  explicit operator bool() const { return tree_ != nullptr; }
  const tree::Tree& operator*() const { return *tree_; }
  const tree::Tree* operator->() const { return tree_.get(); }
  uint64_t digest() const { return digest_; }
  bool operator==(const SharedTree& other) const { return digest_ == other.digest_; }

 private:
  uint64_t digest_ = 0;
  std::shared_ptr<const tree::Tree> tree_;
};

// What a program computes, in the reference's terms.
struct Meaning {
  std::string name;  // Of its files in harness/shaders.
  Effect effect = Effect::none;
  Precision precision = Precision::highp;
  std::string style;  // One of several ways to write the same thing.
  std::optional<Shared<Packing>> packing;
  SharedTree tree;  // Of a generated program.

  bool operator==(const Meaning&) const = default;
};

struct Module {
  std::optional<Read> read;  // A program that reads attachments has a module for each way.
  std::vector<uint32_t> words;
};

// A shader as a value. It is cheap to copy, and equal to any other of the same content.
class Program {
 public:
  Program() : Program({}, {}, {}) {}
  Program(Meaning meaning, Interface interface, std::vector<Module> modules);

  // One that a Library has yet to supply, once the step that it draws in is known.
  static Program wanted(Meaning meaning);
  static Program wanted_reader(Meaning meaning);

  const Meaning& meaning() const { return parts_->meaning; }
  const Interface& interface() const { return parts_->interface; }
  const std::vector<Module>& modules() const { return parts_->modules; }
  bool is_built() const { return !modules().empty(); }
  // Empty if it has no module for that way of reading.
  std::span<const uint32_t> spirv(Read read) const;
  // Of all three parts. Frame files store it, so the way to compute it is for good.
  uint64_t hash() const { return parts_->hash; }
  // Such as "light.mediump". Two programs may share it.
  std::string name() const;

  bool operator==(const Program& other) const;

 private:
  struct Parts {
    Meaning meaning;
    Interface interface;
    std::vector<Module> modules;
    uint64_t hash = 0;
  };

  std::shared_ptr<const Parts> parts_;
};

// Whether the words begin as SPIR-V does, and end with a whole instruction.
bool looks_like_spirv(std::span<const uint32_t> words);

void transfer(Archive& archive, Interface& interface);
// Without the packing and the tree, which files keep apart.
void transfer(Archive& archive, Meaning& meaning);
void transfer(Archive& archive, SharedTree& shared);

}  // namespace tileproof
