// Ending the command on a signal without leaving a temporary file.
#pragma once

namespace keylink::cli {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE end the process at once, except during a
/// `DeferredStop`. Those that the parent ignores, as nohup does, stay ignored.
void stop_on_signals();

/// Holds those signals back for work that must clean up. That work asks `requested` and gives up,
/// and the destructor then ends the process with the signal.
class DeferredStop {
 public:
  DeferredStop();
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;
  ~DeferredStop();

  static bool requested();
};

}  // namespace keylink::cli
