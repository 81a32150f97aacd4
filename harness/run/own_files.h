#pragma once

#include <initializer_list>
#include <string>

// Another tool's file may have the name of one of ours, and is never replaced or removed.
namespace tileproof {

bool exists(const std::string& path);

// By what its first bytes hold, as own_files.json of the reports has it for its name or its
// ending.
bool is_ours(const std::string& folder, const std::string& name);

// Throws BadInput if such a file is there and is not ours.
void require_ours(const std::string& folder, const std::string& name);

void remove_if_ours(const std::string& folder, std::initializer_list<const char*> names);
void remove_gate_pages(const std::string& folder);

}  // namespace tileproof
