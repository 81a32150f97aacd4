#include "run/worker_main.h"

#include <poll.h>

#include <condition_variable>
#include <cstring>
#include <deque>
#include <thread>

#include "base/clock.h"
#include "base/errors.h"
#include "base/heap.h"
#include "run/crash_watch.h"
#include "run/evidence.h"
#include "run/json_text.h"

namespace tileproof {
namespace {

constexpr int kWitnessPeriodMs = 10;

// Runs in a signal handler. A driver's own thread has no case, and works for the one on the GPU.
void testify(const Session& session, Witness& witness) {
  if (witness.saw_signal.exchange(true)) return;
  const long own_case = activity().case_index;
  witness.signal_on_case_thread = own_case != kNoCase;
  witness.faulting_case = own_case != kNoCase ? own_case : session.case_on_gpu();
}

// Threads that run cases on one session. They start as they are needed, so a case that runs alone
// has all the memory that there is.
class Crew {
 public:
  Crew(const Suite& suite, const RunOptions& options, Session& session, MessageChannel& channel,
       Witness& witness)
      : suite_(suite),
        folder_(options.out),
        is_dry_(options.selection.dry_run),
        session_(session),
        channel_(channel),
        witness_(witness) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    {
      const std::scoped_lock lock(mutex_);
      dismissed_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void add(Message request) {
    try {
      if (++cases_in_hand_ > threads_.size()) {
        threads_.emplace_back(
            [this, &place = witness_.case_threads.at(threads_.size())] { work(place); });
      }
    } catch (const std::exception& error) {
      return report(request.case_index, error);
    }
    {
      const std::scoped_lock lock(mutex_);
      requests_.push_back(std::move(request));
    }
    changed_.notify_one();
  }

 private:
  std::optional<Message> next_request() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return dismissed_ || !requests_.empty(); });
    if (requests_.empty()) return {};
    Message request = std::move(requests_.front());
    requests_.pop_front();
    return request;
  }

  // After a fault each thread leaves its activity as it stands, for the supervisor to read.
  void work(Activity& place) {
    const SignalStack stack;
    keep_activity_in(place);
    while (const std::optional<Message> request = next_request()) {
      const uint32_t index = request->case_index;
      place.frame = 0;
      place.case_index = index;
      try {
        const double start = now();
        CaseResult result = result_of(*request);
        if (const auto trouble = host_trouble_behind(result)) return report(index, *trouble);
        CaseRecord record = record_of(*request, std::move(result));
        record.seconds = now() - start;
        const std::string json = record_to_json(record);
        // What a case saw on a lost device, or in a dying process, says nothing about that case.
        if (broken_ || witness_.saw_signal) return;
        place.case_index = kNoCase;
        --cases_in_hand_;
        channel_.send({Message::Kind::result, index, json});
      } catch (const DeviceLost& error) {
        const long on_gpu = session_.case_on_gpu();
        return report(on_gpu == kNoCase ? index : on_gpu, error);
      } catch (const std::exception& error) {
        return report(index, error);
      }
    }
  }

  CaseResult result_of(const Message& request) {
    const auto& [kind, index, body] = request;
    if (kind == Message::Kind::experiment)
      return session_.run({body.substr(0, body.size() - 1), body.back() != 0, is_dry_}, index);
    return is_dry_ ? rehearse(index) : session_.run(suite_, index);
  }

  CaseResult rehearse(size_t index) {
    CaseResult result = session_.rehearse(suite_, index);
    if (result.status == Status::skip || is_failing(result.status)) return result;
    return {.status = Status::ran, .traits = std::move(result.traits)};
  }

  // The other threads learn of it first, since looking for a shortage takes a moment.
  void report(long case_index, const std::exception& error) {
    if (!broken_.exchange(true)) send(case_index, fault_from(error));
  }

  void report(long case_index, const Fault& trouble) {
    if (!broken_.exchange(true)) send(case_index, trouble);
  }

  void send(long case_index, Fault fault) {
    fault.named_case = case_index;
    channel_.send({.kind = Message::Kind::fault, .body = fault_to_json(fault)});
  }

  CaseRecord record_of(const Message& request, CaseResult result) {
    CaseRecord record{.status = result.status,
                      .cause = std::move(result.cause),
                      .lacks = std::move(result.lacks),
                      .message = std::move(result.message),
                      .metrics = std::move(result.metrics),
                      .traits = std::move(result.traits)};
    if (request.kind == Message::Kind::experiment) return record;
    const size_t index = request.case_index;
    record.name = suite_.cases()[index].name;
    Keep keep{};
    std::memcpy(&keep, request.body.data(), sizeof keep);
    const bool failed = is_failing(result.status);
    // First, because on a full disk it is worth more than the pictures.
    if (failed && keep.frame) {
      save_frame(folder_, suite_, index, result.frame, session_.device(), record);
    }
    if (!result.pictures.empty() || result.values) {
      record.images_omitted = !(failed ? keep.pictures_if_failing : keep.pictures_otherwise);
      try {
        if (!record.images_omitted) save_pictures(folder_, result, record);
      } catch (const std::bad_alloc&) {
        record.images_omitted = true;  // The verdict was reached, and it stands.
      }
    }
    return record;
  }

  const Suite& suite_;
  const std::string& folder_;
  const bool is_dry_;
  Session& session_;
  MessageChannel& channel_;
  Witness& witness_;
  std::atomic<size_t> cases_in_hand_ = 0;
  std::atomic<bool> broken_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Message> requests_;
  bool dismissed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace

// This thread stays out of the driver, so that it can keep the witness current through a hang.
void serve_cases(const Suite& suite, const RunOptions& options, MessageChannel& channel,
                 Witness& witness) {
  return_large_blocks_when_freed();
  keep_activity_in(witness.main_thread);
  Session session(options.selection.device.value_or(""), options.selection.validate);
  const CrashWatch watch([&](int) { testify(session, witness); });
  Crew crew(suite, options, session, channel, witness);
  channel.send({.kind = Message::Kind::answer, .body = devices_to_json({session.device()})});
  while (!channel.finished_by_peer()) {
    pollfd source{channel.descriptor(), POLLIN};
    poll(&source, 1, kWitnessPeriodMs);
    while (std::optional<Message> request = channel.take()) crew.add(std::move(*request));
    witness.case_on_gpu = session.case_on_gpu();
    for (size_t i = 0; i < witness.phases.size(); ++i) {
      witness.phases[i] = phase_total(static_cast<Phase>(i));
    }
  }
}

}  // namespace tileproof
