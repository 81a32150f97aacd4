#include "gpu/turns.h"

#include "base/activity.h"
#include "base/clock.h"
#include "base/text.h"

namespace tileproof::gpu {

// It is not worth waiting for a turn: the next frame can make the mark.
void SharedQueue::end_captured_frame() {
  owes_mark_ = true;
  Turn turn(*this);
  try {
    turn.take_if_free();
  } catch (const DeviceLost& error) {
    turn.lose(error);
  }
}

void Turn::take() {
  if (!lock_) {
    const double start = now();
    lock_.lock();
    seconds_waited_ += now() - start;
  }
  if (queue_.loss_) throw DeviceLost(*queue_.loss_);
  begin();
}

void Turn::take_if_free() {
  if (lock_.try_lock() && !queue_.loss_) begin();
}

void Turn::begin() {
  if (takers_++ > 0) return;
  queue_.case_on_gpu_ = activity().case_index.load();
  if (queue_.owes_mark_.exchange(false)) queue_.marker_.mark();
}

void Turn::give_back() {
  if (--takers_ == 0) release();
}

void Turn::release() {
  if (!lock_) return;
  if (!queue_.loss_) queue_.case_on_gpu_ = -1;
  lock_.unlock();
}

void Turn::lose(const DeviceLost& error) {
  if (!lock_) lock_.lock();
  if (!queue_.loss_) {
    queue_.case_on_gpu_ = activity().case_index.load();
    const std::string details = queue_.device_.describe_fault();
    queue_.loss_ =
        details.empty() ? error : DeviceLost(text("{}: {}", error.what(), details), error.call);
  }
  throw DeviceLost(*queue_.loss_);
}

}  // namespace tileproof::gpu
