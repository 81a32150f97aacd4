#include "run/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/clock.h"
#include "base/text.h"
#include "run/json_text.h"

namespace tileproof {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";
constexpr double kRedrawSeconds = 0.1;

std::atomic<bool> progress_is_shown = false;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && std::strcmp(terminal, "dumb") == 0);
}

void print_to(std::FILE* stream, const std::string& line) {
  if (progress_is_shown.exchange(false)) std::fputs(kEraseLine, stderr);
  std::fputs((printable(line) + '\n').c_str(), stream);
}

}  // namespace

std::string printable(const std::string& bytes) {
  const std::string utf8 = valid_utf8(bytes);
  std::string shown;
  for (size_t i = 0; i < utf8.size(); ++i) {
    const auto byte = static_cast<unsigned char>(utf8[i]);
    const auto next = static_cast<unsigned char>(utf8[i + 1]);
    if (byte == '\n') {
      shown += "\\n";
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += text("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next < 0xa0) {  // The C1 controls, U+0080 to U+009F.
      shown += text("\\x{:02x}", next);
      ++i;
    } else {
      shown += utf8[i];
    }
  }
  return shown;
}

void forget_progress() { progress_is_shown = false; }

void print_line(const std::string& line) { print_to(stdout, line); }

void print_error_line(const std::string& line) {
  std::fflush(stdout);
  print_to(stderr, line);
}

void show_progress(size_t done, size_t total, size_t failing, const std::string& latest) {
  static const bool enabled = can_redraw();
  static double drawn_at = 0;
  if (!enabled || (progress_is_shown && now() - drawn_at < kRedrawSeconds)) return;
  winsize window{};
  const bool sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
  const std::string line =
      text("{}/{} cases, {} failing  {}", with_commas(done), with_commas(total), failing, latest);
  const size_t width = sized ? window.ws_col - 1 : 79;
  std::fputs((kEraseLine + printable(line).substr(0, width)).c_str(), stderr);
  progress_is_shown = true;
  drawn_at = now();
}

}  // namespace tileproof
