#include "immutable/chunked.hpp"

#include "immutable/ordered.hpp"
#include "immutable/staged_keys.hpp"
#include "layouts/trie/reducer.hpp"
#include "runtime/status.hpp"

namespace keylink::host {

class ChunkSink {
 public:
  virtual ~ChunkSink() = default;
  virtual void add(Context& context, const Items& chunk) = 0;
  virtual keylink_table finish(Context& context, keylink_dtype key_type) = 0;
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
      const u64 length = Reducer<Word>::piece_after(context, flushed_);
      if (piece_.size() < length) {
        piece_ = {};
        piece_ = context.scratch<Word>(length);
      }
      const u64 count = std::min(length - filled_, chunk.count - taken);
      keys.read(context, taken, count, piece_.get() + filled_);
      taken += count;
      filled_ += count;
      if (filled_ == length) flush(context, kMaxKeys);
      context.report(flushed_ + filled_, 0);
    }
    context.wait();
  }

  keylink_table finish(Context& context, keylink_dtype key_type) override {
    flush(context, flushed_ + filled_);
    piece_ = {};
    if (staged_) return finish_ordered<Word>(context, *staged_, nullptr, key_type, flip_, {});
    stop_reducing(context);
    return finish_ordered(context, diagram_, &diagram_, key_type, flip_, {});
  }

 private:
  void flush(Context& context, u64 most_keys) {
    if (!staged_ && !reduce(context, most_keys)) staged_.emplace(diagram_);
    if (staged_ && filled_ != 0) staged_->append(context, piece_.get(), filled_);
    flushed_ += std::exchange(filled_, 0);
  }

  bool reduce(Context& context, u64 most_keys) {
    if (context.options().layout == KEYLINK_LAYOUT_SORTED) return false;
    if (!reducer_) reducer_.emplace(context, most_keys);
    if (filled_ == 0 || reducer_->add(context, piece_.get(), filled_)) return true;
    stop_reducing(context);
    return false;
  }

  void stop_reducing(Context& context) {
    diagram_ = std::move(*reducer_).finish(context);
    reducer_.reset();
  }

  u128 flip_;
  Buffer<Word> piece_;
  u64 filled_ = 0;
  u64 flushed_ = 0;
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
  sink->add(context, Items(first_key.data(), first_key.size() / type.bytes, type, Device::cpu()));
  return sink;
}

}  // namespace
}  // namespace keylink::host

using namespace keylink::host;

keylink_builder::keylink_builder(keylink_dtype key_type, const keylink_options& options)
    : key_type_(native(key_type)), options_(options) {
  check_key_type(key_type, "the keys");
  if (!is_integer(key_type)) {
    fail(KEYLINK_TYPE_ERROR, "chunks must be integers, since rows have no order");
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
  if (!order_.extend(work, chunk)) order_.fail_out_of_order(KEYLINK_OUT_OF_ORDER, "out of order: ");

  unusable_ = "the builder has failed; destroy it and start again";
  if (order_.count() == 1) {
    lone_key_ = fetch_item(work, chunk, 0);
  } else {
    if (!sink_) sink_ = make_sink(work, key_type_, order_.descending(), lone_key_);
    sink_->add(work, chunk);
  }
  unusable_ = nullptr;
}

keylink_table keylink_builder::finish() {
  check_usable();
  unusable_ = "the builder has finished";
  Context& work = context(keylink::Device::cpu());
  const auto sink = sink_ ? std::move(sink_) : make_sink(work, key_type_, false, lone_key_);
  keylink_table table = sink->finish(work, key_type_);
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
