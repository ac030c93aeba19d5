# Finding the C library, calling it, and turning its failures into exceptions.

const PACKAGE_VERSION = pkgversion(@__MODULE__)

libkeylink::String = ""

function __init__()
    # The path is worked out at run time, since a precompiled package may move.
    folder = pkgdir(@__MODULE__)
    installed = something(archived_library(folder), built_library(folder))
    global libkeylink = abspath(get(ENV, "KEYLINK_LIBRARY", installed))
    remedy = "Run Pkg.build(\"KeyLink\"), or set KEYLINK_LIBRARY to the path of libkeylink.so."
    isfile(libkeylink) || error("KeyLink's library is not at $libkeylink. $remedy")
    version = VersionNumber(unsafe_string(@ccall libkeylink.keylink_version()::Cstring))
    version == PACKAGE_VERSION || error(
        "KeyLink.jl is version $PACKAGE_VERSION, but $libkeylink is version $version. $remedy")
    return
end

"""
    @long_call keylink_function(argument::Type, ...)

Gives the `Status` of a call that may wait for a GPU or work for long. Unlike under `@ccall`, other
threads can collect garbage meanwhile, and Ctrl-C cancels the call.
"""
macro long_call(call)
    name, arguments... = call.args
    values = [esc(argument.args[1]) for argument in arguments]
    types = [esc(argument.args[2]) for argument in arguments]
    rooted, raw = [gensym() for _ in arguments], [gensym() for _ in arguments]
    # A GC-safe thread must not touch Julia's heap, so the conversions and the search for the
    # function come first. The library's callbacks leave that state by themselves.
    return quote
        $(map((to, T, from) -> :($to = Base.cconvert($T, $from)), rooted, types, values)...)
        GC.@preserve $(rooted...) begin
            $(map((to, T, from) -> :($to = Base.unsafe_convert($T, $from)), raw, types, rooted)...)
            entry = cglobal(($(QuoteNode(name)), libkeylink))
            gc_state = begin_long_call()
            status = ccall(entry, Status, ($(types...),), $(raw...))
            end_long_call(gc_state)
            status
        end
    end
end

# Julia would throw Ctrl-C's exception from any callback, through the library's frames. So SIGINT is
# deferred during a long call, and the library polls for it here.
function interrupted(_context)::Int32
    try
        reenable_sigint(Returns(false))
    catch failure
        failure isa InterruptException
    end
end

@inline function begin_long_call()
    Base.sigatomic_begin()
    set_interrupt(@cfunction(interrupted, Int32, (Ptr{Cvoid},)))
    return @ccall jl_gc_safe_enter()::Int8
end

@inline function end_long_call(gc_state)
    @ccall jl_gc_safe_leave(gc_state::Int8)::Cvoid
    set_interrupt(C_NULL)
    Base.sigatomic_end()
end

set_interrupt(poll) =
    @ccall libkeylink.keylink_set_interrupt(poll::Ptr{Cvoid}, C_NULL::Ptr{Cvoid})::Cvoid

"Room for a struct that the library fills, with its leading `size` set."
function sized(::Type{T}) where {T}
    box = Ref{T}()
    GC.@preserve box unsafe_store!(Ptr{Csize_t}(pointer_from_objref(box)), sizeof(T))
    return box
end

"""
    KeyLinkError

A failure that Julia has no exception for. Its `status` is `KeyLink.OUT_OF_MEMORY`,
`KeyLink.FULL`, `KeyLink.BAD_TABLE` or `KeyLink.CUDA_ERROR`, for example.
"""
struct KeyLinkError <: Exception
    status::Status
    msg::String
end

Base.showerror(io::IO, error::KeyLinkError) = print(io, "KeyLinkError: ", error.msg)

@inline check(status::Status) = status == OK ? nothing : throw(last_exception())

"The exception for this thread's last failed call."
@noinline function last_exception()
    failure = sized(CError)
    @ccall libkeylink.keylink_get_last_error(failure::Ref{CError})::Status
    (; status, os_error, message_from_one) = failure[]
    message = unsafe_string(message_from_one)
    status == CANCELLED && return InterruptException()
    status == IO_ERROR && return Base.IOError(message, -os_error)  # libuv's codes are -errno
    status <= OUT_OF_RANGE && return ArgumentError(message)
    return KeyLinkError(status, message)
end

"The LLVM bitcode of a module of device functions, such as \"index_64\"."
function bitcode(name)
    code = Ref{Ptr{Cvoid}}()
    check(@ccall libkeylink.keylink_emit(
        name::Cstring, FORMAT_BITCODE::Int32, C_NULL::Ptr{Cvoid}, code::Ref{Ptr{Cvoid}})::Status)
    data = @ccall libkeylink.keylink_code_data(code[]::Ptr{Cvoid})::Ptr{UInt8}
    size = @ccall libkeylink.keylink_code_size(code[]::Ptr{Cvoid})::Csize_t
    bytes = copy(unsafe_wrap(Array, data, size))
    @ccall libkeylink.keylink_code_destroy(code[]::Ptr{Cvoid})::Cvoid
    return bytes
end
