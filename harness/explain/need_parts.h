// For the files that list needs.
#pragma once

#include "explain/needs.h"

namespace tileproof::explain {

using FrameTest = std::function<bool(const Frame&)>;
using StepTest = std::function<bool(const Plan&, const Pass&, const Step&)>;

Need need(std::string name, std::string title, Breadth breadth,
          const std::function<bool(const Frame&)>& is_in, const std::vector<Edit>& removals);
// One that a frame has if it has any of the values that are meant.
Need need_with_values(std::string name, std::string title, Breadth breadth,
                      const std::function<Values(const Frame&)>& values_in);
bool is_meant(const Values& values, std::string_view value);
Edit on_draws(const std::function<void(Draw&)>& change);
Edit on_steps(const std::function<void(Pass&, Step&)>& change);
Edit on_passes(const std::function<void(Plan&, Pass&)>& change);
Edit all_of(const std::vector<Edit>& edits);
FrameTest in_a_step(const StepTest& holds);
FrameTest in_a_pass(const std::function<bool(const Plan&, const Pass&)>& holds);
bool has_reader(const Step& step);

Need with_cuts(Need given, std::vector<Edit> cuts);
Need behind_others(Need given);
Need with_last_resort(Need given, Edit edit);

std::vector<Need> needs_of_recording();
std::vector<Need> needs_of_programs();
std::vector<Need> needs_of_draws();
std::vector<Need> needs_of_resolves();
std::vector<Need> needs_of_reads();
std::vector<Need> needs_of_attachments();
std::vector<Need> needs_of_shape();
std::vector<Need> needs_of_transfers();
std::vector<Need> needs_of_textures();
std::vector<Need> needs_of_images();

}  // namespace tileproof::explain
