#include "plan/file/plan_json.h"

#include "base/text.h"
#include "plan/validate.h"

namespace tileproof {

static void transfer(Archive& archive, Size& size) {
  std::array sides{size.width, size.height};
  transfer(archive, sides);
  if (archive.is_reading()) size = {sides[0], sides[1]};
}

static void transfer(Archive& archive, Rect& rect) {
  archive.object("rect", rect, [](Members<Rect> members) {
    members.required("x", &Rect::x);
    members.required("y", &Rect::y);
    members.required("width", &Rect::width);
    members.required("height", &Rect::height);
  });
}

static void transfer(Archive& archive, ImageSpec& image) {
  archive.object("image", image, [](Members<ImageSpec> members) {
    members.required("name", &ImageSpec::name);
    members.required("format", &ImageSpec::format);
    members.required("size", &ImageSpec::size, "Width and height.");
    members.optional("samples", &ImageSpec::samples);
    members.optional("levels", &ImageSpec::levels);
    members.optional("layers", &ImageSpec::layers);
    members.optional("transient", &ImageSpec::transient);
    members.optional("poison", &ImageSpec::poison, "What it holds at first.");
    members.optional("poison_period", &ImageSpec::poison_period,
                     "After which a pattern starts again.");
    members.optional("cube", &ImageSpec::is_cube, "Six layers in a row can be seen as its faces.");
  });
}

static void transfer(Archive& archive, Query& query) {
  archive.object("query", query, [](Members<Query> members) {
    members.required("name", &Query::name);
    members.optional("precise", &Query::is_precise);
  });
}

static void transfer(Archive& archive, Region& region) {
  archive.object("region", region, [](Members<Region> members) {
    members.required("from", &Region::from);
    members.required("to", &Region::to);
  });
}

static void transfer(Archive& archive, Viewport& viewport) {
  archive.object("viewport", viewport, [](Members<Viewport> members) {
    members.required("area", &Viewport::area);
    members.optional("flipped", &Viewport::flipped, "By a negative height.");
    members.optional("min_depth", &Viewport::min_depth);
    members.optional("max_depth", &Viewport::max_depth);
  });
}

static void transfer(Archive& archive, Repetition& repetition) {
  archive.object("repetition", repetition, [](Members<Repetition> members) {
    members.required("over", &Repetition::over, "The size of every image on the device.");
    members.optional("area", &Repetition::area, "The render area of every pass there.");
    members.optional("drawn", &Repetition::drawn,
                     "In cells. The others get only what covers a whole cell evenly.");
    members.optional("patches", &Repetition::patches,
                     "Columns and rows of blocks of cells, each with its own draws.");
  });
}

static void transfer(Archive& archive, Target& target) {
  archive.object("target", target, [](Members<Target> members) {
    members.optional("mask", &Target::mask, "The sum of 1 for red, 2, 4, and 8 for alpha.");
    members.optional("blend", &Target::op);
    members.optional("source", &Target::source);
    members.optional("destination", &Target::destination);
    members.optional("source_alpha", &Target::source_alpha);
    members.optional("destination_alpha", &Target::destination_alpha);
  });
}

static void transfer(Archive& archive, DepthState& state) {
  archive.object("depth_state", state, [](Members<DepthState> members) {
    members.optional("test", &DepthState::test);
    members.optional("write", &DepthState::write);
    members.optional("slope_bias", &DepthState::slope_bias);
    members.optional("constant_bias", &DepthState::constant_bias);
    members.optional("bias_clamp", &DepthState::bias_clamp);
    members.optional("clamp", &DepthState::clamp, "To the viewport's range, with no clipping.");
    members.optional("bounds", &DepthState::bounds, "The least and the most stored depth.");
  });
}

static void transfer(Archive& archive, StencilState& state) {
  archive.object("stencil_state", state, [](Members<StencilState> members) {
    members.optional("test", &StencilState::test);
    members.optional("reference", &StencilState::reference);
    members.optional("on_pass", &StencilState::on_pass);
    members.optional("on_depth_fail", &StencilState::on_depth_fail);
    members.optional("on_fail", &StencilState::on_fail);
    members.optional("compare_mask", &StencilState::compare_mask);
    members.optional("write_mask", &StencilState::write_mask);
  });
}

namespace frame_file {
namespace {

// One number stands for itself, and several are a list.
void transfer_constants(Archive& archive, std::map<std::string, std::vector<double>>& constants) {
  std::vector<std::string> names;
  for (const auto& each : constants) names.push_back(each.first);
  archive.map(names, [&](const std::string& name) {
    std::vector<double>& values = constants[name];
    archive.untagged(
        values.size() != 1, 2, [](Archive::Kind kind) { return kind == Archive::Kind::array; },
        [&](size_t is_list) {
          if (is_list) return list_of(ByType{}, {1, 4})(archive, values);
          if (!archive.is_writing()) values.resize(1);
          archive.number(values[0]);
        });
  });
}

// One number stands for all four channels.
void transfer_blend_constant(Archive& archive, std::array<float, 4>& channels) {
  archive.untagged(
      std::ranges::count(channels, channels[0]) != 4, 2,
      [](Archive::Kind kind) { return kind == Archive::Kind::array; },
      [&](size_t is_list) {
        if (is_list) return transfer(archive, channels);
        transfer(archive, channels[0]);
        if (archive.is_reading()) channels.fill(channels[0]);
      });
}

}  // namespace

template <class Item>
void PlanJson::name(const std::vector<Item>& items, std::string_view kind, int& index) {
  std::string word = static_cast<size_t>(index) < items.size() ? items[index].name : "";
  archive_.string(word);
  if (!archive_.is_reading()) return;
  const auto found = std::ranges::find(items, word, &Item::name);
  if (found == items.end()) archive_.refuse(text("there is no {} \"{:.80}\"", kind, word));
  index = static_cast<int>(found - items.begin());
}

void PlanJson::name_view(int& index) { name(plan_.views, "view", index); }

void PlanJson::describe() {
  constexpr std::array<std::string_view, 5> kOperations{"pass", "copy", "blit", "resolve",
                                                        "dispatch"};
  constexpr Archive::Count kResources{0, limits::kViews};
  archive_.object("plan", plan_, [&](Members<Plan> members) {
    members.optional("repetition", &Plan::repetition, "The plan is one cell of a large frame.");
    members.optional("any_sample_locations", &Plan::any_sample_locations,
                     "Judged as on a device without standardSampleLocations.");
    members.required("images", &Plan::images, "", list_of(ByType{}, kResources));
    members.required("views", &Plan::views, "", list_of(parts(), kResources));
    members.optional("buffers", &Plan::buffers, "", list_of(parts(), kResources));
    members.optional("queries", &Plan::queries, "Of occlusion.", list_of(ByType{}, kResources));
    members.required("operations", &Plan::operations, "In order.",
                     list_of(one_of(kOperations, parts()), {1, limits::kSteps}));
  });
}

void PlanJson::describe(View& view) {
  archive_.object("view", view, [&](Members<View> members) {
    members.required("name", &View::name);
    members.required("image", &View::image, "",
                     [&](Archive&, int& index) { name(plan_.images, "image", index); });
    members.optional("level", &View::level);
    members.optional("layer", &View::layer);
    members.optional("stencil", &View::is_stencil, "It sees the stencil aspect, and not depth.");
    members.optional("format", &View::format, "In place of the image's.");
  });
}

void PlanJson::describe(Buffer& buffer) {
  archive_.object("buffer", buffer, [&](Members<Buffer> members) {
    members.required("name", &Buffer::name);
    members.optional("format", &Buffer::format, "Of what a dispatch writes to it.");
    members.required("entries", &Buffer::entries, "Four 32-bit words each.",
                     [&](Archive& archive, auto& shared) {
                       transfer_shared(archive, shared, [&](auto& rows) { bulk_.rows(rows); });
                     });
  });
}

void PlanJson::describe(Texture& texture) {
  archive_.object("texture", texture, [&](Members<Texture> members) {
    members.required("view", &Texture::view, "", view());
    members.optional("filter", &Texture::filter);
    members.optional("kind", &Texture::kind, "It takes the levels or layers from the view's on.");
    members.optional("between_levels", &Texture::between_levels);
    members.optional("repeats", &Texture::repeats, "Or else it is clamped to its edge.");
    members.optional("compare", &Texture::compare, "Of a shader's value with a texel of depth.");
    members.optional("has_border", &Texture::has_border, "All is 1 beyond its edge.");
  });
}

template <class T>
void PlanJson::invocation_members(Members<T>& members) {
  members.required("program", &Invocation::program, "",
                   [&](Archive&, Program& program) { tables_.refer_to(program); });
  members.optional("constants", &Invocation::constants, "By the names in the program's interface.",
                   transfer_constants);
  members.optional("textures", &Invocation::textures, "", list_of(parts(), {0, limits::kTextures}));
  members.optional("buffer", &Invocation::buffer, "",
                   [&](Archive&, int& index) { name(plan_.buffers, "buffer", index); });
}

void PlanJson::describe(Draw& draw) {
  const auto by_name = [&](Archive&, auto& shared) { tables_.refer_to(shared); };
  archive_.object("draw", draw, [&](Members<Draw> members) {
    invocation_members(members);
    members.required("vertex_program", &Draw::vertex_program, "", by_name);
    members.required("mesh", &Draw::mesh, "", by_name);
    members.optional("targets", &Draw::targets, "By location.",
                     list_of(ByType{}, {0, limits::kColourAttachments}));
    members.optional("blend_constant", &Draw::blend_constant, "", transfer_blend_constant);
    members.optional("depth", &Draw::depth);
    members.optional("stencil", &Draw::stencil);
    members.optional("back_stencil", &Draw::back_stencil, "If it differs.");
    members.optional("cull", &Draw::cull);
    members.optional("clockwise", &Draw::clockwise, "How a front face runs in the picture.");
    members.optional("alpha_to_coverage", &Draw::alpha_to_coverage);
    members.optional("viewport", &Draw::viewport);
    members.optional("scissor", &Draw::scissor);
    members.optional("line_width", &Draw::line_width);
    members.optional("sample_mask", &Draw::sample_mask);
    members.optional("rasterizer_discard", &Draw::rasterizer_discard);
    members.optional("query", &Draw::query, "That counts its samples.",
                     [&](Archive&, int& index) { name(plan_.queries, "query", index); });
  });
}

void PlanJson::describe(ClearRect& clear) {
  archive_.object("clear", clear, [&](Members<ClearRect> members) {
    members.required("view", &ClearRect::view, "", view());
    members.required("area", &ClearRect::area);
    members.required("value", &ClearRect::value);
  });
}

void PlanJson::describe(StepResolve& resolve) {
  archive_.object("step_resolve", resolve, [&](Members<StepResolve> members) {
    members.required("from", &StepResolve::from, "", view());
    members.required("to", &StepResolve::to, "", view());
    members.optional("mode", &StepResolve::mode);
  });
}

void PlanJson::describe(Step& step) {
  constexpr std::array<std::string_view, 2> kCommands{"draw", "clear"};
  archive_.object("step", step, [&](Members<Step> members) {
    members.required("name", &Step::name);
    members.optional("outputs", &Step::outputs, "Views by location.", list_of(view_or_null()));
    members.optional("inputs", &Step::inputs, "Views by input index.", list_of(view_or_null()));
    members.optional("has_depth", &Step::has_depth, "It tests against depth and stencil.");
    members.optional("reads_depth", &Step::reads_depth, "Depth is its last input.");
    members.optional("commands", &Step::commands, "",
                     list_of(one_of(kCommands, parts()), {0, limits::kCommands}));
    members.optional("resolves", &Step::resolves, "They end the step.",
                     list_of(parts(), {0, limits::kColourAttachments + 1}));
  });
}

void PlanJson::describe(Attachment& attachment) {
  archive_.object("attachment", attachment, [&](Members<Attachment> members) {
    members.required("view", &Attachment::view, "", view());
    members.required("load", &Attachment::load);
    members.required("store", &Attachment::store);
    members.optional("clear", &Attachment::clear, "Depth and stencil take the first number.");
  });
}

void PlanJson::describe(Pass& pass) {
  archive_.object("pass", pass, [&](Members<Pass> members) {
    members.required("attachments", &Pass::attachments, "", list_of(parts(), {1, limits::kViews}));
    members.optional("area", &Pass::area, "The render area, if it is not the whole.");
    members.optional("on_chip_samples", &Pass::on_chip_samples, "For render-to-single-sampled.");
    members.optional("view_mask", &Pass::view_mask, "For multiview: a bit for each layer.");
    members.required("steps", &Pass::steps, "", list_of(parts(), {1, limits::kSteps}));
  });
}

template <class T>
void PlanJson::transfer_members(Members<T>& members) {
  members.required("name", &ViewTransfer::name);
  members.required("from", &ViewTransfer::from, "", view());
  members.required("to", &ViewTransfer::to, "", view());
  members.optional("layers", &ViewTransfer::layers, "From each view's own.");
}

void PlanJson::describe(Copy& copy) {
  archive_.object("copy", copy, [&](Members<Copy> members) {
    transfer_members(members);
    members.optional("region", &Copy::region);
  });
}

void PlanJson::describe(Blit& blit) {
  archive_.object("blit", blit, [&](Members<Blit> members) {
    transfer_members(members);
    members.optional("mirrored", &Blit::mirrored, "Along both axes.");
    members.optional("filter", &Blit::filter);
    members.optional("region", &Blit::region);
    members.optional("by_dispatch", &Blit::by_dispatch,
                     "A compute shader writes the target as a storage image.");
  });
}

void PlanJson::describe(Resolve& resolve) {
  archive_.object("resolve", resolve, [&](Members<Resolve> members) {
    transfer_members(members);
    members.optional("region", &Resolve::region);
  });
}

void PlanJson::describe(Dispatch& dispatch) {
  archive_.object("dispatch", dispatch, [&](Members<Dispatch> members) {
    members.required("name", &Dispatch::name);
    invocation_members(members);
    members.required("groups", &Dispatch::groups);
    members.optional("target", &Dispatch::target, "A storage image that it writes.",
                     view_or_null());
  });
}

}  // namespace frame_file
}  // namespace tileproof
