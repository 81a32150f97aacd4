#pragma once

#include <string>
#include <vector>

#include "base/names.h"

// The ways in which engines put one picture to a driver. Each kind lists its usual way first. All
// the words differ, since users list them without their kinds; docs/recording.md explains each.
namespace tileproof {
namespace way {

TILEPROOF_ENUM(Draws, direct, indexed16, indexed32, indirect, indexed_indirect, counted,
               indexed_counted)
TILEPROOF_ENUM(Vertices, split, interleaved, scattered, packed, instanced)
TILEPROOF_ENUM(Uploads, mapped, copied, updated)
TILEPROOF_ENUM(Buffers, primary, secondary, threads)
TILEPROOF_ENUM(Submits, once, twice, simultaneous, in_flight)
TILEPROOF_ENUM(State, dynamic_viewport, static_state, dynamic_state, mixed_state, extended_state,
               extended_state3)
TILEPROOF_ENUM(Binds, each_draw, bound_once)
TILEPROOF_ENUM(Constants, pushed, uniform, dynamic_offset, storage, push_descriptor, push_template)
TILEPROOF_ENUM(Sets, one_set, several_sets)
TILEPROOF_ENUM(Barriers, broad, narrow, by_render_pass, events, sync2, events2)
TILEPROOF_ENUM(Layouts, optimal, general, read_only, generic)
TILEPROOF_ENUM(Commands, commands1, commands2, maintenance6)
TILEPROOF_ENUM(Framebuffers, with_views, imageless)
TILEPROOF_ENUM(Usage, ample_usage, least_usage)
TILEPROOF_ENUM(Formats, fixed_format, mutable_format)
TILEPROOF_ENUM(Memory, own_memory, aliased)
TILEPROOF_ENUM(Compiling, fresh, saved_cache)

}  // namespace way

struct Ways {
  way::Draws draws{};
  way::Vertices vertices{};
  way::Uploads uploads{};
  way::Buffers buffers{};
  way::Submits submits{};
  way::State state{};
  way::Binds binds{};
  way::Constants constants{};
  way::Sets sets{};
  way::Barriers barriers{};
  way::Layouts layouts{};
  way::Commands commands{};
  way::Framebuffers framebuffers{};
  way::Usage usage{};
  way::Formats formats{};
  way::Memory memory{};
  way::Compiling compiling{};

  // Gives `visit` each kind's name, and its member. Seeds depend on the order, so add at the end.
  template <class Visit>
  static void for_each_kind(Visit visit) {
    visit("draws", &Ways::draws);
    visit("vertices", &Ways::vertices);
    visit("uploads", &Ways::uploads);
    visit("buffers", &Ways::buffers);
    visit("submits", &Ways::submits);
    visit("state", &Ways::state);
    visit("binds", &Ways::binds);
    visit("constants", &Ways::constants);
    visit("sets", &Ways::sets);
    visit("barriers", &Ways::barriers);
    visit("layouts", &Ways::layouts);
    visit("commands", &Ways::commands);
    visit("framebuffers", &Ways::framebuffers);
    visit("usage", &Ways::usage);
    visit("formats", &Ways::formats);
    visit("memory", &Ways::memory);
    visit("compiling", &Ways::compiling);
  }

  // Takes the way with this word in place of the one of its kind. False if there is none.
  bool choose(std::string_view word);
  // Of those that are not the usual ones.
  std::vector<std::string> words() const;

  bool is_indexed() const;
  bool is_indirect() const { return draws >= way::Draws::indirect; }
  bool is_counted() const { return draws >= way::Draws::counted; }
  bool is_narrow() const { return barriers != way::Barriers::broad; }
  bool has_events() const {
    return barriers == way::Barriers::events || barriers == way::Barriers::events2;
  }
  bool has_sync2() const { return barriers >= way::Barriers::sync2; }
  bool has_commands2() const { return commands != way::Commands::commands1; }
  bool has_secondaries() const { return buffers != way::Buffers::primary; }

  bool operator==(const Ways&) const = default;
};

// The words of each kind, with the usual one first.
std::vector<std::span<const std::string_view>> words_of_ways();
// A user's words in their usual spelling and order. Throws BadInput for an unknown word, or for two
// of one kind.
std::vector<std::string> tidy_ways(const std::vector<std::string>& words);

}  // namespace tileproof
