#include "signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace keylink::cli {
namespace {

// A handler may run on any of the library's threads, so one atomic holds the whole state: one of
// these two values, or the number of the signal that is held back.
constexpr int kStopAtOnce = 0;
constexpr int kDeferring = -1;
std::atomic<int> state{kStopAtOnce};

/// Dies of the signal itself, which is what makes a shell stop the script that ran the command.
[[noreturn]] void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  // The first process of a container survives that, so it gives the status that a shell would.
  constexpr int kShellSignalBase = 128;
  _exit(kShellSignalBase + signal);
}

void handle(int signal) {
  int before = kDeferring;
  if (!state.compare_exchange_strong(before, signal) && before == kStopAtOnce) die_of(signal);
}

}  // namespace

void stop_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART | SA_NODEFER;  // unblocked, so that the handler can raise it
    sigaction(signal, &action, nullptr);
  }
  // A write beyond `ulimit -f` then fails like one to a full disk, and is cleaned up likewise.
  std::signal(SIGXFSZ, SIG_IGN);
}

DeferredStop::DeferredStop() { state = kDeferring; }

DeferredStop::~DeferredStop() {
  if (const int signal = state.exchange(kStopAtOnce); signal != kDeferring) die_of(signal);
}

bool DeferredStop::requested() { return state > 0; }

}  // namespace keylink::cli
