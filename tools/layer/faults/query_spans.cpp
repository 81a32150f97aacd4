// Occlusion queries, by what happens while they are active.
#include "commands.h"
#include "fault.h"

namespace tileproof::layer {
namespace {

using enum Kind;

const Faults faults{
    // After VK-GL-CTS's pull request 539, on MoltenVK.
    {"query_across_subpasses_is_zero",
     wrong,
     "vkGetQueryPoolResults gives 0 for a query that spans several subpasses or passes.",
     {.query_result =
          [](const OcclusionQuery& query, uint64_t& samples) {
            return set_if(query.subpasses_begun > 1, samples, 0);
          }}},

    // queries#queries-occlusion: any value but 0 will do, if a sample passed.
    {"imprecise_query_needs_depth_writes",
     wrong,
     "vkGetQueryPoolResults gives 0 for an imprecise query whose last draw tests depth and does "
     "not write it.",
     {.query_result =
          [](const OcclusionQuery& query, uint64_t& samples) {
            return set_if(!(query.flags & VK_QUERY_CONTROL_PRECISE_BIT) && query.only_tested_depth,
                          samples, 0);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
