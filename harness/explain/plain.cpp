#include "explain/plain.h"

#include <algorithm>

#include "explain/edits.h"
#include "plan/additions.h"
#include "plan/link.h"
#include "plan/probe.h"
#include "program/meanings.h"
#include "program/probes.h"
#include "program/tree/builder.h"

namespace tileproof::explain {
namespace {

constexpr const char* kInspectorsRemark = "every bit of the inputs";

Effect plain_effect_of(const Program& program) {
  const Effect effect = program.meaning().effect;
  return effect == Effect::alpha_test ? Effect::discard : effect;
}

bool can_show_texture(const Plan& plan, const Draw& draw) {
  if (draw.textures.empty() || draw.mesh->corner_count() < 3) return false;
  const Texture& texture = draw.textures[0];
  return !texture.compare && plan.image_of(texture.view).samples == 1 &&
         !info(plan.format_of(texture.view)).is_integer();
}

Mesh with_texture_coordinates(Mesh mesh) {
  for (size_t v = 0; v < mesh.vertices.size(); ++v) {
    const Vec4 clip = mesh.clip_position(v);
    const auto along = [&](int axis) {
      return static_cast<float>(std::clamp(clip[axis] / clip[3] * 0.51 + 0.503, -4.0, 4.0));
    };
    mesh.vertices[v].normal = {along(0), along(1), 1};
  }
  return mesh;
}

double codes_in(const Channel& channel) {
  if (channel.is_float()) return 1024;
  return all_ones(channel.bits - (channel.numeric == Numeric::snorm));
}

}  // namespace

bool is_inspector(const Program& program) {
  const Meaning& meaning = program.meaning();
  if (!meaning.tree) return meaning.name == kInspectorsRemark;
  const tree::Block& main = meaning.tree->main();
  return !main.empty() && (*meaning.tree)[main[0]].words == kInspectorsRemark;
}

bool is_plain(const Program& program) {
  constexpr std::array kNames{"paint",    "fold",     "gather",       "copy", "sample",
                              "shadowed", "textured", "read_samples", "mesh"};
  return std::ranges::count(kNames, program.meaning().name) > 0 || is_inspector(program);
}

bool is_plain(const Draw& draw) { return is_plain(draw.program) && is_plain(draw.vertex_program); }

Program inspector(const Plan& plan, const Pass& pass, const Step& step) {
  using tree::Kind;
  using tree::Value;
  tree::Builder b(interface_in(plan, pass, step, {}, true));
  b.remark(kInspectorsRemark);
  Value sum = b.constant(tree::uint(), 1);
  const std::vector<int> views = plan.views_read(pass, step);
  for (int input = 0; input < std::ssize(views); ++input) {
    if (views[input] == kUnused) continue;
    const FormatInfo& format = info(plan.format_of(views[input]));
    const Value texel = b.read(b.attachment(input));
    for (int c = 0; c < format.channel_count; ++c) {
      const Value own = format.has_depth ? texel * 251 : texel[c];
      const Value code =
          format.is_integer() ? own
          : format.has_depth
              ? own.to(Kind::uint)
              : (own * codes_in(format.channels[c]) + 0.5).to(Kind::sint).bits_as(Kind::uint);
      sum = (sum + code) * 0x45d9f3b;
      sum = sum ^ (sum >> 15);
    }
  }
  for (int location = 0; location < std::ssize(step.outputs); ++location) {
    if (step.outputs[location] == kUnused) continue;
    const Value digits = (sum >> b.constant(tree::uint(4), {8, 12, 16, 20})) & 3;
    const bool is_integer = b.interface().outputs[location] == Scalar::integer;
    b.output(location).set(is_integer ? digits : digits.to(Kind::real) * 0.3125);
  }
  return b.finish();
}

void make_plain(const Plan& plan, Draw& draw, Plainness how) {
  const bool reads = draw.program.interface().reads_attachments();
  const bool is_textured = !reads && how != Plainness::untextured && can_show_texture(plan, draw);
  const Effect effect = plain_effect_of(draw.program);
  if (draw.vertex_program.meaning().tree) {
    const bool is_invariant = draw.vertex_program.meaning().style == kInvariantStyle;
    draw.vertex_program = mesh_program(is_invariant ? kInvariantStyle : "");
  }
  draw.buffer = kUnused;
  draw.constants.clear();
  draw.textures.resize(is_textured);
  if (is_textured) {
    draw.program = Program::wanted({"textured"});
    draw.mesh = with_texture_coordinates(*draw.mesh);
  } else if (reads) {
    draw.program =
        Program::wanted_reader({how == Plainness::all_bits ? kInspectorsRemark : "gather"});
  } else {
    const std::string style(how == Plainness::all_bits ? kNoiseStyle : "");
    draw.program = Program::wanted({.name = "paint", .effect = effect, .style = style});
  }
}

void make_plain(Frame& frame, Plainness how, const std::function<bool(const Program&)>& is_meant) {
  const auto must_go = [&](const Program& program) {
    return !is_plain(program) && is_meant(program);
  };
  // The programs of a packed G-buffer make sense only together.
  const bool unpacks = any_draw(frame.plan, [&](const Draw& draw) {
    return draw.program.meaning().packing && must_go(draw.program);
  });
  for_each_draw(frame.plan, [&](Draw& draw) {
    if (must_go(draw.program) || must_go(draw.vertex_program) ||
        (unpacks && draw.program.meaning().packing)) {
      make_plain(frame.plan, draw, how);
    }
  });
  for (Operation& operation : frame.plan.operations) {
    const auto* dispatch = std::get_if<Dispatch>(&operation);
    if (dispatch && must_go(dispatch->program)) drop(operation);
  }
  if (unpacks) frame.checks.claims.clear();
}

void make_plain(Frame& frame, Plainness how) {
  make_plain(frame, how, [](const Program&) { return true; });
}

Mesh plain_mesh(Cover cover, float depth) {
  using Corners = std::array<std::array<float, 2>, 3>;
  constexpr std::array<Corners, 4> kCorners{{{{{-1, -1}, {-1, 3}, {3, -1}}},
                                             {{{-0.97F, -0.93F}, {-0.41F, 0.98F}, {0.96F, -0.33F}}},
                                             {{{-1, -1}, {-1, -0.37F}, {-0.33F, -1}}},
                                             {{{1, 1}, {1, 0.37F}, {0.33F, 1}}}}};
  Mesh mesh;
  for (const auto& [x, y] : kCorners[static_cast<size_t>(cover)])
    mesh.vertices.push_back({{x, y, depth}});
  return mesh;
}

Draw plain_draw(Cover cover) { return draw_of(Program::wanted({"paint"}), plain_mesh(cover)); }

Frame plainest_frame(Path path) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .size = {32, 32}});
  probe.add_step({probe.paint(plain_mesh(Cover::half))});
  Frame frame = probe.frame();
  frame.path = path;
  return frame;
}

}  // namespace tileproof::explain
