// How a mutable table's values combine. They travel as 64 raw bits.
#ifndef KEYLINK_DEVICE_ARITHMETIC_HPP
#define KEYLINK_DEVICE_ARITHMETIC_HPP

#include "atomics.hpp"

namespace keylink {

/// What happens to the value of a key that is present. An absent key is inserted with the given
/// value, or under `number`, with that plus the table's next ID. A view does not say that its
/// values are complex, so the caller that knows it turns `add` into `add_complex`, of two floats.
enum class Op : int {
  insert = 0,
  assign = 1,
  add = 2,
  min = 3,
  max = 4,
  number = 5,
  add_complex = 6
};

namespace device {

struct Arithmetic {
  enum Kind : u32 { kNone = 0, kUnsigned = 1, kSigned = 2, kFloat = 3 };
  u32 kind;
  u32 bytes;  // 4 or 8

  /// Whether `op` makes one value of two, in any order.
  KEYLINK_FN static bool combines(Op op) {
    return op == Op::add || op == Op::min || op == Op::max || op == Op::add_complex;
  }
  KEYLINK_FN bool allows(Op op) const {
    if (op == Op::add_complex) return kind == kNone && bytes == 8;
    return combines(op) ? kind != kNone : u32(op) <= u32(Op::number);
  }

  /// As in `fmin`, a NaN loses to any number.
  KEYLINK_FN u64 combine(Op op, u64 held, u64 given) const {
    if (op == Op::add_complex) {
      return combine_as<float>(Op::add, held >> 32, given >> 32) << 32 |
             combine_as<float>(Op::add, held, given);
    }
    if (kind == kFloat) {
      return bytes == 8 ? combine_as<double>(op, held, given) : combine_as<float>(op, held, given);
    }
    if (op == Op::add) return (held + given) & ones(8 * bytes);
    const u64 sign = u64{kind == kSigned} << (8 * bytes - 1);
    return ((held ^ sign) < (given ^ sign)) == (op == Op::min) ? held : given;
  }

  /// Replaces the value at `address`, last seen as `held`, by `next(held)`, and returns that.
  template <class Next>
  KEYLINK_FN u64 modify(u64 address, u64 held, const Next& next) const {
    KEYLINK_NO_UNROLL
    for (;;) {
      const u64 wanted = next(held);
      if (wanted == held) return held;
      const u64 found = compare_and_swap(address, bytes, held, wanted);
      if (found == held) return wanted;
      held = found;
    }
  }

  /// Applies `op` to the value at `address`, last seen as `held`, and returns the result.
  KEYLINK_FN u64 apply(Op op, u64 address, u64 held, u64 given) const {
    if (op == Op::insert || op == Op::number) return held;
    if (op == Op::assign) {
      store_word(address, bytes, given);
      return given;
    }
    if (op == Op::add_complex) {
      const u64 real = fetch_add_float(address, 4, given);
      return combine(op, fetch_add_float(address + 4, 4, given >> 32) << 32 | real, given);
    }
    if (op != Op::add) return modify(address, held, Combine{*this, op, given});
    return combine(
        op,
        kind == kFloat ? fetch_add_float(address, bytes, given) : fetch_add(address, bytes, given),
        given);
  }

 private:
  template <class Float>
  KEYLINK_FN static u64 combine_as(Op op, u64 held, u64 given) {
    const auto a = from_bits<Float>(held);
    const auto b = from_bits<Float>(given);
    if (op == Op::add) return to_bits(a + b);
    return a != a || (op == Op::min ? b < a : a < b) ? given : held;
  }

  struct Combine {
    const Arithmetic& arithmetic;
    Op op;
    u64 given;
    KEYLINK_FN u64 operator()(u64 held) const { return arithmetic.combine(op, held, given); }
  };
};

}  // namespace device
}  // namespace keylink

#endif
