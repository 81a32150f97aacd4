#pragma once

#include "explore/sketch.h"
#include "generator/hosts.h"

// Short seeded pieces of a program that need more than operands: textures, blocks or neighbours.
// One program has many, and each shows in cells of its own.
namespace tileproof::explore {

// Takes the centre of a cell, and gives a scalar or a vector. In a fragment program all of a
// primitive runs the same one, so it may take derivatives.
using Specimen = std::function<tree::Value(tree::Builder&, tree::Value)>;

// Gives the plan and the shading their textures. Each use of the result writes another look-up.
Specimen random_look_ups(Sketch& sketch, ShaderStage stage, programs::Shading& shading);

// Discards for some words, from under a few branches, loops, switches and calls.
void discard_from_within(Dice& dice, tree::Op how, tree::Value word);
tree::Value word_at(tree::Value centre);
tree::Value as_four_floats(tree::Value value);
// A buffer of floats, each a small multiple of an eighth.
int add_eighths(Sketch& sketch, size_t entries);

}  // namespace tileproof::explore
