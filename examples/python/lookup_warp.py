"""Looks up keys in a kernel of NVIDIA Warp, which takes C++ through `func_native`.

A table reaches the kernel as its 16 words, so the same route serves any compiler that can call C++.
"""

import argparse
from typing import Any

import numpy as np
import warp as wp

import keylink

Words: Any = wp.types.vector(length=16, dtype=wp.uint64)
Keys: Any = wp.array(dtype=wp.int64)

FIND = """
keylink::IndexView<long long> index;
for (int word = 0; word < 16; ++word) index.raw.words[word] = words[word];
return index.find(key);
"""


@wp.func_native(FIND)
def find(words: Words, key: wp.int64) -> wp.int64: ...


@wp.kernel
def find_each(words: Words, queries: Keys, positions: Keys) -> None:
    i = wp.tid()
    positions[i] = find(words, queries[i])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    device = parser.parse_args().device

    keys = np.random.default_rng(1).permutation(100_000) * 2**33
    index = keylink.Index(keys, device=device)
    print(index)

    header = keylink.cuda.header()
    preambles = wp.ModuleBuildOptions(extra_cuda_preamble=header, extra_cpu_preamble=header)
    wp.set_module_options({"extra_build_options": preambles, "enable_backward": False})
    queries = wp.array(np.append(keys, 5), device=device)
    positions = wp.empty_like(queries)
    arguments = [Words(*index.view_words().tolist()), queries, positions]
    wp.launch(find_each, len(queries), arguments, device=device)
    if positions.numpy().tolist() != [*range(len(keys)), -1]:
        raise SystemExit("the positions are wrong")
    print(f"Warp found all {len(keys):,} keys, and missed the other")


if __name__ == "__main__":
    main()
