#include "gpu/submits.h"

#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

// What an engine keeps for each frame in flight.
struct Slot {
  Slot(const Device& device, const Ways& ways)
      : pool(device, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT),
        submission(pool, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, ways.has_sync2()) {}

  void wait_and_reset() {
    submission.finish();
    pool.device.vk.ResetFences(pool.device, 1, pool.fence.address());
    submission.begin_again();
  }

  CommandPool pool;
  Submission submission;
  std::optional<Encoder> encoder;
};

class Submitter {
 public:
  Submitter(Context& context, FrameResources& resources, const FrameJob& job, Turn& turn)
      : context_(context),
        device_(context.device),
        resources_(resources),
        turn_(turn),
        ways_(job.ways()),
        spans_command_buffers_(job.recording().split == Split::command_buffer),
        frame_(device_, resources, job) {}
  Submitter(const Submitter&) = delete;
  Submitter& operator=(const Submitter&) = delete;
  // After an error, what was posted may still run.
  ~Submitter() {
    if (!posted_.empty()) posted_.back().submission.abandon();
    if (!slots_.empty()) slots_.back().submission.abandon();
  }

  Capture run(const StripReader& reader) {
    const bool runs_again = ways_.submits != way::Submits::once;
    if (runs_again) turn_.take();
    const KnownFalseAlarm earlier_buffers_reads(
        ways_.has_events() &&
            (spans_command_buffers_ || (runs_again && ways_.memory == way::Memory::aliased)),
        {"SYNC-HAZARD-WRITE-AFTER-READ"});
    if (ways_.submits == way::Submits::in_flight) {
      post_frames_in_flight();
    } else if (runs_again) {
      post_twice();
    }
    return frame_.run_and_read_back(context_.passes, turn_, reader, [&](Encoder& encoder) {
      if (runs_again) return;
      frame_.record_poison(encoder);
      frame_.record_operations(encoder);
    });
  }

 private:
  template <class Body>
  const Submission& record(VkCommandBufferUsageFlags usage, Body body) {
    Recorded& next = posted_.emplace_back(device_, resources_, context_.passes, usage, ways_);
    body(next.encoder);
    next.submission.end();
    resources_.uploads.flush();
    return next.submission;
  }

  // Both poisons leave the images in the same layouts, so the frame's barriers fit either.
  void post_twice() {
    const bool is_simultaneous = ways_.submits == way::Submits::simultaneous;
    const Submission& poison = record(0, [&](Encoder& encoder) {
      frame_.record_poison(encoder);
      encoder.full_barrier();
    });
    const Submission& poison_again = record(0, [&](Encoder& encoder) {
      frame_.record_fresh_start(encoder);
      encoder.full_barrier();
    });
    const Submission& work =
        record(is_simultaneous ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0,
               [&](Encoder& encoder) { frame_.record_operations(encoder); });
    poison.post();
    is_simultaneous ? work.post() : work.run();
    poison_again.post();
    work.post();
  }

  // Each but the last ends in poison, so that the last is needed. The third takes the first's slot.
  void post_frames_in_flight() {
    constexpr size_t kFrames = 3;
    constexpr size_t kSlots = 2;
    for (size_t number = 0; number < kFrames; ++number) {
      Slot& slot = number < kSlots ? slots_.emplace_back(device_, ways_) : slots_[number % kSlots];
      if (slot.encoder) slot.wait_and_reset();
      Encoder& encoder =
          slot.encoder.emplace(device_, resources_, context_.passes, slot.submission, ways_);
      if (number == 0) frame_.record_poison(encoder);
      frame_.record_operations(encoder);
      Signals signals{.wait = number == 0 ? VkSemaphore{} : semaphores_.back().get(),
                      .fence = slot.pool.fence};
      if (number + 1 < kFrames) {
        frame_.record_fresh_start(encoder);
        const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
        signals.signal = semaphores_.emplace_back(TILEPROOF_CREATE(device_, Semaphore, info));
      }
      slot.submission.end();
      resources_.uploads.flush();
      slot.submission.post(signals);
    }
  }

  Context& context_;
  const Device& device_;
  FrameResources& resources_;
  Turn& turn_;
  const Ways& ways_;
  const bool spans_command_buffers_;
  DeviceFrame frame_;
  std::vector<Handle<VkSemaphore>> semaphores_;
  std::deque<Recorded> posted_;
  std::deque<Slot> slots_;
};

}  // namespace

Capture submit_frame(Context& context, FrameResources& resources, const FrameJob& job, Turn& turn,
                     const StripReader& reader) {
  return Submitter(context, resources, job, turn).run(reader);
}

}  // namespace tileproof::gpu
