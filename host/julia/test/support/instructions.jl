# The instructions that the bitcode has as inline PTX, as LLVM functions of the same names.
# They serve one thread on the CPU, so nothing here is atomic.

const PAIR = "{ i64, i64 }"

memory_ir(name, result, T, operands, body) = """
    define $result @"$name"(i64 %address$operands) {
      %at = inttoptr i64 %address to $T*
      %held = load $T, $T* %at
      $body
      ret $(result == "void" ? "void" : "$T %held")
    }
    """

load_ir(name, T) = memory_ir(name, T, T, "", "")

store_ir(name, T) = memory_ir(name, "void", T, ", $T %given", "store $T %given, $T* %at")

add_ir(name, T, add) = memory_ir(name, T, T, ", $T %given", """
    %sum = $add $T %held, %given
    store $T %sum, $T* %at""")

swap_ir(name, T) = memory_ir(name, T, T, ", $T %expected, $T %given", """
    %same = icmp eq $T %held, %expected
    %next = select i1 %same, $T %given, $T %held
    store $T %next, $T* %at""")

const INSTRUCTIONS = join([
    load_ir("ld.global.nc.u16", "i16"),
    load_ir("ld.global.nc.u32", "i32"), load_ir("ld.global.nc.u64", "i64"),
    load_ir("ld.global.nc.v2.u64", PAIR), load_ir("ld.relaxed.gpu.v2.u64", PAIR),
    load_ir("ld.v2.u64", PAIR), load_ir("ld.u32", "i32"),
    store_ir("st.relaxed.gpu.u32", "i32"), store_ir("st.relaxed.gpu.u64", "i64"),
    memory_ir("st.relaxed.gpu.v2.u64", "void", PAIR, ", i64 %low, i64 %high", """
        %half = insertvalue $PAIR undef, i64 %low, 0
        %given = insertvalue $PAIR %half, i64 %high, 1
        store $PAIR %given, $PAIR* %at"""),
    swap_ir("atom.cas.b32", "i32"), swap_ir("atom.cas.b64", "i64"),
    add_ir("atom.add.u32", "i32", "add"), add_ir("atom.add.u64", "i64", "add"),
    add_ir("atom.add.f32", "float", "fadd"), add_ir("atom.add.f64", "double", "fadd"),
    """
    define i64 @"mad.wide.u32"(i32 %a, i32 %b, i64 %c) {
      %wide_a = zext i32 %a to i64
      %wide_b = zext i32 %b to i64
      %product = mul i64 %wide_a, %wide_b
      %sum = add i64 %product, %c
      ret i64 %sum
    }
    define i64 @identity(i64 %word) {
      ret i64 %word
    }
    define void @"fence.acq_rel.gpu"() {
      ret void
    }
    declare void @abort()
    """,
])
