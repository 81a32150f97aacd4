#pragma once

#include "run/options.h"

// What the command line can ask for. Each throws BadInput or CannotRun with one line for the user.
namespace tileproof {

Exit devices_command(bool as_json, double timeout);
Exit list_command(const Selection& selection);
Exit frames_command(const Selection& selection, const std::string& folder);
Exit commands_command(const Selection& selection, double timeout);
Exit golden_command(const std::string& folder);
Exit run_command(RunOptions options);
Exit explain_command(RunOptions options);
Exit explore_command(RunOptions options, const ExploreOptions& exploring);
Exit export_command(const ExportOptions& options);
Exit measure_command(const MeasureOptions& options);
Exit gtest_command(int argc, char** argv);

}  // namespace tileproof
