// Files for the readers, and what they make of them.
#pragma once

#include <string>
#include <vector>

#include "errors.hpp"
#include "readers.hpp"

template <class T>
std::string bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

inline std::string npy_with_header(const std::string& header, const std::string& data,
                                   char version = 1) {
  const std::string length = bytes_of<std::size_t>({header.size()});
  return "\x93NUMPY" + std::string{version, 0} + length.substr(0, version == 1 ? 2 : 4) + header +
         data;
}

inline std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                       const std::string& fortran_order = "False", char version = 1) {
  return npy_with_header("{'descr': '" + descr + "', 'fortran_order': " + fortran_order +
                             ", 'shape': " + shape + ", }   \n",
                         data, version);
}

template <class Read>
std::string error_of(const Read& read) {
  try {
    read();
    return "no error";
  } catch (const keylink::cli::InputError& error) {
    return error.what();
  }
}
