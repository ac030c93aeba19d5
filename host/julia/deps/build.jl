# Leaves the library at deps/libkeylink.so: a link to $KEYLINK_LIBRARY, or a new build.
# A binary archive has its own, and needs neither.
include("sources.jl")
include("../src/location.jl")

const PACKAGE = dirname(@__DIR__)
const LIBRARY = built_library(PACKAGE)
const WORK = joinpath(@__DIR__, "work")

function link_library(path)
    isfile(path) || error("KEYLINK_LIBRARY is $(repr(path)), which is not a file")
    abspath(path) == LIBRARY && return
    rm(LIBRARY; force=true)
    symlink(abspath(path), LIBRARY)
end

"Puts CMake and Ninja from PyPI on this process's PATH."
function fetch_cmake(folder)
    isnothing(Sys.which("python3")) && error(
        "KeyLink needs cmake on the PATH to build its library, or python3 to fetch that. " *
        "To do without, install KeyLink's binary archive, " *
        "or set KEYLINK_LIBRARY to the path of a built libkeylink.so.",
    )
    run(`python3 -m venv $folder`)
    run(`$(joinpath(folder, "bin", "pip")) install --quiet cmake ninja`)
    ENV["PATH"] = joinpath(folder, "bin") * ":" * ENV["PATH"]
end

function build_library()
    # Directly inside a clone, as in a checkout, so that ccache sees the same relative paths.
    build = joinpath(WORK, "build")
    jobs = get(ENV, "CMAKE_BUILD_PARALLEL_LEVEL", min(Sys.CPU_THREADS, 8))
    rm(WORK; force=true, recursive=true)
    mkpath(WORK)
    try
        isnothing(Sys.which("cmake")) && fetch_cmake(joinpath(WORK, "build-tools"))
        # Makefiles pass nvcc a file of absolute paths, which defeats ccache.
        ninja = !haskey(ENV, "CMAKE_GENERATOR") && !isnothing(Sys.which("ninja"))
        generator = ninja ? `-G Ninja` : ``
        run(`cmake -S $(sources(WORK)) -B $build $generator -DKEYLINK_BUILD_TOOLS=OFF`)
        run(`cmake --build $build --target keylink --parallel $jobs`)
        mv(realpath(joinpath(build, "lib", "libkeylink.so")), LIBRARY; force=true)
    finally
        rm(WORK; recursive=true)
    end
end

if isnothing(archived_library(PACKAGE))
    haskey(ENV, "KEYLINK_LIBRARY") ? link_library(ENV["KEYLINK_LIBRARY"]) : build_library()
end
