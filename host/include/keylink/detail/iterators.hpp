// Iterators as spans. Contiguous ones are used in place, and others go through a temporary array.
#pragma once

#include <cstddef>
#include <iterator>
#include <optional>
#include <type_traits>

#include <keylink/detail/compiler.hpp>

namespace keylink::detail {

template <class Iterator>
using ValueOf = typename std::iterator_traits<Iterator>::value_type;

template <class Iterator, class = void>
inline constexpr bool kIsIterator = false;
template <class Iterator>
inline constexpr bool
    kIsIterator<Iterator, std::void_t<typename std::iterator_traits<Iterator>::iterator_category>> =
        true;

/// `count` items from `first`, which calls see as `T` unless they are contiguous.
template <class Compiler, class T, class Iterator>
class Items {
 public:
  Items(Iterator first, std::size_t count, Device preferred, Stream stream)
      : first_(first), count_(count), stream_(stream) {
    if constexpr (!kInPlace) {
      copy_.emplace(count, Compiler::template home<Iterator>(preferred), stream);
    }
  }

  auto span() const {
    if constexpr (kInPlace) {
      auto* data = count_ == 0 ? nullptr : Compiler::address(first_);
      const Device empty = count_ == 0 ? Compiler::template home<Iterator>({}) : Device();
      return Span(data, count_, count_ == 0 ? empty : Device::of(data));
    } else {
      return keylink::span(*copy_);
    }
  }
  auto read() const {
    if constexpr (!kInPlace)
      Compiler::copy(copy_->device(), stream_, first_, count_, copy_->data());
    return span();
  }
  void write_back() const {
    if constexpr (!kInPlace)
      Compiler::copy(copy_->device(), stream_, copy_->data(), count_, first_);
  }

 private:
  static constexpr bool kInPlace = Compiler::template kContiguous<Iterator>;

  Iterator first_;
  std::size_t count_;
  Stream stream_;
  std::optional<Array<T>> copy_;
};

template <class Compiler, class Iterator>
auto input(Iterator first, std::size_t count, Device preferred, Stream stream) {
  return Items<Compiler, ValueOf<Iterator>, Iterator>(first, count, preferred, stream);
}

/// Runs `call(queries, results)` on spans for the iterators.
template <class Compiler, class Result, class In, class Out, class Call>
void with_spans(In first, In last, Out out, Device device, Stream stream, const Call& call) {
  const auto count = static_cast<std::size_t>(std::distance(first, last));
  const auto queries = input<Compiler>(first, count, device, stream);
  const Items<Compiler, Result, Out> results(out, count, device, stream);
  call(queries.read(), results.span());
  results.write_back();
}

}  // namespace keylink::detail
