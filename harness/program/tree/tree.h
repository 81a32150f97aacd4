#pragma once

#include <array>
#include <stdexcept>
#include <utility>

#include "program/tree/ops.h"
#include "program/tree/type.h"

namespace tileproof {
class Archive;
}

// A shader as blocks of typed nodes. emit.h turns it into SPIR-V, and reference/tree interprets it.
// A node may use those before it in its block and in the blocks around it.
//
//   Op               Inputs                Literals                     Blocks
//   constant                               a word for each scalar
//   specialized                            its ID, and its default
//   variable         any initial constant  location and component
//   built_in                               a BuiltIn
//   image                                  its number among its kind
//   function         its parameters                                     body
//   call             function, arguments
//   chain            pointer, index
//   store            pointer, value
//   array_length     a storage block
//   read_attachment  image, at the fragment's own sample
//   read_sample      image of a multisampled colour attachment, sample
//   write_image      place, texel, for the storage image that image_size measures
//   read_image       a place that this invocation has written
//   branch           condition                                          if true, if false
//   loop             any last condition                                 body, continuation
//   choice           selector              default, (value, block)...   each falls into the next
//   give             any result
//
// `leave` ends the innermost loop or choice, and `go_on` goes to a loop's continuation, which holds
// its last condition. A `remark` only says what the nodes after it test.
namespace tileproof::tree {

using Id = uint32_t;
using Block = std::vector<Id>;

// What a pointer points into. `own` is SPIR-V's Private.
TILEPROOF_ENUM(Storage, none, function, own, workgroup, input, output, uniform, buffer, pushed)

// clang-format off
#define TILEPROOF_BUILT_INS(X) \
  X(Position) X(FragCoord) X(PointCoord) X(FrontFacing) X(SampleId) X(SamplePosition) \
  X(SampleMask) X(FragDepth) X(HelperInvocation) X(NumWorkgroups) X(WorkgroupId) \
  X(LocalInvocationId) X(GlobalInvocationId) X(LocalInvocationIndex)
// clang-format on

enum class BuiltIn : uint8_t {
#define TILEPROOF_BUILT_IN(name) name,
  TILEPROOF_BUILT_INS(TILEPROOF_BUILT_IN)
#undef TILEPROOF_BUILT_IN
};

// Frame files hold the numbers of those, so a new one goes last.
Type type_of(BuiltIn which);

// They hold these bits too.
enum Mark : uint16_t {
  kRelaxed = 1,
  kPrecise = 2,
  kFlat = 4,
  kLinear = 8,
  kCentroid = 16,
  kPerSample = 32,
  kInvariant = 64,
  kRowMajor = 128,
  kUnrolled = 256,  // A hint that a loop be unrolled, or a branch flattened.
  kRolled = 512,    // The opposite.
  kSubject = 1024   // It is what the nodes around it are there to test.
};

inline constexpr uint32_t kNoBlock = UINT32_MAX;

struct Node {
  Op op = Op::remark;
  Type type;  // Of what it points to, if it has a storage.
  std::vector<Id> inputs;
  std::vector<uint32_t> literals;
  Storage storage = Storage::none;
  uint16_t marks = 0;
  std::vector<Block> blocks;
  std::string words;  // Of a remark.

  bool is_pointer() const { return storage != Storage::none; }
  bool is(BuiltIn which) const {
    return op == Op::built_in && literals[0] == static_cast<uint32_t>(which);
  }
  // Whether it is a variable whose bytes the plan gives.
  bool is_block() const { return op == Op::variable && storage >= Storage::uniform; }
  BlockLayout layout() const { return {storage != Storage::buffer, (marks & kRowMajor) != 0}; }
  bool operator==(const Node&) const = default;
};

// `plain` keeps variables and calls, as a front end leaves them. `ssa` has every call inlined, and
// phis in place of the variables that no computed index reaches.
TILEPROOF_ENUM(Shape, plain, ssa)
// One of SPIR-V's float controls. `specials` preserves NaN, infinity and -0 in the operations that
// Vulkan lists, and `strict` in all, with no fast math.
TILEPROOF_ENUM(FloatControl, none, specials, strict, denormals, flushing, to_even, to_zero)

// How a tree is written as SPIR-V.
struct Manner {
  Shape shape = Shape::ssa;
  int version = 3;  // SPIR-V 1.n.
  FloatControl control = FloatControl::none;
  int controlled_bits = 32;

  bool operator==(const Manner&) const = default;
};

struct Tree {
  Manner manner;
  std::vector<Node> nodes;
  Block globals;  // Constants, variables, images and functions. The last is the entry point.
  std::array<uint32_t, 3> group_size{1, 1, 1};
  bool specializes_group_size = false;
  bool tests_early = false;

  const Node& operator[](Id id) const { return nodes[id]; }
  const Block& main() const { return nodes[globals.back()].blocks[0]; }
  bool has(Op op) const;
  bool may_discard() const { return has(Op::kill) || has(Op::terminate) || has(Op::demote); }
  // Null if it has none.
  const Node* find(BuiltIn which, Storage storage) const;
  // Whether it runs for each sample, whatever the pipeline says.
  bool is_per_sample() const;
  // The variable or the parameter that a pointer leads into.
  Id root_of(Id pointer) const;
  bool operator==(const Tree&) const = default;
};

// The IDs of a specialized group size are this and the next two.
inline constexpr uint32_t kGroupSizeId = 1000;

struct InvalidTree : std::logic_error {
  using std::logic_error::logic_error;
};

// The type that a node's inputs and literals give it. Throws InvalidTree.
Type result_of(const Tree& tree, const Node& node);
// Scopes, types and limits: all that the emitter and the interpreter rely on. Throws InvalidTree.
void check(const Tree& tree);

uint64_t digest_of(const Tree& tree);
// Alike for two trees that compute their position by the same expression. 0 where that is not one
// expression of constants and of what the plan gives.
uint64_t digest_of_position(const Tree& tree);

void transfer(Archive& archive, Tree& tree);

}  // namespace tileproof::tree
