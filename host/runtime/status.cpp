#include "runtime/status.hpp"

#include <new>
#include <system_error>

namespace keylink::host {
namespace {

struct DetailedError : Error {
  DetailedError(keylink_status status, const Failure& failure)
      : Error(status, failure.message.from_zero), failure(failure) {}
  Failure failure;
};

thread_local keylink_status last_status = KEYLINK_OK;
thread_local Failure last_failure;

/// `what` is a `Failure` or a message.
template <class What>
keylink_status record(keylink_status status, const What& what) noexcept {
  last_failure = {};
  try {
    if constexpr (std::is_same_v<What, Failure>) {
      last_failure = what;
    } else {
      last_failure.add(what);
    }
  } catch (const std::bad_alloc&) {
    last_failure = {};
  }
  return last_status = status;
}

}  // namespace

void Failure::add(AtPosition position) {
  positions[positions[0] < 0 ? 0 : 1] = std::int64_t(position.index);
  add(ByOrigin{std::to_string(position.index), std::to_string(position.index + 1)});
}

void Failure::add(const KeyText& part) {
  key = part.text;
  add(part.text);
}

void Failure::add(OsError error) {
  os_error = error.number;
  add(error.text != nullptr ? error.text : std::generic_category().message(error.number));
}

void Failure::add(const ByOrigin& part) {
  message.from_zero += part.from_zero;
  message.from_one += part.from_one;
}

void throw_failure(keylink_status status, const Failure& failure) {
  throw DetailedError(status, failure);
}

keylink_status record_current_exception() noexcept {
  try {
    throw;
  } catch (const DetailedError& error) {
    return record(error.status(), error.failure);
  } catch (const Error& error) {
    return record(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record(KEYLINK_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return record(KEYLINK_INTERNAL_ERROR, error.what());
  } catch (...) {
    return record(KEYLINK_INTERNAL_ERROR, "a callback threw an exception of unknown type");
  }
}

}  // namespace keylink::host

using namespace keylink::host;

const char* keylink_last_error() { return last_failure.message.from_zero.c_str(); }

keylink_status keylink_get_last_error(keylink_error* error) {
  return guard([&] {
    const Failure& last = last_failure;
    const keylink_error all{0,
                            last_status,
                            last.os_error,
                            {last.positions[0], last.positions[1]},
                            last.key.empty() ? nullptr : last.key.c_str(),
                            last.message.from_one.c_str()};
    write_sized(all, error, "error");
  });
}

const char* keylink_version() { return KEYLINK_VERSION; }
