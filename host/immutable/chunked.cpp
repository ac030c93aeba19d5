#include "immutable/chunked.hpp"

#include "immutable/ordered.hpp"
#include "immutable/row_chunks.hpp"
#include "immutable/staged_keys.hpp"
#include "layouts/trie/reducer.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {

class ChunkSink {
 public:
  virtual ~ChunkSink() = default;
  virtual void add(Context& context, const Items& chunk) = 0;
  /// `rows` are what the keys stand for, or null.
  virtual keylink_table finish(Context& context, keylink_dtype key_type, const RowChunks* rows) = 0;
};

namespace {

/// Regroups chunks into the reducer's pieces. Once the reducer gives up, they are staged on the
/// host.
template <class Word>
class PieceSink final : public ChunkSink {
 public:
  explicit PieceSink(u128 flip) : flip_(flip) {}

  void add(Context& context, const Items& chunk) override {
    const ArrayKeys<Word> keys(chunk, flip_);
    for (u64 taken = 0; taken < chunk.count;) {
      context.with_available_scratch([&] {
        if (flushed_ != 0 || filled_ >= buffer_target(context)) flush(context, kMaxKeys);
        const u64 count = std::min(buffer_target(context) - filled_, chunk.count - taken);
        reserve(context, filled_ + count);
        keys.read(context, taken, count, buffer_.get() + filled_);
        taken += count;
        filled_ += count;
      });
      context.report(passed_on_ + filled_ - flushed_, 0);
    }
    context.wait();
  }

  keylink_table finish(Context& context, keylink_dtype key_type, const RowChunks* rows) override {
    const u64 count = passed_on_ + filled_ - flushed_;
    context.with_available_scratch([&] { flush(context, count); });
    buffer_ = {};
    return context.with_available_scratch([&] {
      if (reducer_) stop_reducing(context);
      const OrderedKeys<Word>* keys = &diagram_;
      if (staged_) keys = &*staged_;
      if constexpr (sizeof(Word) == 16) {
        if (rows != nullptr) return rows->build(context, *keys, flip_.low != 0);
      }
      return finish_ordered(context, *keys, staged_ ? nullptr : &diagram_,
                            {context, *keys, key_type, flip_, {}});
    });
  }

 private:
  /// The keys to collect before a flush. A reducer that does not know how many keys will come takes
  /// hundreds of megabytes, so the first flush waits for two pieces, which few small builds reach.
  u64 buffer_target(const Context& context) const {
    const u64 piece = Reducer<Word>::piece_after(context, passed_on_);
    return passed_on_ != 0 ? piece : piece + Reducer<Word>::piece_after(context, piece);
  }

  void reserve(Context& context, u64 count) {
    if (buffer_.size() >= count) return;
    const u64 size = std::min(std::max(count, 4 * buffer_.size()), buffer_target(context));
    if (filled_ == 0) buffer_ = {};
    auto larger = context.scratch<Word>(size);
    context.copy(larger.get(), context.device(), buffer_.get(), context.device(),
                 filled_ * sizeof(Word));
    buffer_ = std::move(larger);
  }

  /// Passes the buffer on a piece at a time. After a failure, the next call resumes.
  void flush(Context& context, u64 most_keys) {
    do {
      const Word* piece = buffer_.get() + flushed_;
      const u64 length =
          std::min(Reducer<Word>::piece_after(context, passed_on_), filled_ - flushed_);
      if (!staged_ && !reduce(context, piece, length, most_keys)) staged_.emplace(diagram_);
      if (staged_ && length != 0) staged_->append(context, piece, length);
      flushed_ += length;
      passed_on_ += length;
    } while (flushed_ < filled_);
    filled_ = flushed_ = 0;
  }

  bool reduce(Context& context, const Word* piece, u64 length, u64 most_keys) {
    if (context.options().layout == KEYLINK_LAYOUT_SORTED) return false;
    // A first piece that is tried again gets a new reducer, within the lower scratch limit.
    if (passed_on_ == 0) reducer_.emplace(context, most_keys);
    if (length == 0 || reducer_->add(context, piece, length)) return true;
    stop_reducing(context);
    return false;
  }

  void stop_reducing(Context& context) {
    diagram_ = std::move(*reducer_).finish(context);
    reducer_.reset();
  }

  u128 flip_;
  Buffer<Word> buffer_;
  u64 filled_ = 0;     // keys in the buffer
  u64 flushed_ = 0;    // of those, the ones that a flush has passed on
  u64 passed_on_ = 0;  // keys in the reducer or staged, in all
  std::optional<Reducer<Word>> reducer_;
  Diagram<Word> diagram_;
  std::optional<StagedKeys<Word>> staged_;
};

std::unique_ptr<ChunkSink> make_sink(Context& context, keylink_dtype type, bool descending,
                                     const std::string& first_key) {
  const u128 flip = flip_for(type, descending);
  std::unique_ptr<ChunkSink> sink;
  if (type.bytes == 16) {
    sink = std::make_unique<PieceSink<u128>>(flip);
  } else {
    sink = std::make_unique<PieceSink<u64>>(flip);
  }
  sink->add(context,
            Items(first_key.data(), first_key.size() / type.bytes, native(type), Device::cpu()));
  return sink;
}

}  // namespace
}  // namespace keylink::host

using namespace keylink::host;

keylink_builder::keylink_builder(keylink_dtype key_type, const keylink_options& options)
    : key_type_(native(key_type)), options_(options) {
  check_key_type(key_type, "the keys");
  if (is_row(key_type)) {
    if (key_type.kind != KEYLINK_INT && key_type.kind != KEYLINK_UINT) {
      fail(KEYLINK_TYPE_ERROR,
           "chunks must be integers or rows of them, since other rows have no order");
    }
    check_can_be_ordered(key_type, options);
    rows_ = std::make_unique<RowChunks>(key_type_);
  }
  if (options.layout == KEYLINK_LAYOUT_HASHED) {
    fail(
        KEYLINK_UNSUITABLE_LAYOUT,
        "a build from chunks ends in the trie or the sorted layout; the hashed one needs an array");
  }
  if (options.device.type != KEYLINK_DEVICE_AUTO) context(options.device);
}

keylink_builder::~keylink_builder() = default;

void keylink_builder::add(const Items& chunk) {
  check_usable();
  if (!keylink::compatible(chunk.type, key_type_)) {
    fail(KEYLINK_TYPE_ERROR, "the chunk has ", keylink::type_name(chunk.type),
         " keys, but the builder takes ", keylink::type_name(key_type_));
  }
  if (chunk.count > kMaxKeys - order_.count()) {
    fail(KEYLINK_INVALID_ARGUMENT, "a table holds at most ", kMaxKeys, " keys");
  }
  if (chunk.count == 0) return;
  Context& work = context(chunk.device);
  if (!rows_) return add_integers(work, chunk);
  keylink_array typed = chunk.array();
  if (keylink::is_plain(typed.dtype)) typed.dtype = key_type_;
  rows_->add(work, read_input(&typed, "the keys"),
             [&](const Items& packed) { add_integers(work, packed); });
}

void keylink_builder::add_integers(Context& work, const Items& chunk) {
  if (!order_.extend(work, chunk)) order_.fail_out_of_order(KEYLINK_OUT_OF_ORDER, "out of order: ");

  unusable_ = "the builder has failed; destroy it and start again";
  if (order_.count() == 1) {
    lone_key_ = fetch_item(work, chunk, 0);
  } else {
    if (!sink_) sink_ = make_sink(work, chunk.type, order_.descending(), lone_key_);
    sink_->add(work, chunk);
  }
  unusable_ = nullptr;
}

void keylink_builder::add_where(const Items& chunk, const Items& mask) {
  check_usable();
  check_flag_type(mask.type, "the mask items");
  if (chunk.count > kMaxPrimitiveItems) {
    fail(KEYLINK_INVALID_ARGUMENT, "a chunk with a mask has at most 2^30 keys, not ", chunk.count);
  }
  Items kept = chunk;
  const auto copy =
      chunk.count == 0 ? Buffer<char>{} : keep_where(context(chunk.device), kept, mask);
  add(kept);
}

keylink_table keylink_builder::finish() {
  check_usable();
  unusable_ = "the builder has finished";
  Context& work = context(keylink::Device::cpu());
  const keylink_dtype type = rows_ ? keylink::dtype_of<__uint128_t>() : key_type_;
  const auto sink = sink_ ? std::move(sink_) : make_sink(work, type, false, lone_key_);
  keylink_table table = sink->finish(work, type, rows_.get());
  work.report(order_.count(), order_.count());
  return table;
}

void keylink_builder::check_usable() const {
  if (unusable_ != nullptr) fail(KEYLINK_INVALID_ARGUMENT, unusable_);
}

Context& keylink_builder::context(keylink::Device fallback) {
  if (!context_) context_.emplace(options_, fallback);
  return *context_;
}
