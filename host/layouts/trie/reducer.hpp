#pragma once

#include "layouts/trie/diagram.hpp"

namespace keylink::host {

/// Reduces ascending keys to a diagram, a piece at a time, and gives up once the nodes outgrow
/// their budget: keys with no structure would make dozens each.
template <class Word>
class Reducer {
 public:
  /// With fewer keys than this for each node, the sorted layout is about as small, and faster.
  static constexpr u64 kKeysPerNode = 8;

  /// The length of the piece that follows `done` keys. The first pieces are short, so that giving
  /// up is cheap. Both devices and both kinds of build cut the same pieces, and so decide alike.
  static u64 piece_after(const Context& context, u64 done);

  /// It also gives up once no trie of the nodes could fit `most_bytes`. If the options force the
  /// trie, only those and the scratch limit the nodes.
  Reducer(Context& context, u64 most_keys, u64 most_bytes = kNone);

  /// Adds the next keys, or gives up: it returns false and keeps the keys before them, or throws if
  /// the trie is forced.
  bool add(Context& context, const Word* keys, u64 count);

  /// The diagram of the keys that were added.
  Diagram<Word> finish(Context& context) &&;

 private:
  /// The most nodes that `keys` keys may make.
  u64 budget(u64 keys) const;
  bool give_up(u64 keys) const;

  struct State {
    u64 made = 0;  // nodes
    Subtree<Word> root;
  };

  bool forced_;
  u64 most_nodes_;
  u64 slots_;
  Buffer<u64> contents_;
  Buffer<u64> sizes_;
  Buffer<ListedNode> listed_;
  Buffer<u64> meetings_;
  Buffer<State> shared_state_;  // on the device, as the last piece left it
  State state_;                 // after the keys that were added
  u64 count_ = 0;
};

}  // namespace keylink::host
