"""`Code` in llvmlite, for Numba and numba-cuda."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError

from .._structs import VIEW_WORDS
from . import methods
from .code import WORD, Code
from .table_type import TableType

_WORD, _ADDRESS = ir.IntType(WORD), ir.IntType(8).as_pointer()


class LlvmCode(Code):
    # Whether a table is (view, owner), where the owner counts references as an array's does.
    has_owners = False

    def __init__(self, context: Any, builder: Any, table: TableType, value: Any) -> None:
        self.context, self.builder, self.table = context, builder, table
        self._view = builder.extract_value(value, 0) if self.has_owners else value
        self._owner = builder.extract_value(value, 1) if self.has_owners else None

    def when(self, condition: Any, rarely: bool = False) -> Any:
        return self.builder.if_then(condition, likely=False if rarely else None)

    def call_function(self, name: str, result: int, arguments: Sequence[Any]) -> Any:
        returned = ir.IntType(result) if result else ir.VoidType()
        signature = ir.FunctionType(returned, [each.type for each in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        value = self.builder.call(function, arguments)
        return value if result else self.context.get_dummy_value()

    def word(self, index: int) -> Any:
        return self.builder.extract_value(self._view, index)

    def table_at(self, view: Any, memory: Any, given: Any) -> Any:
        builder = self.builder
        words = builder.load(builder.bitcast(view, ir.ArrayType(_WORD, VIEW_WORDS).as_pointer()))
        if not self.has_owners:
            return words
        return cgutils.make_anonymous_struct(builder, [words, self._array(given, memory).meminfo])

    def constant(self, number: int, bits: int = WORD) -> Any:
        return ir.IntType(bits)(number % 2**bits)

    def compute(self, operation: str, a: Any, b: Any) -> Any:
        builder = self.builder
        return {"and": builder.and_, "or": builder.or_, "mul": builder.mul}[operation](a, b)

    def compare(self, predicate: str, a: Any, b: Any) -> Any:
        icmp = self.builder.icmp_unsigned if predicate == "ult" else self.builder.icmp_signed
        return icmp({"eq": "==", "ne": "!=", "ult": "<", "sgt": ">", "sge": ">="}[predicate], a, b)

    def is_set(self, number: Any) -> Any:
        return self.compare("ne", number, number.type(0))

    def select(self, condition: Any, a: Any, b: Any) -> Any:
        return self.builder.select(condition, a, b)

    def cast(self, scalar: Any, given: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, scalar, given, wanted)

    def unpack(self, parts: Any, count: int) -> Sequence[Any]:
        return list(cgutils.unpack_tuple(self.builder, parts, count))

    def pack(self, wanted: Any, parts: Sequence[Any]) -> Any:
        return self.context.make_tuple(self.builder, wanted, parts)

    def variable(self, words: int) -> Any:
        room = cgutils.alloca_once(self.builder, ir.ArrayType(_WORD, words))
        return self.builder.bitcast(room, _ADDRESS)

    def offset(self, address: Any, nbytes: int) -> Any:
        return self.builder.gep(self.builder.bitcast(address, _ADDRESS), [_WORD(nbytes)])

    def address_of(self, word: Any) -> Any:
        return self.builder.inttoptr(word, _ADDRESS)

    def word_of(self, address: Any) -> Any:
        return self.builder.ptrtoint(address, _WORD)

    def load(self, wanted: Any, address: Any, alignment: int | None = None) -> Any:
        pointer = self._pointer(wanted, address)
        return self.context.unpack_value(self.builder, wanted, pointer, alignment)

    def store(self, given: Any, scalar: Any, address: Any) -> None:
        self.context.pack_value(self.builder, given, scalar, self._pointer(given, address))

    def array_memory(self, array: Any, given: Any) -> tuple[Any, Any, Any]:
        fields = self._array(given, array)
        return self.offset(fields.data, 0), fields.nitems, fields.itemsize

    def array_item(self, array: Any, given: Any, index: int) -> Any:
        context, builder, fields = self.context, self.builder, self._array(given, array)
        pointer = cgutils.get_item_pointer(context, builder, given, fields, [_WORD(index)])
        return context.unpack_value(builder, given.dtype, pointer)

    def array_at(self, wanted: Any, address: Any, length: Any, lanes: int, itemsize: int) -> Any:
        builder, array, each = self.builder, self._array(wanted), max(lanes, 1)
        array.data = builder.bitcast(address, array.data.type)
        array.shape = cgutils.pack_array(builder, [length, _WORD(lanes)][: wanted.ndim])
        strides = [_WORD(each * itemsize), _WORD(itemsize)]
        array.strides = cgutils.pack_array(builder, strides[: wanted.ndim])
        array.itemsize = _WORD(itemsize)
        array.nitems = builder.mul(length, _WORD(each))
        if self._owner is not None:
            array.meminfo = self._owner
        return array._getvalue()

    def _array(self, given: Any, value: Any = None) -> Any:
        return self.context.make_array(given)(self.context, self.builder, value)

    def _pointer(self, to: Any, address: Any) -> Any:
        return self.builder.bitcast(address, self.context.get_data_type(to).as_pointer())

    @classmethod
    def install(cls, descriptor: Any, templates: Any, imputils: Any) -> None:
        """numba-cuda has its own copies of Numba's `templates` and `imputils`."""
        typing, lowering = templates.Registry(), imputils.builtin_registry
        methods.install_typing(TableType, templates, typing)
        descriptor.typing_context.install_registry(typing)

        for name in methods.attribute_names():

            def read(context: Any, builder: Any, table: Any, value: Any, name: str = name) -> Any:
                return methods.resolve(name, table)[1](cls(context, builder, table, value))

            lowering.lower_getattr(TableType, name)(read)

        for key, name in methods.lowering_keys(TableType):

            def lower(context: Any, builder: Any, call: Any, values: Any, name: Any = name) -> Any:
                code = cls(context, builder, call.args[0], values[0])
                result = methods.resolve(name, *call.args)[1](code, *values[1:])
                if cls.has_owners:
                    context.nrt.incref(builder, call.return_type, result)
                return result

            lowering.lower(key, TableType, types.VarArg(types.Any))(lower)

        @lowering.lower_constant(TableType)
        def refuse_constant(*_: Any) -> None:
            raise TypingError(methods.NOT_AN_ARGUMENT)
