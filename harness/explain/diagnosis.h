#pragma once

#include "explain/inquiry.h"
#include "explain/needs.h"

namespace tileproof::explain {

// Tests what a frame that can be made no simpler needs, and on which paths it fails. The cause has
// no cases and no remedies yet.
FoundCause diagnose(const Frame& frame, Inquiry& inquiry);

Values values_of(const FoundCause& cause, const std::string& need);
bool has_need(const Frame& frame, const FoundCause& cause, const std::string& need);
bool has_needs(const Frame& frame, const FoundCause& cause);
// Such as "the colour format R8_UNORM or R8_UINT".
std::string title_of(const FoundCause& cause, const std::string& need);
std::string title_of(const FoundCause& cause);

// Whether two causes are one fault that was come upon from two sides.
bool are_alike(const FoundCause& one, const Frame& its_frame, const FoundCause& other,
               const Frame& other_frame);
// `kept` is left with what the two have in common.
void merge_needs(FoundCause& kept, const FoundCause& other);

}  // namespace tileproof::explain
