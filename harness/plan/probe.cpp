#include "plan/probe.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/random.h"
#include "base/text.h"
#include "plan/levels.h"
#include "plan/link.h"
#include "program/probes.h"

namespace tileproof {
namespace {

// Further apart than a mesh has triangles with materials of their own.
constexpr uint32_t kSeedsPerDraw = 1 << 18;

// The probes' shaders serve every format of a kind, and learn the rest from these constants.
void describe_formats(const Plan& plan, const Step& step, Draw& draw) {
  if (!draw.program.interface().constant("integer_step")) return;
  const uint32_t narrow = narrow_channels(plan, step);
  draw.constants.emplace("narrow_channels", std::vector<double>{static_cast<double>(narrow)});
  uint32_t step_of_integers = integer_step(Format::R32_UINT);
  const bool has_integers = std::ranges::any_of(step.outputs, [&](int view) {
    return view != kUnused && info(plan.format_of(view)).is_integer();
  });
  for (const ImageSpec& image : plan.images) {
    // A layout may have integers too narrow for levels, beside which a probe only paints light.
    if (info(image.format).is_integer() && (has_integers || integer_step(image.format) > 0))
      step_of_integers = std::min(step_of_integers, integer_step(image.format));
  }
  draw.constants["integer_step"] = {static_cast<double>(step_of_integers)};
  draw.constants[std::string(kPeriodConstant)] = {0, 0};
}

}  // namespace

Probe::Probe(const Setup& setup)
    : size_(setup.size), colours_(static_cast<int>(setup.formats.size())) {
  Plan& plan = frame_.plan;
  for (const Format format : setup.formats) {
    plan.add_image({text("attachment {}", plan.views.size()), format, size_, setup.samples});
  }
  if (setup.depth) depth_ = plan.add_image({"depth", *setup.depth, size_, setup.samples});
  if (setup.depth && has_two_aspects(*setup.depth)) stencil_ = depth_ + 1;
  if (setup.depth == Format::S8_UINT) std::swap(depth_, stencil_);
  for (Attachment& attachment : add_pass().attachments) {
    const Format format = plan.format_of(attachment.view);
    attachment.load = Load::clear;
    attachment.clear = is_color(format)   ? level_value(format, {attachment.view + 1U, 3, 5, 1})
                       : is_depth(format) ? Vec4{1}
                                          : Vec4{2};
  }
}

Shared<Mesh> Probe::everywhere(int layer) const { return quad(whole(size()), layer); }

Shared<Mesh> Probe::quad(Rect area, int layer) const {
  return FlatMesh(size()).quad(area, depth_of(layer));
}

Shared<Mesh> Probe::triangle(uint32_t index, int layer) const {
  Random random(index);
  const auto point = [&](double left, double right, double top, double bottom) {
    const double x = random.between(left, right) * size().width;
    return Point{x, random.between(top, bottom) * size().height};
  };
  const Point first = point(0, 0.3, 0, 0.6);
  const Point second = point(0.7, 1, 0, 0.6);
  return FlatMesh(size()).triangle(first, second, point(0.1, 0.9, 0.9, 1), depth_of(layer));
}

Shared<Mesh> Probe::shared_edges(int layer) const {
  constexpr int kColumns = 6;
  constexpr int kRows = 4;
  const auto corner = [&](int column, int row) {
    Random random(column * 16 + row);
    const double x = column + (column % kColumns ? random.between(-0.2, 0.2) : 0);
    const double y = row + (row % kRows ? random.between(-0.2, 0.2) : 0);
    return Point{x * size().width / kColumns, y * size().height / kRows};
  };
  FlatMesh mesh(size());
  for (int cell = 0; cell < kColumns * kRows; ++cell) {
    const int x = cell % kColumns;
    const int y = cell / kColumns;
    mesh.triangle(corner(x, y), corner(x + 1, y), corner(x, y + 1), depth_of(layer));
    mesh.triangle(corner(x, y + 1), corner(x + 1, y), corner(x + 1, y + 1), depth_of(layer));
  }
  return mesh;
}

Draw Probe::seeded(Program program, Shared<Mesh> mesh, DepthState depth) {
  Draw draw = draw_of(std::move(program), std::move(mesh));
  draw.depth = depth;
  draw.constants["seed"] = {static_cast<double>(++draws_ * kSeedsPerDraw)};
  return draw;
}

Draw Probe::paint(Shared<Mesh> mesh, DepthState depth, Effect effect) {
  return seeded(Program::wanted({"paint", effect}), std::move(mesh), depth);
}

Draw Probe::noise(Shared<Mesh> mesh) {
  return seeded(Program::wanted({.name = "paint", .style = std::string(kNoiseStyle)}),
                std::move(mesh), {});
}

Draw Probe::fold(Shared<Mesh> mesh, DepthState depth) {
  return seeded(Program::wanted_reader({"fold"}), std::move(mesh), depth);
}

Draw Probe::textured(Shared<Mesh> mesh, Texture texture, float lod, bool is_explicit,
                     Effect effect) {
  Draw draw = draw_of(Program::wanted({"textured", effect}), std::move(mesh));
  draw.textures = {texture};
  draw.constants = {{"lod", {lod}}, {"lod_is_explicit", {is_explicit ? 1.0 : 0.0}}};
  return draw;
}

int Probe::add_query(Query query) {
  frame_.plan.queries.push_back(std::move(query));
  return static_cast<int>(frame_.plan.queries.size()) - 1;
}

Step& Probe::append(Step step) {
  step.name = frame_.plan.unused_name(step.name);
  return pass().steps.emplace_back(std::move(step));
}

Step& Probe::add_step(std::vector<Command> commands) {
  Step step{.name = "paint",
            .has_depth = depth() != kUnused || stencil() != kUnused,
            .commands = std::move(commands)};
  step.outputs.resize(colours_);
  std::iota(step.outputs.begin(), step.outputs.end(), 0);
  if (std::ranges::any_of(step.commands, reads_attachments)) {
    step.name = "self-read";
    step.inputs = step.outputs;
  }
  return append(std::move(step));
}

Step& Probe::add_reading_step(const Meaning& meaning, bool reads_depth) {
  Step step{.name = "read",
            .outputs = {0},
            .inputs = std::vector(colours_, kUnused),
            .reads_depth = reads_depth,
            .commands = {seeded(Program::wanted_reader(meaning), everywhere(), {})}};
  std::iota(step.inputs.begin() + 1, step.inputs.end(), 1);
  return append(std::move(step));
}

void Probe::add_checkpoint() { frame_.checks.checkpoints.push_back(pass().steps.back().name); }

Pass& Probe::add_pass() {
  Pass pass;
  for (int view = 0; view <= std::max({colours_ - 1, depth_, stencil_}); ++view) {
    pass.attachments.push_back({view});
  }
  return std::get<Pass>(frame_.plan.operations.emplace_back(std::move(pass)));
}

int Probe::resolve(int view, ResolveBy how, std::optional<ResolveMode> mode) {
  return add_resolve(frame_.plan, view, how, mode);
}

void Probe::make_transient(int view) {
  frame_.plan.image_of(view).transient = true;
  attachment(view).store = Store::dont_care;
}

Frame Probe::frame() const {
  Frame result = frame_;
  finish_probe_draws(result.plan);
  return result;
}

void finish_probe_draws(Plan& plan) {
  link(plan, common_programs());
  for (Pass* each : plan.passes()) {
    for (Step& step : each->steps) {
      for (Draw* draw : step.draws()) {
        if (!draw->program.interface().constant("seed")) draw->constants.erase("seed");
        describe_formats(plan, step, *draw);
      }
    }
  }
}

}  // namespace tileproof
