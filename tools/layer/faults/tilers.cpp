// Simulated tilers: subpass merging with its feedback, and what `tileproof measure` reads.
#include <cstdio>
#include <cstring>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using Feedback = VkRenderPassSubpassFeedbackInfoEXT;

constexpr auto merged = VK_SUBPASS_MERGE_STATUS_MERGED_EXT;
constexpr auto disallowed = VK_SUBPASS_MERGE_STATUS_DISALLOWED_EXT;
constexpr size_t most_attachments = 8;
constexpr VkPipelineStageFlags2 framebuffer_stages =
    VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT |
    VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;

// What a run of subpasses would hold in tile memory at once.
struct Footprint {
  size_t colours = 0;
  size_t depths = 0;
  int colour_bits = 0;
  VkSampleCountFlags sample_counts = 0;
};

Footprint footprint(const Pass& pass, size_t first, size_t last) {
  Footprint total;
  for (uint32_t index = 0; index < pass.attachments.size(); ++index) {
    bool used = false;
    for (size_t i = first; i <= last; ++i) {
      const Subpass& subpass = pass.subpasses[i];
      used |= contains(subpass.colours, index) || contains(subpass.inputs, index) ||
              subpass.depth == index;
    }
    if (!used) continue;
    const Attachment& attachment = pass.attachments[index];
    total.sample_counts |= attachment.samples;
    if (is_colour(attachment.format)) {
      ++total.colours;
      total.colour_bits += describe(attachment.format).total_bits() * attachment.samples;
    } else {
      ++total.depths;
    }
  }
  return total;
}

// Whether subpass `next` joins the run that starts at `first`, and why.
Feedback try_merging(const Pass& pass, uint32_t first, uint32_t next, int budget) {
  const Subpass& subpass = pass.subpasses[next];
  if (pass.disallows_merging) return {disallowed, "The render pass disallows merging"};
  if (subpass.disallows_merging) return {disallowed, "The subpass disallows merging"};
  if (pass.subpasses.size() == 1) {
    return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_SINGLE_SUBPASS_EXT, "There is only one subpass"};
  }
  if (next == 0) {
    return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_UNSPECIFIED_EXT, "No subpass comes before it"};
  }
  if (budget == 0) {
    return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_UNSPECIFIED_EXT, "Merging is turned off"};
  }
  if (subpass.view_mask != pass.subpasses[first].view_mask) {
    return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_VIEWS_MISMATCH_EXT, "The view masks differ"};
  }
  for (const auto& [from, to, stages, by_region] : pass.dependencies) {
    if (to == next && from >= first && from < next &&
        (!by_region || (stages & ~framebuffer_stages))) {
      return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_DEPENDENCIES_EXT,
              "A dependency reaches beyond the pixel"};
    }
  }
  for (uint32_t i = first; i < next; ++i) {
    for (const uint32_t target : pass.subpasses[i].resolves) {
      if (target == unused || !contains(subpass.inputs, target)) continue;
      return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_RESOLVE_ATTACHMENT_REUSE_EXT,
              "It reads an earlier subpass's resolve attachment"};
    }
  }
  const Footprint needs = footprint(pass, first, next);
  if (needs.sample_counts & (needs.sample_counts - 1)) {
    return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_SAMPLES_MISMATCH_EXT, "The sample counts differ"};
  }
  if (needs.depths > 1) {
    return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_DEPTH_STENCIL_COUNT_EXT,
            "There is more than one depth attachment"};
  }
  if (needs.colours > most_attachments) {
    return {VK_SUBPASS_MERGE_STATUS_NOT_MERGED_TOO_MANY_ATTACHMENTS_EXT,
            "There are more than 8 colour and input attachments"};
  }
  Feedback feedback{needs.colour_bits <= budget
                        ? merged
                        : VK_SUBPASS_MERGE_STATUS_NOT_MERGED_INSUFFICIENT_STORAGE_EXT};
  std::snprintf(feedback.description, sizeof feedback.description,
                "It needs %d bits of colour per pixel, and a tile holds %d", needs.colour_bits,
                budget);
  return feedback;
}

template <int budget>
bool merge(const Pass& pass, MergeReport& report) {
  report = {};
  uint32_t first = 0;
  for (uint32_t i = 0; i < pass.subpasses.size(); ++i) {
    Feedback& feedback = report.subpasses.emplace_back(try_merging(pass, first, i, budget));
    if (feedback.subpassMergeStatus != merged) {
      first = i;
      ++report.count;
    }
    feedback.postMergeIndex = report.count - 1;
  }
  return true;
}

bool offer_feedback(Offer& offer) {
  offer.add(VK_EXT_SUBPASS_MERGE_FEEDBACK_EXTENSION_NAME);
  return false;
}

bool enable_feedback(VkBaseOutStructure& link) {
  if (auto* features = as<VkPhysicalDeviceSubpassMergeFeedbackFeaturesEXT>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBPASS_MERGE_FEEDBACK_FEATURES_EXT)) {
    features->subpassMergeFeedback = VK_TRUE;
  }
  return false;
}

template <int budget>
constexpr Hooks tiler_of{.offer = offer_feedback, .query = enable_feedback, .merge = merge<budget>};

constexpr VkTilePropertiesQCOM tile_properties{
    VK_STRUCTURE_TYPE_TILE_PROPERTIES_QCOM, nullptr, {96, 64, 1}, {0, 0}, {0, 0}};

VkResult framebuffer_tiles(VkDevice, VkFramebuffer, uint32_t* count, VkTilePropertiesQCOM* out) {
  return enumerate({tile_properties}, count, out);
}

VkResult rendering_tiles(VkDevice, const VkRenderingInfo*, VkTilePropertiesQCOM* out) {
  *out = tile_properties;
  return VK_SUCCESS;
}

// Real copies, so that timestamps and the wall clock agree.
bool spill(Recorder& recorder, Attachment& attachment) {
  constexpr int round_trips = 24;
  const Pass& pass = recorder.pass;
  if (footprint(pass, 0, pass.subpasses.size() - 1).colour_bits <= 256) return false;
  const Surface there = recorder.save(attachment.surface, attachment.layout_after);
  const Surface back = recorder.save(there, VK_IMAGE_LAYOUT_GENERAL);
  for (int i = 0; i < round_trips; ++i) recorder.copy(there, back, pass.area);
  return true;
}

const Intercepts intercepts{
    {"vkGetFramebufferTilePropertiesQCOM", framebuffer_tiles, Origin::simulated},
    {"vkGetDynamicRenderingTilePropertiesQCOM", rendering_tiles, Origin::simulated},
};

const Faults faults{
    {"tiler_128", tiler, "Merges subpasses up to 128 bits of colour per pixel, with feedback.",
     tiler_of<128>},
    {"tiler_256", tiler, "Merges subpasses up to 256 bits of colour per pixel, with feedback.",
     tiler_of<256>},
    {"tiler_never_merges", legal, "Offers merge feedback and never merges.", tiler_of<0>},

    {"tiler_contradicts",
     wrong,
     "A subpass is reported as merged, yet gets an index of its own.",
     {.with = "tiler_256",
      .merge =
          [](const Pass&, MergeReport& report) {
            bool changed = false;
            for (uint32_t i = 0; i < report.subpasses.size(); ++i) {
              changed |= set_if(true, report.subpasses[i].postMergeIndex, i);
            }
            return changed;
          }}},

    {"tiler_miscounts",
     wrong,
     "The subpass count after merging is the count before it.",
     {.with = "tiler_256",
      .merge =
          [](const Pass& pass, MergeReport& report) {
            return set_if(true, report.count, pass.subpasses.size());
          }}},

    {"tiler_ignores_pass_disallow",
     wrong,
     "disallowMerging is ignored on a render pass.",
     {.with = "tiler_256",
      .merge =
          [](const Pass& pass, MergeReport& report) {
            Pass heard = pass;
            return set_if(true, heard.disallows_merging, false) && merge<256>(heard, report);
          }}},

    {"tiler_ignores_subpass_disallow",
     wrong,
     "disallowMerging is ignored on a subpass.",
     {.with = "tiler_256",
      .merge =
          [](const Pass& pass, MergeReport& report) {
            Pass heard = pass;
            bool changed = false;
            for (Subpass& s : heard.subpasses) changed |= set_if(true, s.disallows_merging, false);
            return changed && merge<256>(heard, report);
          }}},

    {"tiler_spreads_disallow",
     wrong,
     "disallowMerging on one subpass marks every subpass as disallowed.",
     {.with = "tiler_256",
      .merge =
          [](const Pass& pass, MergeReport& report) {
            Pass heard = pass;
            bool changed = false;
            for (const Subpass& s : pass.subpasses) {
              changed |= set_if(s.disallows_merging, heard.disallows_merging, true);
            }
            return changed && merge<256>(heard, report);
          }}},

    {"tiler_merges_single_subpass",
     wrong,
     "The only subpass of a pass is reported as merged.",
     {.with = "tiler_256",
      .merge =
          [](const Pass& pass, MergeReport& report) {
            auto& status = report.subpasses[0].subpassMergeStatus;
            return set_if(pass.subpasses.size() == 1 && status != disallowed, status, merged);
          }}},

    {"tiler_unterminated_description",
     wrong,
     "The last subpass's description has no final NUL.",
     {.with = "tiler_256",
      .merge =
          [](const Pass&, MergeReport& report) {
            std::memset(report.subpasses.back().description, '.', VK_MAX_DESCRIPTION_SIZE);
            return true;
          }}},

    {"tiler_loses_merged_tile",
     wrong,
     "The middle 16×16 tile of the first colour attachment is lost on entering a merged subpass.",
     {.with = "tiler_256",
      .subpass_end =
          [](Recorder& r) {
            const auto [offset, extent] = r.pass.area;
            const uint32_t next = r.subpass_index + 1;
            if (next == r.pass.subpasses.size() || !r.pass.subpasses[next].merged ||
                r.subpass().colours.empty() || r.subpass().colours[0] == unused ||
                extent.width < 32 || extent.height < 32) {
              return false;
            }
            const VkOffset2D middle{offset.x + static_cast<int>(extent.width / 2),
                                    offset.y + static_cast<int>(extent.height / 2)};
            r.fill(0, {{middle, {16, 16}}}, {});
            return true;
          }}},

    {"qcom_tile_properties",
     tiler,
     "Offers VK_QCOM_tile_properties, with tiles of 96×64.",
     {.offer =
          [](Offer& offer) {
            offer.add("VK_QCOM_tile_properties");
            return true;
          },
      .query =
          [](VkBaseOutStructure& link) {
            auto* features = as<VkPhysicalDeviceTilePropertiesFeaturesQCOM>(
                link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TILE_PROPERTIES_FEATURES_QCOM);
            return features && set_if(true, features->tileProperties, VK_TRUE);
          }}},

    {"perf_counters",
     tiler,
     "Offers VK_KHR_performance_query: four counters in two passes, under the profiling lock.",
     {.offer =
          [](Offer& offer) {
            offer.add(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
            return true;
          },
      .query =
          [](VkBaseOutStructure& link) {
            if (auto* features = as<VkPhysicalDevicePerformanceQueryFeaturesKHR>(
                    link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR)) {
              features->performanceCounterQueryPools = VK_TRUE;
              features->performanceCounterMultipleQueryPools = VK_FALSE;
            }
            auto* properties = as<VkPhysicalDevicePerformanceQueryPropertiesKHR>(
                link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR);
            return properties && set_if(true, properties->allowCommandBufferQueryCopies, VK_FALSE);
          },
      .submit =
          [](Submission& submission) {
            run_counter_commands(submission);
            return false;
          }}},

    {"tiler_spills_256",
     slow,
     "Gives no feedback, but passes over 256 bits of colour per pixel take much longer.",
     {.after_pass = spill}},

    {"slow_30",
     slow,
     "Submitted work takes 30% longer, by timestamps and by the wall clock.",
     {.waited =
          [](Device& device, uint64_t, VkResult& result) {
            if (result != VK_SUCCESS || !device.submitted_at) return false;
            // Sleeping would overshoot a frame that takes less than a millisecond.
            const int64_t until =
                device.submitted_at + (nanoseconds_now() - device.submitted_at) * 13 / 10;
            while (nanoseconds_now() < until) sched_yield();
            return true;
          },
      .timestamp = [](uint64_t& ticks) { return set_if(true, ticks, ticks + ticks / 10 * 3); }}},
};

}  // namespace
}  // namespace tileproof::layer
