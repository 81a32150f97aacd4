#include "run/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace tileproof {
namespace {

struct Header {
  Message::Kind kind;
  uint32_t case_index;
  uint64_t size;
};

}  // namespace

void MessageChannel::send(const Message& message) {
  const Header header{message.kind, message.case_index, message.body.size()};
  const std::string bytes =
      std::string(reinterpret_cast<const char*>(&header), sizeof header) + message.body;
  const std::scoped_lock lock(sending_);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest.remove_prefix(count);
  }
}

std::optional<Message> MessageChannel::take() {
  while (true) {
    if (Header header{}; received_.size() >= sizeof header) {
      std::memcpy(&header, received_.data(), sizeof header);
      if (received_.size() - sizeof header >= header.size) {
        Message message{header.kind, header.case_index,
                        received_.substr(sizeof header, header.size)};
        received_.erase(0, sizeof header + header.size);
        return message;
      }
    }
    std::array<char, 1 << 14> block;
    const ssize_t count = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count <= 0) {
      finished_by_peer_ |= count == 0 || (errno != EAGAIN && errno != EINTR);
      return {};
    }
    received_.append(block.data(), count);
  }
}

void MessageChannel::finish() { shutdown(socket_.get(), SHUT_WR); }

}  // namespace tileproof
