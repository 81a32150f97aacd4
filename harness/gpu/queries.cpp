#include "gpu/queries.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "base/bytes.h"

namespace tileproof::gpu {
namespace {

constexpr int kMostMilliseconds = 1000;
constexpr VkQueryResultFlags kWhenDone =
    VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;

}  // namespace

Queries::Queries(const Device& device, HostArena& downloads, const Plan& plan)
    : device_(device), downloads_(downloads), plan_(plan) {
  for (const Pass* pass : plan.passes()) {
    for (const Step& step : pass->steps) {
      for (const Draw* draw : step.draws())
        capacity_ += draw->query == kUnused ? 0 : count_of(pass->view_indices());
    }
  }
  if (capacity_ == 0) return;
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_OCCLUSION,
                                   .queryCount = capacity_};
  pool_ = TILEPROOF_CREATE(device, QueryPool, info);
  copies_ = downloads.take(capacity_ * sizeof(Copied));
  std::memset(copies_.data, 0, copies_.size);
  downloads.flush(copies_);
}

void Queries::record_reset(Encoder& encoder) {
  if (capacity_ == 0) return;
  query_of_slot_.clear();
  encoder.record(&DeviceTable::CmdResetQueryPool, pool_.get(), 0, capacity_);
  // Which reads as not available.
  encoder.record(&DeviceTable::CmdFillBuffer, copies_.buffer, copies_.offset, copies_.size, 0);
}

uint32_t Queries::begin(const Encoder& encoder, int query, const Pass& pass) {
  const std::scoped_lock lock(mutex_);
  const uint32_t slot = count_of(query_of_slot_);
  query_of_slot_.resize(slot + pass.view_indices().size(), query);
  encoder.record(&DeviceTable::CmdBeginQuery, pool_.get(), slot,
                 plan_.queries[query].is_precise ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
  return slot;
}

void Queries::end(const Encoder& encoder, uint32_t slot) const {
  encoder.record(&DeviceTable::CmdEndQuery, pool_.get(), slot);
}

void Queries::record_copies(Encoder& encoder) const {
  if (query_of_slot_.empty()) return;
  const auto copy = [&](size_t member, VkQueryResultFlags width) {
    encoder.barrier({VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                     VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT});
    encoder.record(&DeviceTable::CmdCopyQueryPoolResults, pool_.get(), 0, count_of(query_of_slot_),
                   copies_.buffer, copies_.offset + member, sizeof(Copied), kWhenDone | width);
  };
  copy(offsetof(Copied, wide), VK_QUERY_RESULT_64_BIT);
  copy(offsetof(Copied, narrow), 0);
}

std::vector<QueryCounts> Queries::counts() const {
  std::vector<QueryCounts> sums(plan_.queries.size());
  if (query_of_slot_.empty()) return sums;
  std::vector<Result<uint64_t>> by_host(query_of_slot_.size());
  std::vector<Copied> copies(by_host.size());
  downloads_.invalidate(copies_);
  std::memcpy(copies.data(), copies_.data, copies.size() * sizeof(Copied));
  // The driver's own wait would not end for a query that the device never finished. The host may
  // learn of one a little later than the device's copy did.
  const bool is_due =
      std::ranges::all_of(copies, [](const Copied& each) { return each.wide.is_available != 0; });
  const auto read = [&] {
    return device_.vk.GetQueryPoolResults.unchecked(
        device_, pool_, 0, count_of(by_host), by_host.size() * sizeof by_host[0], by_host.data(),
        sizeof by_host[0], VK_QUERY_RESULT_WITH_AVAILABILITY_BIT | VK_QUERY_RESULT_64_BIT);
  };
  VkResult status = read();
  for (int waited = 0; status == VK_NOT_READY && is_due && waited < kMostMilliseconds; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    status = read();
  }
  if (status != VK_NOT_READY) check(status, "vkGetQueryPoolResults");
  for (size_t slot = 0; slot < by_host.size(); ++slot) {
    // An imprecise count may be any number, and a sum of those must not come round to 0.
    const auto add = [&](QueryRoute route, const auto& result) {
      if (Scribe* scribe = device_.scribe) {
        const auto* first =
            route == QueryRoute::host ? bytes_of(by_host).data() : bytes_of(copies).data();
        const size_t offset = reinterpret_cast<const uint8_t*>(&result) - first;
        scribe->note_count(
            route == QueryRoute::host ? nullptr : copies_.data,
            {query_of_slot_[slot], static_cast<int>(route), offset, sizeof result.count});
      }
      uint64_t& sum = sums[query_of_slot_[slot]][static_cast<size_t>(route)];
      sum = sum == kNoCount || !result.is_available
                ? kNoCount
                : sum + std::min<uint64_t>(result.count, kNoCount - 1 - sum);
    };
    add(QueryRoute::host, by_host[slot]);
    add(QueryRoute::copy64, copies[slot].wide);
    add(QueryRoute::copy32, copies[slot].narrow);
  }
  return sums;
}

}  // namespace tileproof::gpu
