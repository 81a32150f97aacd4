#pragma once

#include "explore/sketch.h"
#include "generator/hosts.h"

// What random programs of all stages are made of. Each part gives four words that the reference is
// sure of, so that the next can branch on them.
namespace tileproof::explore {

tree::Manner random_manner(Sketch& sketch);
tree::Op random_discard(Sketch& sketch);
// A seeded routine, or one that tests a structure.
programs::Row random_routine(Dice& dice, std::optional<tree::Op> discards = {});

// Textures, a buffer and constants, for one program or for the two of a draw.
class Supplies {
 public:
  struct Limits {
    std::vector<int> pictures;  // That it may sample, in place of a new texture.
    bool may_sample = true;
    bool may_push = true;
  };

  Supplies(Sketch& sketch, Limits limits);

  const programs::Shading& shading() const { return shading_; }
  void give_constants(Invocation& invocation) const;
  // Mixes something of each into the words. Given a pixel, a texture's level is implicit.
  tree::Value mix_into(tree::Builder& b, tree::Value words, std::optional<tree::Value> pixel);

 private:
  tree::Value look_up(tree::Builder& b, tree::Value words, std::optional<tree::Value> pixel);

  Sketch& sketch_;
  programs::Shading shading_;
  bool samples_picture_ = false;
  uint32_t salt_;
};

// A texel of a format with plain bits, as its codes.
tree::Value codes_of(tree::Value texel);
// What a channel of that format keeps of every bit of a word: a level, or a whole number.
tree::Value texel_of(tree::Value words, Format format);

}  // namespace tileproof::explore
