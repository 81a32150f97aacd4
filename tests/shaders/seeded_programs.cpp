// seeded_programs spirv|frames DIR FIRST COUNT
//
// Writes the program of each seed, in a stage, a shape and a version of SPIR-V that go by the seed:
// as a module in DIR/<version>, or as a frame file for `tileproof run --frame`.
#include <cstdio>
#include <filesystem>

#include "base/bytes.h"
#include "base/files.h"
#include "base/text.h"
#include "generator/structures.h"
#include "generator/table.h"
#include "plan/frame_file.h"

using namespace tileproof;
using namespace tileproof::programs;

static Frame frame_of(uint32_t seed, int columns) {
  const auto stage = static_cast<ShaderStage>(seed % 3);
  RandomOptions options{.statements = 6 + static_cast<int>(seed % 19)};
  if (stage == ShaderStage::fragment && seed % 5 < 3)
    options.discards = std::array{Op::kill, Op::terminate, Op::demote}[seed % 5];
  const Manner manner{static_cast<Shape>(seed % 2), static_cast<int>(seed % 7)};
  return table_frames({random_row(seed, options)},
                      {.stage = stage, .manner = manner, .columns = columns, .seed = seed})[0];
}

int main(int argc, char** argv) try {
  if (argc != 5) throw std::invalid_argument("usage: seeded_programs spirv|frames DIR FIRST COUNT");
  const auto first = static_cast<uint32_t>(std::stoul(argv[3]));
  for (uint32_t seed = first; seed < first + std::stoul(argv[4]); ++seed) {
    const bool is_module = std::string_view(argv[1]) == "spirv";
    const std::string folder = is_module ? text("{}/1.{}", argv[2], seed % 7) : argv[2];
    std::filesystem::create_directories(folder);
    const Frame frame = frame_of(seed, is_module ? 2 : 128);
    const Invocation& own = *frame.plan.invocations()[0];
    const Program& program =
        seed % 3 == 0 ? static_cast<const Draw&>(own).vertex_program : own.program;
    write_file(text("{}/{}.{}", folder, seed, is_module ? "spv" : "json"),
               is_module ? std::string(as_text(bytes_of(program.modules()[0].words)))
                         : frame_to_json(frame));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
