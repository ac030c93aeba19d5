# Finding the C library, calling it, and turning its failures into exceptions.

const PACKAGE_VERSION = pkgversion(@__MODULE__)

libkeylink::String = ""

function __init__()
    # Asked at run time, since a precompiled package may move.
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

@enum Status::Cint begin
    OK
    INVALID_ARGUMENT
    TYPE_ERROR
    DUPLICATE_KEY
    OUT_OF_ORDER
    UNSUITABLE_LAYOUT
    OUT_OF_RANGE
    OUT_OF_MEMORY
    CUDA_ERROR
    JIT_ERROR
    IO_ERROR
    BAD_TABLE
    CANCELLED
    INTERNAL_ERROR
    FULL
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

@inline check(status::Status) = status == OK ? nothing : throw(exception_for(status))

@noinline function exception_for(status)
    message = unsafe_string(@ccall libkeylink.keylink_last_error()::Cstring)
    status == IO_ERROR && return Base.IOError(message, 0)
    status <= OUT_OF_RANGE && return ArgumentError(count_from_one(message))
    return KeyLinkError(status, message)
end

"The library's messages count positions from 0."
function count_from_one(message)
    shift(text) = replace(text, r"\d+" => number -> parse(Int, number) + 1)
    return replace(message, r"positions \d+ and \d+|position \d+" => shift)
end

"The LLVM bitcode of a module of device functions, such as \"index_64\"."
function bitcode(name)
    format = 3
    code = Ref{Ptr{Cvoid}}()
    check(@ccall libkeylink.keylink_emit(
        name::Cstring, format::Int32, C_NULL::Ptr{Cvoid}, code::Ref{Ptr{Cvoid}})::Status)
    data = @ccall libkeylink.keylink_code_data(code[]::Ptr{Cvoid})::Ptr{UInt8}
    size = @ccall libkeylink.keylink_code_size(code[]::Ptr{Cvoid})::Csize_t
    bytes = copy(unsafe_wrap(Array, data, size))
    @ccall libkeylink.keylink_code_destroy(code[]::Ptr{Cvoid})::Cvoid
    return bytes
end
