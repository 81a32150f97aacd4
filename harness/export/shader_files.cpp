#include "export/shader_files.h"

#include <algorithm>

#include "base/text.h"
#include "program/text/assembly.h"
#include "program/text/source.h"

namespace tileproof::exporting {

std::string ShaderFiles::add(const Program& program, const std::string& bytes) {
  const auto found = std::ranges::find(all_, bytes, &Shader::bytes);
  if (found != all_.end()) return found->array;
  constexpr std::array kStages{"vert", "frag", "comp"};
  const std::string_view stage = kStages[static_cast<size_t>(program.interface().stage)];
  const Shader& shader = all_.emplace_back(Shader{
      text("shader{}.{}", all_.size() + 1, stage),
      arrays_.new_name(text("{}_{}_code", snake_case(program.name()), stage)), program, bytes});
  std::vector<std::string> words;
  for (const uint32_t word : words_in(bytes)) words.push_back(text("{}", word));
  arrays_.add(text("const uint32_t {}[] /* {}.spvasm */ {{{}}};", shader.array, shader.stem,
                   joined(words, ",")));
  return shader.array;
}

Files ShaderFiles::files() const {
  Files files;
  for (const Shader& shader : all_) {
    const std::string name = comment_text(shader.program.name());
    files[shader.stem + ".spvasm"] =
        text("; Written by tileproof export: the module of {} that the driver gets.\n{}", name,
             assembly_of(words_in(shader.bytes)));
    const std::string source = source_of(shader.program);
    if (source.empty()) continue;
    files[shader.stem + ".glsl"] = text(
        "// Written by tileproof export: {} in the manner of GLSL, to be read and not "
        "compiled.\n{}",
        name, source);
  }
  return files;
}

bool is_named_like_a_shader(std::string_view name) {
  return name.starts_with("shader") && (name.ends_with(".spvasm") || name.ends_with(".glsl"));
}

}  // namespace tileproof::exporting
