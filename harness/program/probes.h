#pragma once

#include "program/program.h"

// The probes' programs, made for whatever attachments their step has. Each has a meaning of its own
// in harness/shaders/probe, which gives what its tree does in a small part of the time.
namespace tileproof {

// The constant by which a program's patterns start again in each cell of a large frame.
inline constexpr std::string_view kPeriodConstant = "period";
// The style of `paint` whose values lie between the levels.
inline constexpr std::string_view kNoiseStyle = "noise";

bool is_probe(const Meaning& meaning);
// The interface needs its attachments and textures. Throws tree::InvalidTree if they do not suit.
Program probe_program(const Meaning& meaning, const Interface& interface);
// The same as a generated program, which the reference interprets.
Program interpreted_probe(const Program& probe);

// A compute program that does a blit's work, through a storage image.
Program blitting_program(Format format);

}  // namespace tileproof
