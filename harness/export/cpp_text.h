#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The words and lines of C++ source.
namespace tileproof::exporting {

// Whatever its bytes are, they stay text.
std::string string_literal(std::string_view words);
std::string comment_text(std::string_view words);
// Such as "image_view" for "VkImageView" or "Image view!". It is never empty.
std::string snake_case(std::string_view words);
std::string float_literal(float number);
std::vector<uint32_t> words_in(std::string_view bytes);
// For an array of Word, with those that look like floats as floats.
std::string word_list(std::span<const uint32_t> words);

// Lines, and the names that they declare.
class Listing {
 public:
  explicit Listing(int depth = 1) : depth_(depth) {}

  // Breaks it after commas, where it is too long for a line.
  void add(const std::string& statement);
  void add_heading(std::string_view words);
  void add_lines(const std::string& lines) { text_ += lines; }
  // The stem, with a number after it from the second time on.
  std::string new_name(const std::string& stem);
  // Declares a constant unless there is one that is the same, and gives its name.
  std::string constant(std::string_view type, const std::string& stem, std::string_view extent,
                       const std::string& initializer);

  const std::string& lines() const { return text_; }

 private:
  int depth_;
  std::string text_;
  std::map<std::string, int> uses_of_names_;
  std::map<std::string, std::string> constants_;
};

}  // namespace tileproof::exporting
