"""`Code` in MLIR. Importing this installs the tables' methods in numba-cuda-mlir."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from numba_cuda_mlir import extending, types
from numba_cuda_mlir import lowering_utilities as utilities
from numba_cuda_mlir._mlir import ir
from numba_cuda_mlir._mlir.dialects import arith, builtin, func, llvm, memref, scf
from numba_cuda_mlir.array_storage import ArrayStorageLayout
from numba_cuda_mlir.cuda import LTOIR
from numba_cuda_mlir.models import PrimitiveModel
from numba_cuda_mlir.numba_cuda.core.errors import TypingError
from numba_cuda_mlir.numba_cuda.np.numpy_support import from_dtype
from numba_cuda_mlir.numba_cuda.typing import templates

from .._exports import TableSignature
from .._structs import VIEW_WORDS
from . import ltoir, methods
from .code import WORD, Code
from .typed_table import TypedTable


class TableType(TypedTable, types.Type):  # type: ignore[misc]
    types, from_dtype, typing_error = types, staticmethod(from_dtype), TypingError

    def __init__(self, table_class: type, signature: TableSignature) -> None:
        super().__init__(table_class.__name__)
        self.describe(table_class, signature)


def _integer(bits: int = WORD) -> Any:
    return ir.IntegerType.get_signless(bits)


def _view_type() -> Any:
    return llvm.StructType.get_literal([_integer()] * VIEW_WORDS)


class _Model(PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, table: TableType) -> None:
        super().__init__(manager, table, _view_type())


class _MlirCode(ltoir.Linking, Code):
    def __init__(self, builder: Any, table: TableType, view: Any) -> None:
        if not isinstance(view, ir.Value):  # the builder keeps a global as the Python object
            raise TypingError(methods.NOT_AN_ARGUMENT)
        self._builder, self.table, self._view = builder, table, view

    def add_module(self, compiled: ltoir.Compiled) -> None:
        self._builder.link_external_item(compiled.as_a(LTOIR))

    def fail(self, error: type[Exception], message: str) -> None:
        llvm.inline_asm(None, [], "brkpt;", "", has_side_effects=True)

    @contextlib.contextmanager
    def when(self, condition: Any, rarely: bool = False) -> Iterator[None]:
        with ir.InsertionPoint(scf.IfOp(condition).then_block):
            yield
            scf.YieldOp([])

    def call_function(self, name: str, result: int, arguments: Sequence[Any]) -> Any:
        results = [_integer(result)] if result else []
        signature = ir.FunctionType.get([each.type for each in arguments], results)
        utilities.get_or_insert_function(name, signature, self._builder.mlir_gpu_module)
        call = func.CallOp(results, name, list(arguments))
        return call.result if result else None

    def word(self, index: int) -> Any:
        return llvm.extractvalue(_integer(), self._view, [index])

    def table_at(self, view: Any, memory: Any, given: Any) -> Any:
        return llvm.load(_view_type(), view)

    def constant(self, number: int, bits: int = WORD) -> Any:
        half = 2 ** (bits - 1)  # MLIR takes the signed number with those bits
        return arith.constant(_integer(bits), (number + half) % (2 * half) - half)

    def compute(self, operation: str, a: Any, b: Any) -> Any:
        return getattr(arith, f"{operation}i")(a, b)

    def compare(self, predicate: str, a: Any, b: Any) -> Any:
        return arith.cmpi(getattr(arith.CmpIPredicate, predicate), a, b)

    def is_set(self, number: Any) -> Any:
        return self.compare("ne", number, arith.constant(number.type, 0))

    def select(self, condition: Any, a: Any, b: Any) -> Any:
        return llvm.select(condition, a, b)

    def cast(self, scalar: Any, given: Any, wanted: Any) -> Any:
        return self._builder.lower_cast(given, wanted, scalar)

    def unpack(self, parts: Any, count: int) -> Sequence[Any]:
        return tuple(parts)

    def pack(self, wanted: Any, parts: Sequence[Any]) -> Any:
        return tuple(parts)

    def variable(self, words: int) -> Any:
        """After an inlined call, even in the first block, it would stay in local memory."""
        room = llvm.StructType.get_literal([_integer()] * words)
        with ir.InsertionPoint.at_block_begin(self._builder.mlir_funcOp.entry_block):
            return llvm.alloca(llvm.PointerType.get(), self.constant(1), room)

    def offset(self, address: Any, nbytes: int) -> Any:
        return utilities.llvm_ptr_add_bytes(address, self.constant(nbytes))

    def address_of(self, word: Any) -> Any:
        return llvm.inttoptr(llvm.PointerType.get(), word)

    def word_of(self, address: Any) -> Any:
        return llvm.ptrtoint(_integer(), address)

    def load(self, wanted: Any, address: Any, alignment: int | None = None) -> Any:
        stored_type = self._builder.get_storage_type(wanted)
        stored = utilities.llvm_ptr_load(stored_type, address, alignment=alignment)
        return self._builder.from_storage(wanted, stored)

    def store(self, given: Any, scalar: Any, address: Any) -> None:
        utilities.llvm_ptr_store(self._builder.as_storage(given, scalar), address)

    def array_memory(self, array: Any, given: Any) -> tuple[Any, Any, Any]:
        layout = ArrayStorageLayout(given)
        extents = (memref.dim(array, utilities.index_of(axis)) for axis in range(given.ndim))
        count = functools.reduce(arith.muli, map(utilities.i64_of, extents), self.constant(1))
        address = utilities.memref_data_pointer(array, unit_bytes=layout.unit_bytes)
        return address, count, self.constant(layout.itemsize)

    def array_item(self, array: Any, given: Any, index: int) -> Any:
        return utilities.array_element_value_load(given, array, [utilities.index_of(index)])

    def array_at(self, wanted: Any, address: Any, length: Any, lanes: int, itemsize: int) -> Any:
        """A memref's descriptor has two addresses, an offset, the extents and the strides."""
        step = itemsize // ArrayStorageLayout(wanted).unit_bytes
        axes = [(length, max(lanes, 1) * step), (self.constant(lanes), step)][: wanted.ndim]
        fields = [([0], address), ([1], address), ([2], self.constant(0))]
        for axis, (extent, stride) in enumerate(axes):
            fields += [([3, axis], extent), ([4, axis], self.constant(stride))]
        descriptor = llvm.UndefOp(utilities.memref_descriptor_type(wanted.ndim)).result
        for position, field in fields:
            descriptor = llvm.insertvalue(descriptor, field, position)
        array_type = self._builder.get_mlir_type(wanted)
        return builtin.unrealized_conversion_cast([array_type], [descriptor])


def _lower(name: Any, builder: Any, target: Any, arguments: Any, keywords: Any) -> None:
    def read(variable: Any) -> tuple[Any, Any]:
        if isinstance(variable, int):  # a constant in brackets
            variable_type = types.IntegerLiteral(variable)
            return variable_type, utilities.constant(variable, builder.get_mlir_type(variable_type))
        return builder.get_numba_type(variable.name), builder.load_var(variable)

    (table, view), *given = map(read, arguments)
    named = {keyword: read(variable) for keyword, variable in keywords}
    ordered = methods.bind(name, table, given, named, (None, None))
    generate = methods.resolve(name, table, *(each for each, _ in ordered))[1]
    values = (value for _, value in ordered)
    builder.store_var(target, generate(_MlirCode(builder, table, view), *values))


def _install() -> None:
    extending.register_model(TableType)(_Model)
    methods.install_typing(TableType, templates, extending.typing_registry)
    lowering = extending.lowering_registry
    for name in methods.attribute_names():

        def read(
            context: Any, builder: Any, target: Any, table: Any, *_: Any, name: str = name
        ) -> None:
            _lower(name, builder, target, [table], ())

        lowering.lower_getattr(TableType, name)(read)
    for key, name in methods.lowering_keys(TableType):

        def lower(
            builder: Any, target: Any, arguments: Any, keywords: Any, name: Any = name
        ) -> None:
            _lower(name, builder, target, arguments, keywords)

        lowering.lower(key, TableType, types.VarArg(types.Any))(lower)
    extending.refresh_registries(include_uninitialized_cuda=False)


_install()
