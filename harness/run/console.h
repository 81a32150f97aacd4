#pragma once

#include <string>

// Everything for a person's eyes goes through here, so that a driver's bytes stay text.
namespace tileproof {

// On one line, in valid UTF-8, with control characters spelt out.
std::string printable(const std::string& bytes);

void print_line(const std::string& line);
void print_error_line(const std::string& line);

// A line that is redrawn in place, where standard error is a terminal. Printing erases it.
void show_progress(size_t done, size_t total, size_t failing, const std::string& latest);

// In a forked child, where the line is the parent's to erase.
void forget_progress();

}  // namespace tileproof
