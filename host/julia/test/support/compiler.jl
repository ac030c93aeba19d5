# Compiles the kernels of kernels.jl with Julia's own LLVM: to PTX, or to run one thread on the CPU.
module Compiler

using InteractiveUtils: InteractiveUtils

# Optimising a kernel again for the CPU would take far longer than running it.
Base.Experimental.@optlevel 0

const LLVM = String(Base.libllvm_path())
const Handle = Ptr{Cvoid}
const TRIPLE = "nvptx64-nvidia-cuda"

"The kernel's optimised LLVM module as text, with each `throw` turned into a trap."
kernel_ir(@nospecialize(kernel), @nospecialize(signature); debug=false) =
    get!(() -> compile(kernel, signature, debug), MODULES, Any[kernel, signature, debug])

const MODULES = Dict{Any,String}()
const THREADS = Dict{String,Function}()

function compile(@nospecialize(kernel), @nospecialize(signature), debug)
    params = Base.CodegenParams(
        debug_info_kind=Cint(debug), safepoint_on_entry=false, gcstack_arg=false)
    ir = InteractiveUtils._dump_function(
        kernel, signature, false, false, true, true, :intel, true, :none, false, params)
    return replace(ir,
        r"call void @ijl_throw\(.*$"m => "call void asm sideeffect \"trap;\", \"\"()",
        "_j_const#" => "_j_const_",
        r"^target (datalayout|triple).*$"m => "",
        r"^define [^@\n]*@\"?jfptr.*?^}$"ms => "",
        r" \"(target-cpu|target-features|probe-stack|frame-pointer)\"=\"[^\"]*\"" => " nounwind",
        r" ssp(strong|req)?\b" => " nounwind")
end

"""
Adds the function `entry`, which takes the table by value as a kernel does. Julia's own function
takes it by reference, and is inlined.
"""
function with_entry(ir, convention)
    definition = match(r"^define [^@\n]*void (@\"?julia_[^(]+)\((.*)\)[^()\n]*\{$"m, ir)
    name, parameters = definition
    address = startswith(parameters, "ptr") ? "ptr" : "i64"
    opaque = occursin(r"\bptr\b", parameters)
    slot = opaque ? "ptr" : "[16 x i64]*"
    table = match(r"(ptr|[\[{][^%]*\*)( addrspace\(\d+\))?[^%*]*%[^,]*$", parameters)
    reference = table[1] * something(table[2], "")
    cast = occursin("addrspace", reference) ? "addrspacecast" : "bitcast"
    debug = match(r"( !dbg !\d+)? \{$", definition.match).match
    inlined = "define internal void $name($parameters) alwaysinline$debug"
    return replace(ir, definition.match => inlined) * """
        define $convention void @entry(i64 %output, i64 %input, i64 %count, [16 x i64] %view) {
          %slot = alloca [16 x i64], align 8
          store [16 x i64] %view, $slot %slot, align 8
          %table = $cast $slot %slot to $reference
          %to = $(address == "ptr" ? "inttoptr" : "bitcast") i64 %output to $address
          %from = $(address == "ptr" ? "inttoptr" : "bitcast") i64 %input to $address
          call void $name($address %to, $address %from, i64 %count, $reference %table)
          ret void
        }
        """
end

"PTX whose kernel `entry` takes an output, an input, their length and a view."
function ptx(@nospecialize(kernel), @nospecialize(signature))
    ir = """
        target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
        target triple = "$TRIPLE"
        """ * with_entry(kernel_ir(kernel, signature), "ptx_kernel")
    @ccall LLVM.LLVMInitializeNVPTXTargetInfo()::Cvoid
    @ccall LLVM.LLVMInitializeNVPTXTarget()::Cvoid
    @ccall LLVM.LLVMInitializeNVPTXTargetMC()::Cvoid
    @ccall LLVM.LLVMInitializeNVPTXAsmPrinter()::Cvoid
    code, target, output, message = Ref{Handle}(), Ref{Handle}(), Ref{Handle}(), Ref{Cstring}()
    check(failed) = failed == 0 || error(unsafe_string(message[]))

    context = @ccall LLVM.LLVMContextCreate()::Handle
    text = @ccall LLVM.LLVMCreateMemoryBufferWithMemoryRangeCopy(
        ir::Cstring, sizeof(ir)::Csize_t, "kernel"::Cstring)::Handle
    check(@ccall LLVM.LLVMParseIRInContext(
        context::Handle, text::Handle, code::Ref{Handle}, message::Ref{Cstring})::Cint)
    @ccall LLVM.LLVMStripModuleDebugInfo(code[]::Handle)::Cint
    check(@ccall LLVM.LLVMGetTargetFromTriple(
        TRIPLE::Cstring, target::Ref{Handle}, message::Ref{Cstring})::Cint)
    machine = @ccall LLVM.LLVMCreateTargetMachine(
        target[]::Handle, TRIPLE::Cstring, "sm_75"::Cstring, "+ptx70"::Cstring,
        2::Cint, 0::Cint, 0::Cint)::Handle
    options = @ccall LLVM.LLVMCreatePassBuilderOptions()::Handle
    failure = @ccall LLVM.LLVMRunPasses(
        code[]::Handle, "default<O2>"::Cstring, machine::Handle, options::Handle)::Handle
    failure == C_NULL || error("LLVM could not optimise the kernel")
    check(@ccall LLVM.LLVMTargetMachineEmitToMemoryBuffer(
        machine::Handle, code[]::Handle, 0::Cint, message::Ref{Cstring}, output::Ref{Handle})::Cint)
    result = unsafe_string(@ccall(LLVM.LLVMGetBufferStart(output[]::Handle)::Ptr{UInt8}),
                           @ccall(LLVM.LLVMGetBufferSize(output[]::Handle)::Csize_t))
    @ccall LLVM.LLVMContextDispose(context::Handle)::Cvoid
    return result
end

include("instructions.jl")

"""
The kernel's first thread as a function `(output, input, words)` for the CPU. Only what is a GPU's
own is replaced: inline PTX, barriers and thread numbers.
"""
function on_cpu(@nospecialize(kernel), @nospecialize(signature); debug=false)
    ir = replace(with_entry(kernel_ir(kernel, signature; debug), ""),
        r"asm sideeffect \"(trap|brkpt);\", \"\"" => "@abort",
        r"asm sideeffect \"\", \"=l,0\"" => "@identity",
        r"asm (?:sideeffect )?\"([\w.]+)[ ;][^\"]*\", \"[^\"]*\"" => s"@\1",
        r"(tail )?call void @llvm\.nvvm\.barrier0.*$"m => "",
        r"call i32 @llvm\.nvvm\.read\.ptx\.sreg\.ntid.*$"m => "add i32 0, 1",
        r"call i32 @llvm\.nvvm\.read\.ptx\.sreg.*$"m => "add i32 0, 0") * INSTRUCTIONS
    return get!(THREADS, ir) do
        @eval (output, input, words) -> Base.llvmcall(
            $((ir, "entry")), Cvoid, Tuple{UInt,UInt,Int,NTuple{16,UInt64}},
            output, input, 1, words)
    end
end

end
