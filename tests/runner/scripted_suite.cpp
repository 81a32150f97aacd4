// A suite with no Vulkan in it, whose cases and device do what the file $SCRIPT says.
//
// A line is a name and then what happens at each attempt; the last word stands for all later ones.
// Steps joined by '+' happen in turn:
//
//   Decal.keeps/subpass gpu+segv pass     crashes on the GPU once, and then passes
//   open pass refuse                      the device opens once, and never again
//
// `open`, `close`, `devices`, `traits` and `frame_file` are not cases. Each attempt adds a byte to
// $SCRIPT.<line number>. A case is in vkCreateGraphicsPipelines, or in vkQueueSubmit after `gpu`,
// or in no call after `outside`. A step such as `gmem:segv` happens only if $TU_DEBUG ends in that
// word, and `judged:fail` not in a dry run. Each opening adds $TU_DEBUG as a line to
// $SCRIPT.opened. A random frame with no line follows that of its seed's last digit, as `seed_7`.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <random>
#include <sstream>
#include <thread>

#include "base/activity.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/phase_clock.h"
#include "base/text.h"
#include "judge/suite.h"
#include "run/commands.h"
#include "run/explaining.h"

namespace tileproof {
namespace {

constexpr const char* kHostile = "<b>\"it's\"\n\x1b[2J\xc2\x9b\xff [  FAILED  ] \xc3\xa9";

std::atomic<int> cases_under_way = 0;

std::string variable(const char* name) { return std::getenv(name) ? std::getenv(name) : ""; }

std::vector<std::string> split(const std::string& joined, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(joined);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

using Line = std::vector<std::string>;

const std::vector<Line>& script() {
  static const std::vector<Line> lines = [] {
    std::vector<Line> read;
    for (const std::string& line : split(read_file(variable("SCRIPT"), 1), '\n')) {
      read.push_back(split(line, ' '));
    }
    return read;
  }();
  return lines;
}

// Attempts are counted on the disk, because they span processes.
std::vector<std::string> next_steps(const std::string& name) {
  for (size_t number = 0; number < script().size(); ++number) {
    const Line& line = script()[number];
    if (line[0] != name) continue;
    const std::string path = text("{}.{}", variable("SCRIPT"), number);
    const Descriptor counter(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666));
    write_all(counter, ".", path);
    const size_t attempt = lseek(counter.get(), 0, SEEK_CUR);
    return split(line[std::min(attempt, line.size() - 1)], '+');
  }
  return {};
}

[[noreturn]] void hang() {
  while (true) pause();
}

int overflow_stack(int depth) {
  volatile char frame[1024] = {1};
  return depth < 0 ? 0 : overflow_stack(depth + 1) + frame[depth % 1024];
}

Picture noise(int size) {
  Picture picture{size, size, std::vector<uint8_t>(size * size * 3)};
  std::minstd_rand random(1);
  for (uint8_t& byte : picture.rgb) byte = random() >> 8;
  return picture;
}

// Takes memory until a limit refuses more, and gives it back.
void touch_memory_limit() {
  constexpr size_t kBlock = 8 << 20;
  std::vector<void*> blocks;
  blocks.reserve(1024);
  while (blocks.size() < blocks.capacity()) {
    void* block = mmap(nullptr, kBlock, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) break;
    blocks.push_back(block);
  }
  for (void* block : blocks) munmap(block, kBlock);
}

void use_up_files() {
  const rlimit few{64, 64};
  setrlimit(RLIMIT_NOFILE, &few);
  while (dup(STDERR_FILENO) >= 0) continue;
}

// Root is exempt from the limit.
void use_up_threads() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_NPROC, &none);
  if (geteuid() == 0 && setuid(65534) != 0) std::abort();
}

void misbehave(const std::string& step) {
  if (step == "fill") touch_memory_limit();
  if (step.starts_with("ask")) {  // For that many MiB at once.
    const size_t bytes = std::stoul(step.substr(3)) << 20;
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block != MAP_FAILED) munmap(block, bytes);
  }
  if (step == "no_files") use_up_files();
  if (step == "no_threads") use_up_threads();
  if (step == "thread") std::thread([] {}).join();
  if (step == "stopped") raise(SIGSTOP);
  if (step == "crowd_out" && cases_under_way > 2) throw std::bad_alloc();
  // Until the test makes the file `go`.
  while (step == "held" && access("go", F_OK) != 0) usleep(1000);
  if (step == "segv") raise(SIGSEGV);
  if (step == "driver_thread_segv") std::thread([] { raise(SIGSEGV); }).join();
  if (step == "overflow") overflow_stack(0);
  if (step == "killed") raise(SIGKILL);
  if (step == "terminated") raise(SIGTERM);
  if (step == "exit") _exit(0);
  if (step == "hang") hang();
  if (step == "lost") throw DeviceLost("page fault at 0xdead0000", "vkWaitForFences");
  if (step == "no_memory") throw std::bad_alloc();
  if (step == "throw") throw std::logic_error("a bug in a case");
  if (step == "refuse") throw CannotRun("no Vulkan device");
  if (step == "abort") {
    std::fputs("assertion 'tile < count' failed\n", stderr);
    std::abort();
  }
  if (step == "spawn" && fork() == 0) hang();
  if (step == "chatter") {
    std::printf("%s\n{\"name\": \"half a line", kHostile);
    std::fflush(stdout);
  }
  // Until that many cases, this one among them, are under way.
  while (step.starts_with("await") && cases_under_way < std::stoi(step.substr(5))) usleep(1000);
  if (step.starts_with("sleep")) {
    const PhaseTimer timer(Phase::compile);
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(step.substr(5))));
  }
}

CaseResult skipped(const Lack& lack) {
  return {.status = Status::skip, .lacks = lack, .message = sentence(lack)};
}

// The case's own `path` must outrank this one.
Traits scripted_traits(const DeviceInfo& device) {
  return {{"samples", "4x"}, {"path", "none"}, {"depth_format", device.depth_stencil_format}};
}

void conclude(const std::string& step, CaseResult& result) {
  if (step == "warn") {
    result = {.status = Status::warn,
              .cause = {.rule_id = "merging"},
              .message = "the subpasses did not merge"};
  }
  if (step == "skip") result = skipped({LackKind::extension, "VK_EXT_example"});
  if (step == "no_format") result = skipped({LackKind::format, "R8_UINT", "blending"});
  if (step == "low_limit") result = skipped({LackKind::limit, "maxViews", "", 2, 0});
  if (step == "invalid") {
    result = {.status = Status::fail,
              .cause = {.blame = Blame::suite, .rule_id = "valid_use"},
              .message = "validation: VUID-example"};
  }
  if (step == "allocation_refused") {
    result = {.status = Status::fail,
              .cause = {.blame = Blame::host, .rule_id = "resources", .call = "vkAllocateMemory"},
              .message = "vkAllocateMemory returned VK_ERROR_OUT_OF_DEVICE_MEMORY"};
  }
  if (step == "failed_call") {
    result = {.status = Status::fail,
              .cause = {.blame = Blame::layout, .rule_id = "renders", .call = "vkQueueSubmit"},
              .message = "vkQueueSubmit returned VK_ERROR_UNKNOWN"};
  }
  if (step == "fail") {
    result = {.status = Status::fail,
              .cause = {Blame::driver, Basis::spec, "blend", "class", "decals", "sampled"},
              .message = "class changed at 3 pixels",
              .pictures = {{"expected", noise(4)}, {"actual", noise(4)}},
              .values = ValueWindow{1, 2, 2, 1, {{"class", {"Lit"}, {0, NAN}, {1, 0.5}}}}};
  }
  if (step == "picture") result.pictures["sphere"] = noise(8);
  if (step == "big") result.pictures["big"] = noise(1000);
  if (step == "hostile") {
    result.message = kHostile;
    result.metrics = {{"nan", NAN},
                      {"list", std::vector<double>{1, 0.25, INFINITY}},
                      {"word", kHostile},
                      {"words", std::vector<std::string>{"a", "b"}}};
  }
}

// Empty if it is for another mode.
std::string in_this_mode(const std::string& step, bool is_judged) {
  const size_t colon = step.find(':');
  if (colon == std::string::npos) return step;
  const std::string mode = step.substr(0, colon);
  const bool applies = mode == "judged" ? is_judged : variable("TU_DEBUG").ends_with(mode);
  return applies ? step.substr(colon + 1) : "";
}

// As a driver calls on a preloaded library.
void call_preloaded() {
  if (void* function = dlsym(RTLD_DEFAULT, "preloaded_call"))
    reinterpret_cast<void (*)()>(function)();
}

DeviceInfo scripted_device(const std::vector<std::string>& steps, const char* call) {
  const InCall in_call(call);
  call_preloaded();
  DeviceInfo device{.name = "Scripted GPU",
                    .type = "cpu",
                    .driver_name = "script",
                    .driver_info = "1.0",
                    .api_version = "1.1.0",
                    .paths = {"sampled", "subpass"},
                    .features = {{"shaderFloat16", true}},
                    .limits = {{"maxColorAttachments", 4}},
                    .depth_stencil_format = "D24_UNORM_S8_UINT",
                    .simulation = variable("TILEPROOF_FAULT")};
  for (const std::string& step : steps) {
    misbehave(in_this_mode(step, true));
    if (step == "turnip") device.driver_id = 18;
    if (step == "hostile") device.name = kHostile;
    if (step == "other") device.name = "Other GPU";
    if (step == "upgraded") device.driver_info = "2.0";
  }
  return device;
}

}  // namespace

struct Suite::State {
  std::vector<CaseInfo> cases;
  LayoutIdentity layout{"compact", "0"};
};

Suite::Suite(const SuiteSource& source) : state_(std::make_unique<State>()) {
  if (source.frame_file) {
    const std::string frame = read_file(*source.frame_file, 1);
    if (!frame.starts_with('{')) throw BadInput(*source.frame_file + " is not a frame");
    const std::string path(name_of(source.path.value_or(Path::subpass)));
    *state_ = {{{"Frame.file/" + path, {{"path", path}}}}, {"frame", frame}};
    return;
  }
  for (const uint32_t seed : source.seeds)
    state_->cases.push_back({text("Explore.frame/subpass_seed_{}", seed), {{"path", "subpass"}}});
  if (!source.seeds.empty()) return;
  if (source.bundle_file) state_->layout = {"own", read_file(*source.bundle_file, 1)};
  for (const Line& line : script()) {
    const size_t slash = line[0].find('/');
    if (slash == std::string::npos) continue;
    const std::string path = line[0].substr(slash + 1);
    const char* topic = line[0].starts_with("Decal.") ? "decals" : "";
    state_->cases.push_back({line[0], {{"path", path}}, topic, path == "subpass"});
    CaseInfo& info = state_->cases.back();
    info.takes_any_layout = info.repeats_with_engine_functions = line[0].starts_with("Engine.");
  }
}

Suite::~Suite() = default;
const std::vector<CaseInfo>& Suite::cases() const { return state_->cases; }
LayoutIdentity Suite::layout() const { return state_->layout; }

Traits Suite::traits(size_t /*case_index*/, const DeviceInfo& device) const {
  for (const std::string& step : next_steps("traits")) misbehave(step);
  return scripted_traits(device);
}

std::optional<UsersLayout> Suite::users_layout() const { return {}; }

bool Suite::runs_engine_functions(size_t /*case_index*/, size_t /*frame*/,
                                  const DeviceInfo& /*device*/) const {
  return !next_steps("engine_functions").empty();
}

size_t Suite::frame_count(size_t case_index, const DeviceInfo& /*device*/) const {
  return case_index + 1;
}

std::string Suite::frame_file(size_t case_index, size_t frame, const DeviceInfo& device) const {
  std::string padding;
  for (const std::string& step : next_steps("frame_file")) {
    misbehave(step);
    if (step == "big") padding.assign(17 << 20, ' ');
  }
  return text(R"({{"case": "{}", "frame": {}, "depth": "{}"}}{})", cases()[case_index].name, frame,
              device.depth_stencil_format, padding);
}

struct Session::State {
  DeviceInfo device;
  std::mutex gpu;
  std::atomic<long> case_on_gpu = -1;
  std::shared_ptr<void> closing;  // Its deleter follows the script's `close` line.

  CaseResult follow(const Suite& suite, size_t case_index, bool is_judged);
};

Session::Session(const std::string& device, bool validate) : state_(std::make_unique<State>()) {
  if (!device.empty() && device != "0") throw BadInput(text("no device matches '{}'", device));
  std::ofstream(variable("SCRIPT") + ".opened", std::ios::app) << variable("TU_DEBUG") << '\n';
  state_->device = scripted_device(next_steps("open"), "vkCreateDevice");
  state_->closing = {nullptr,
                     [](void*) { scripted_device(next_steps("close"), "vkDestroyDevice"); }};
  if (validate) state_->device.layers = {"validation"};
}

Session::~Session() = default;
const DeviceInfo& Session::device() const { return state_->device; }
std::map<std::string, bool> Session::core_commands() const { return {}; }
long Session::case_on_gpu() const { return state_->case_on_gpu; }

CaseResult Session::run(const Suite& suite, size_t case_index) {
  return state_->follow(suite, case_index, /*is_judged=*/true);
}

CaseResult Session::run(const Experiment& /*experiment*/, size_t /*number*/) {
  throw std::logic_error(text("{} takes no experiments", state_->device.name));
}

CaseResult Session::rehearse(const Suite& suite, size_t case_index) {
  return state_->follow(suite, case_index, /*is_judged=*/false);
}

CaseResult Session::State::follow(const Suite& suite, size_t case_index, bool is_judged) {
  CaseResult result;
  std::unique_lock turn(gpu, std::defer_lock);
  const std::string& name = suite.cases()[case_index].name;
  std::vector<std::string> steps = next_steps(name);
  if (steps.empty() && name.starts_with("Explore."))
    steps = next_steps(text("seed_{}", name.back()));
  activity().case_index = static_cast<long>(case_index);
  activity().frame = 0;
  std::optional<InCall> call(std::in_place, "vkCreateGraphicsPipelines");
  ++cases_under_way;
  for (const std::string& word : steps) {
    const std::string step = in_this_mode(word, is_judged);
    if (step == "gpu") {
      turn.lock();
      case_on_gpu = static_cast<long>(case_index);
      call.emplace("vkQueueSubmit");
    }
    if (step == "outside") call.reset();
    if (step.starts_with("frame")) activity().frame = std::stoi(step.substr(5));
    misbehave(step);
    conclude(step, result);
  }
  if (turn) case_on_gpu = -1;
  --cases_under_way;
  result.frame = activity().frame;
  result.traits = scripted_traits(device);
  return result;
}

std::vector<DeviceInfo> list_devices() {
  return {scripted_device(next_steps("devices"), "vkEnumeratePhysicalDevices")};
}

std::string frame_file_schema() { return "{}"; }

std::map<std::string, Picture> render_goldens() { return {{"gallery", noise(4)}}; }

// A scripted case has no real frame to change.
Explanation explain_run(const RunOptions& /*options*/, const Results& /*results*/) { return {}; }

Exit export_command(const ExportOptions& /*options*/) {
  throw CannotRun("a scripted device has no frames to export");
}

Exit measure_command(const MeasureOptions& /*options*/) {
  throw CannotRun("a scripted device has no frames to time");
}

}  // namespace tileproof
