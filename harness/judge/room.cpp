#include "judge/room.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

namespace tileproof {
namespace {

struct Room {
  std::mutex mutex;
  std::condition_variable was_left;
  bool is_taken = false;
  Size last_size;
  std::vector<Size> waiting;
};

Room& the_room() {
  static Room room;
  return room;
}

}  // namespace

RoomForLargeFrame::RoomForLargeFrame(Size size) {
  Room& room = the_room();
  std::unique_lock lock(room.mutex);
  room.waiting.push_back(size);
  room.was_left.wait(lock, [&] {
    return !room.is_taken &&
           (size == room.last_size || std::ranges::count(room.waiting, room.last_size) == 0);
  });
  room.waiting.erase(std::ranges::find(room.waiting, size));
  room.is_taken = true;
  is_for_new_size_ = std::exchange(room.last_size, size) != size;
}

RoomForLargeFrame::~RoomForLargeFrame() {
  Room& room = the_room();
  const std::scoped_lock lock(room.mutex);
  room.is_taken = false;
  room.was_left.notify_all();
}

bool RoomForLargeFrame::is_wanted() {
  Room& room = the_room();
  const std::scoped_lock lock(room.mutex);
  return room.is_taken || !room.waiting.empty();
}

}  // namespace tileproof
