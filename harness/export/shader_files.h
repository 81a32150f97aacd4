#pragma once

#include "export/cpp_text.h"
#include "program/program.h"

namespace tileproof::exporting {

using Files = std::map<std::string, std::string>;  // Their contents, by name.

// The shader modules of a program, each once: as words in its source, and as text beside it.
class ShaderFiles {
 public:
  struct Shader {
    std::string stem;  // Of its files.
    std::string array;
    Program program;
    std::string bytes;
  };

  // Gives the name of its array.
  std::string add(const Program& program, const std::string& bytes);

  const std::vector<Shader>& all() const { return all_; }
  const std::string& arrays() const { return arrays_.lines(); }
  Files files() const;

 private:
  std::vector<Shader> all_;
  Listing arrays_{0};
};

// Whether a file of this name could be one of them.
bool is_named_like_a_shader(std::string_view name);

}  // namespace tileproof::exporting
