#include "gpu/dependencies.h"

#include <algorithm>

namespace tileproof::gpu {
namespace {

// A later change of layout may wait for the subpass that preserves an attachment, and not its
// writer.
Duties duties_in(const PassShape::Subpass& subpass, uint32_t attachment) {
  Duties duties = subpass.duties_of(attachment);
  duties.is_drawn |= std::ranges::count(subpass.preserved, attachment) > 0;
  return duties;
}

// No more than the attachments that both use call for. It has no stages if there are none.
Barrier narrowest_between(const PassShape& shape, uint32_t from, uint32_t to) {
  Access earlier;
  Access later;
  for (uint32_t index = 0; index < shape.attachments.size(); ++index) {
    const Format format = shape.attachments[index].format;
    const Access first = duties_in(shape.subpasses[from], index).access(format);
    Duties duties = duties_in(shape.subpasses[to], index);
    // It is stored after the change of layout, and no read orders the two.
    duties.is_drawn |= duties.is_input;
    const Access second = duties.access(format);
    if (first.stages == 0 || second.stages == 0) continue;
    earlier |= first;
    later |= second;
  }
  Barrier barrier = Barrier::between(earlier, later);
  barrier.flags = VK_DEPENDENCY_BY_REGION_BIT;
  return barrier;
}

}  // namespace

std::vector<SubpassDependency> dependencies_of(const PassShape& shape) {
  constexpr Barrier kEntering{
      kFragmentStages | kReadingStages,
      kAttachmentWrites | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT,
      kFragmentStages, kAttachmentAccesses};
  constexpr Barrier kLeaving{kFragmentStages, kAttachmentWrites, kReadingStages,
                             VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_SHADER_READ_BIT};
  const bool is_narrow = shape.has_narrow_dependencies;
  std::vector<SubpassDependency> all;
  for (uint32_t to = 0; to < shape.subpasses.size(); ++to) {
    for (uint32_t from = 0; from < to + shape.subpasses[to].self_dependency; ++from) {
      Barrier barrier = is_narrow && from != to ? narrowest_between(shape, from, to)
                                                : feedback_barrier(is_narrow, false);
      if (shape.view_mask) barrier.flags |= VK_DEPENDENCY_VIEW_LOCAL_BIT;
      if (barrier.from_stages != 0) all.push_back({from, to, barrier});
    }
    if (!shape.has_external_dependencies) continue;
    all.push_back({VK_SUBPASS_EXTERNAL, to, kEntering});
    all.push_back({to, VK_SUBPASS_EXTERNAL, kLeaving});
  }
  return all;
}

}  // namespace tileproof::gpu
