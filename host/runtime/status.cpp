#include "runtime/status.hpp"

#include <new>

namespace keylink::host {
namespace {

thread_local std::string last_error;

keylink_status record(keylink_status status, const char* message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return status;
}

}  // namespace

keylink_status record_current_exception() noexcept {
  try {
    throw;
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

const char* keylink_last_error() { return keylink::host::last_error.c_str(); }

const char* keylink_version() { return KEYLINK_VERSION; }
