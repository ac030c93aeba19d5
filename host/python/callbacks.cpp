// The library's callbacks into Python: for signals, progress and memory pools.
//
// A callback made with ctypes will not do. Python may raise a signal's exception at a function's
// first instruction, before any `try`, and ctypes then drops the exception and returns garbage to
// the library. These callbacks keep the exception and fail the library's call, after which
// `keylink_python_raise` raises it.
#include <keylink/keylink.h>

// From CPython's stable ABI. They are declared here so that one build, which needs no Python
// headers, serves every version. The interpreter that loads this library supplies them.
extern "C" {
struct PyObject;
int PyGILState_Ensure();
void PyGILState_Release(int state);
int Py_AddPendingCall(int (*function)(void*), void* argument);
void Py_DecRef(PyObject* object);
int PyErr_CheckSignals();
void PyErr_Fetch(PyObject** type, PyObject** value, PyObject** traceback);
void PyErr_Restore(PyObject* type, PyObject* value, PyObject* traceback);
PyObject* PyLong_FromVoidPtr(void* pointer);
void* PyLong_AsVoidPtr(PyObject* number);
PyObject* PyObject_CallFunction(PyObject* function, const char* format, ...);
int PyObject_SetItem(PyObject* mapping, PyObject* key, PyObject* value);
int PyObject_DelItem(PyObject* mapping, PyObject* key);
PyObject* PyTuple_GetItem(PyObject* tuple, ptrdiff_t position);
}

namespace {

struct Exception {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
};

/// The exception that is ending this thread's call of the library.
thread_local Exception pending;

/// Runs `step` under the GIL, and keeps its exception if it returns false. While an exception is
/// pending no step runs, so that the library cannot go on by trying again.
template <class Step>
bool run_python(const Step& step) {
  if (pending.type != nullptr) return false;
  const int state = PyGILState_Ensure();
  const bool succeeded = step();
  if (!succeeded) PyErr_Fetch(&pending.type, &pending.value, &pending.traceback);
  PyGILState_Release(state);
  return succeeded;
}

int32_t interrupted(void*) {
  return run_python([] { return PyErr_CheckSignals() == 0; }) ? 0 : 1;
}

int install_interrupt(void* set_interrupt) {
  using SetInterrupt = void (*)(int32_t(*)(void*), void*);
  reinterpret_cast<SetInterrupt>(set_interrupt)(interrupted, nullptr);
  return 0;
}

}  // namespace

/// Raises the pending exception, if there is one. The caller holds the GIL.
extern "C" void keylink_python_raise() {
  const Exception raised = pending;
  pending = {};
  PyErr_Restore(raised.type, raised.value, raised.traceback);
}

/// Lets signals interrupt the main thread's long calls, since only that thread runs Python's
/// handlers. Any thread may call this, with the address of keylink_set_interrupt.
extern "C" void keylink_python_watch_signals(void* set_interrupt) {
  Py_AddPendingCall(install_interrupt, set_interrupt);
}

/// The `progress` of keylink_options. `function` is a Python callable, or NULL for signals alone.
extern "C" int32_t keylink_python_progress(void* function, int64_t done, int64_t total) {
  const auto report = [&] {
    PyObject* result = PyObject_CallFunction(static_cast<PyObject*>(function), "LL", done, total);
    Py_DecRef(result);
    return result != nullptr;
  };
  return interrupted(nullptr) != 0 || (function != nullptr && !run_python(report)) ? 1 : 0;
}

/// The `allocate` of a keylink_allocator whose context is a `Pool` of keylink/_pools.py. Calling
/// the pool gives a tuple that begins with the address, and the pool keeps that tuple by address.
extern "C" void* keylink_python_allocate(void* context, size_t bytes, int32_t purpose,
                                         keylink_device device, void* stream) {
  void* pointer = nullptr;
  run_python([&] {
    auto* pool = static_cast<PyObject*>(context);
    PyObject* allocation = PyObject_CallFunction(pool, "KiiK", bytes, purpose, device.id, stream);
    if (allocation == nullptr) return false;
    PyObject* address = PyTuple_GetItem(allocation, 0);
    const bool kept = PyObject_SetItem(pool, address, allocation) == 0;
    if (kept) pointer = PyLong_AsVoidPtr(address);
    Py_DecRef(allocation);
    return kept;
  });
  return pointer;
}

/// The matching `deallocate`. It runs no Python code, so no signal's exception can arise in it.
extern "C" void keylink_python_deallocate(void* context, void* pointer, size_t, int32_t,
                                          keylink_device, void*) {
  const int state = PyGILState_Ensure();
  PyObject* address = PyLong_FromVoidPtr(pointer);
  PyObject_DelItem(static_cast<PyObject*>(context), address);
  Py_DecRef(address);
  PyGILState_Release(state);
}
