// Loads, stores and draws that go wrong only in a pass whose render area spans several large bins.
#include "bins.h"
#include "fault.h"
#include "pipeline.h"
#include "saved_contents.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool spoil_seam(Recorder& recorder, Attachment& attachment) {
  const VkImageAspectFlags kept =
      attachment.surface.aspects &
      aspects_with(VK_ATTACHMENT_STORE_OP_STORE, attachment.store, attachment.stencil_store);
  VkRect2D line = past_first_seam(recorder.pass);
  if (!kept || is_empty(line)) return false;
  (line.offset.x > recorder.pass.area.offset.x ? line.extent.width : line.extent.height) = 1;
  recorder.scribble(attachment.surface, attachment.layout_after, line, kept);
  return true;
}

bool load_neighbour(Recorder& recorder, Attachment& attachment) {
  const VkRect2D last = last_bin(recorder.pass);
  const VkExtent2D bin = bin_size(recorder.pass);
  const int source = last.offset.x - static_cast<int>(bin.width);
  if (!loads(attachment) || is_empty(last) || last.extent.width == bin.width || source < 0) {
    return false;
  }
  recorder.move(attachment.surface, attachment.layout_before, {source, last.offset.y}, last);
  return true;
}

bool shift_resolve(Recorder& recorder, Attachment& attachment) {
  const VkRect2D last = last_bin(recorder.pass);
  if (!attachment.resolve_target || !stores(attachment) || last.extent.height < 2) return false;
  recorder.move(attachment.surface, attachment.layout_after, last.offset,
                between(last.offset.x, last.offset.y + 1, right_of(last), bottom_of(last)));
  return true;
}

bool store_whole_bins(Recorder& recorder, Attachment& attachment) {
  const Pass& pass = recorder.pass;
  const VkRect2D bins =
      overlap(in_whole_cells(pass.area, bin_size(pass)), attachment.surface.whole());
  return is_binned(pass) && clears(attachment) && stores(attachment) &&
         spill_over(recorder, attachment, bins, attachment.clear);
}

bool clear_one_bin(Recorder& recorder, ClearCommand& clear) {
  bool cut = false;
  for (VkClearRect& layers : clear.rects) {
    const VkRect2D first = overlap(layers.rect, bin_at(recorder.pass, layers.rect.offset));
    cut |= !around(first, layers.rect).empty();
    layers.rect = first;
  }
  return cut;
}

bool has_tile_signatures(const Recorder& recorder, const Attachment& attachment) {
  const Format format = describe(attachment.format);
  return is_binned(recorder.pass) && loads(attachment) && stores(attachment) &&
         attachment.samples == 1 && format.total_bits() == 32 && format.bits[3] == 8;
}

bool wrap_position_at_bins(Pipeline& pipeline) {
  Shader& shader = pipeline.fragment;
  const auto is_position = [&](Id variable) {
    return shader.decoration(variable, spv::Decoration::BuiltIn) == word(spv::BuiltIn::FragCoord);
  };
  const uint32_t sides[] = {pipeline.bin.width, pipeline.bin.height};
  return shader.map_results([&](Code& code, const Instruction& load, Value value) {
    if (load.op != Op::OpLoad) return Value{};
    const auto wrap = [&](Value coordinate, uint32_t axis) {
      return code.binary(Op::OpFMod, coordinate, static_cast<float>(sides[axis]));
    };
    if (is_position(load.operands[0])) {
      for (const uint32_t axis : {0, 1}) {
        value = code.with_lane(value, axis, wrap(code.lane(value, axis), axis));
      }
      return value;
    }
    const Instruction chain = shader.definition(load.operands[0]);
    if (chain.op != Op::OpAccessChain || !is_position(chain.operands[0])) return Value{};
    const Instruction axis = shader.definition(chain.operands[1]);
    return axis.op == Op::OpConstant && axis.operands[0] < 2 ? wrap(value, axis.operands[0])
                                                             : Value{};
  });
}

const Faults faults{
    {"bin_seam",
     wrong,
     "In all that a pass stores, the line of pixels just past its first seam is junk.",
     {.after_pass = spoil_seam}},

    {"last_bin_loads_neighbour",
     wrong,
     "A last bin that is narrower than the others is loaded from one bin to its left.",
     {.before_pass = load_neighbour}},

    {"last_bin_resolves_a_row_down",
     wrong,
     "The resolve of the last bin lands one row too low.",
     {.after_pass = shift_resolve}},

    {"render_area_rounded_to_bins",
     wrong,
     "A pass of several bins clears and stores them whole, beyond its render area.",
     {.after_pass = store_whole_bins}},

    {"clear_rect_stops_at_seam",
     wrong,
     "vkCmdClearAttachments clears only the bin in which a rectangle starts.",
     {.clear = clear_one_bin}},

    {"tile_signature_ignores_alpha",
     wrong,
     "In a pass of several bins, a loaded RGBA8 tile is not stored if only its alpha changed.",
     {.own_descriptors = true,
      .before_pass = [](Recorder& r,
                        Attachment& a) { return save_if(has_tile_signatures(r, a), r, a); },
      .after_pass =
          [](Recorder& r, Attachment& a) {
            if (was_saved(a)) keep_old_tiles(r, a, a.saved, 0x00FFFFFF);
            return was_saved(a);
          }}},

    {"draw_culled_from_last_bin",
     wrong,
     "The last bin's visibility stream loses every 32nd draw of the pass.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            return r.of_pass.draws % 32 == 31 && r.divert(draw, last_bin(r.pass), VK_NULL_HANDLE);
          }}},

    {"bin_store_leaks_depth_state",
     wrong,
     "Past the first seam, a pass's first draw writes no depth: a bin's store left that off.",
     {.twin =
          [](Pipeline& p) {
            return set_if(true, p.depth.depthWriteEnable, VK_FALSE) ||
                   p.dynamic_states.has(VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE);
          },
      .draw =
          [](Recorder& r, DrawCommand& draw) {
            if (r.of_pass.draws > 0 || !draw.state.writes_depth()) return false;
            draw.edit_stand_in = [](State& state) { state.depth_write = VK_FALSE; };
            return r.use_twin(draw, past_first_seam(r.pass));
          }}},

    {"frag_coord_relative_to_bin",
     wrong,
     "In the last bin, gl_FragCoord counts from the bin's corner.",
     {.twin = wrap_position_at_bins,
      .draw = [](Recorder& r, DrawCommand& draw) { return r.use_twin(draw, last_bin(r.pass)); }}},
};

}  // namespace
}  // namespace tileproof::layer
