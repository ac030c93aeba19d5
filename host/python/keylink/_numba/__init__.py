"""Tables as arguments of code that Numba, numba-cuda or numba-cuda-mlir compiles.

A table imports this package when a compiler first asks for its type. This package imports no table:
it knows them by their `TableSignature`. Each method is written once, over the operations of `Code`,
which `llvm_code` and `mlir_code` supply. To add a kind of table, write its methods in a module like
`lookups`, and import that here.

numba-cuda-mlir needs neither Numba nor llvmlite, so the shared modules import no compiler.
"""

from . import counter, lookups, multimap, mutable, slots

__all__ = ["counter", "lookups", "multimap", "mutable", "slots"]
