#include "run/worker_handle.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/text.h"
#include "run/json_text.h"
#include "run/selection.h"

namespace tileproof {
namespace {

constexpr const char* kOurselves = "tileproof, in no Vulkan call,";

Child::Errand errand_of_a_worker(const Suite& suite, Selection selection, Mode mode, int witness) {
  selection.filter.clear();  // It can be long, and the supervisor deals the cases.
  return {{witness}, orders_to_json({selection, suite.layout().hash}), variables_for(mode)};
}

}  // namespace

void carry_on_if_a_worker(RunOptions options) {
  std::optional<FreshStart> start = take_fresh_start();
  if (!start) return;
  const SharedPage<Witness> witness(std::move(start->descriptors.at(0)));
  Child::carry_on(*start, [&](MessageChannel& channel) {
    const WorkerOrders orders = orders_from_json(start->orders);
    options.selection = orders.selection;
    const Suite suite(source_of(options.selection));
    if (suite.layout().hash != orders.layout_hash) {
      throw BadInput("the file of --layout or --frame has changed since the run began");
    }
    serve_cases(suite, options, channel, *witness);
  });
}

WorkerHandle::WorkerHandle(const Suite& suite, const RunOptions& options, Mode mode, Cost& cost)
    : timeout_(options.timeout),
      cost_(cost),
      child_([&](MessageChannel& channel) { serve_cases(suite, options, channel, *witness_); },
             timeout_, errand_of_a_worker(suite, options.selection, mode, witness_.descriptor())) {}

// NOLINTNEXTLINE(bugprone-exception-escape): as for ~Child.
WorkerHandle::~WorkerHandle() {
  const Child::Ending& ending = child_.stop();
  cost_.cpu_seconds += ending.cpu_seconds;
  cost_.peak_memory_bytes = std::max(cost_.peak_memory_bytes, ending.peak_memory_bytes);
  for (size_t i = 0; i < cost_.phases.size(); ++i) {
    cost_.phases[i].seconds += witness_->phases[i].seconds;
    cost_.phases[i].cpu_seconds += witness_->phases[i].cpu_seconds;
  }
}

WorkerHandle::Event WorkerHandle::wait() {
  if (const std::optional<Message> message = child_.receive()) {
    last_news_ = awake_seconds();
    --news_owed_;
    return decode(*message);
  }
  if (child_.gone()) return death();
  if (news_owed_ == 0 || awake_seconds() - last_news_ < timeout_) return Nothing{};
  return child_.is_dying() ? death() : hang();
}

int WorkerHandle::take_sleeps() {
  const int sleeps = child_.sleeps();
  return sleeps - std::exchange(sleeps_taken_, sleeps);
}

Fault WorkerHandle::hang() {
  Fault fault = with_whereabouts({.status = Status::timeout, .named_case = witness_->case_on_gpu});
  const bool has_a_case = fault.whereabouts.size() > 1;
  const bool is_in_driver = std::ranges::any_of(
      fault.whereabouts, [](const auto& thread) { return !thread.second.call.empty(); });
  if (has_a_case && !is_in_driver) fault.blame = Blame::suite;
  fault.event =
      text("{} hung for {} s", fault.blame == Blame::suite ? kOurselves : "the driver", timeout_);
  return fault.put_down_to(child_.stop().shortage);
}

WorkerHandle::Event WorkerHandle::decode(const Message& message) const {
  try {
    if (message.kind == Message::Kind::fault)
      return with_whereabouts(fault_from_json(message.body));
    if (message.kind == Message::Kind::answer) return devices_from_json(message.body).at(0);
    return Finished{message.case_index, record_from_json(message.body)};
  } catch (const BadInput&) {
    return with_whereabouts(
        {.event = "the worker's memory was corrupted", .named_case = witness_->case_on_gpu});
  }
}

Fault WorkerHandle::death() {
  const Child::Ending& ending = child_.stop();
  const bool seen = witness_->saw_signal;
  Fault fault =
      with_whereabouts({.detail = detail_of(ending),
                        .named_case = seen ? witness_->faulting_case : witness_->case_on_gpu});
  const char* subject = "the driver";
  if (ending.was_killed || ending.never_woke) {
    fault.blame = Blame::host;
    subject = "the worker";
  } else if (ending.signal == 0 && ending.shortage != Shortage::none) {
    subject = "the worker";  // It ends itself when it cannot go on.
  } else if (witness_->signal_on_case_thread && fault.whereabouts[fault.named_case].call.empty()) {
    fault.blame = Blame::suite;
    subject = kOurselves;
  }
  fault.event = text("{} {}", subject, manner_of(ending));
  return fault.put_down_to(ending.shortage);
}

Fault WorkerHandle::with_whereabouts(Fault fault) const {
  fault.whereabouts[kNoCase] = {.call = witness_->main_thread.call()};
  for (const Activity& thread : witness_->case_threads) {
    const long index = thread.case_index;
    if (index == kNoCase) continue;
    fault.whereabouts[index] = {static_cast<size_t>(thread.frame), thread.call()};
  }
  return fault;
}

void WorkerHandle::send(const Message& request) {
  child_.channel().send(request);
  last_news_ = awake_seconds();
  ++news_owed_;
}

void WorkerHandle::start_case(size_t index, Keep keep) {
  send({Message::Kind::run_case, static_cast<uint32_t>(index),
        std::string(reinterpret_cast<const char*>(&keep), sizeof keep)});
}

// The last byte of the body says whether it compiles anew.
void WorkerHandle::start_experiment(size_t number, const Experiment& experiment) {
  send({Message::Kind::experiment, static_cast<uint32_t>(number),
        experiment.frame + static_cast<char>(experiment.compiles_anew)});
}

std::optional<Fault> WorkerHandle::close(const std::function<bool()>& give_up) {
  child_.channel().finish();
  last_news_ = awake_seconds();
  news_owed_ = 1;
  Event event;
  while (!std::holds_alternative<Fault>(event)) {
    if (give_up()) return {};
    event = wait();
  }
  const Child::Ending& ending = child_.stop();
  if (ending.signal == 0 && ending.exit_code == 0) return {};
  return std::get<Fault>(event);
}

}  // namespace tileproof
