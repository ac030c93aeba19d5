# Leaves the library at deps/libkeylink.so: a link to $KEYLINK_LIBRARY, or a new build.
include("sources.jl")

const LIBRARY = joinpath(@__DIR__, "libkeylink.so")
const WORK = joinpath(@__DIR__, "work")

function link_library(path)
    isfile(path) || error("KEYLINK_LIBRARY is $(repr(path)), which is not a file")
    abspath(path) == LIBRARY && return
    rm(LIBRARY; force=true)
    symlink(abspath(path), LIBRARY)
end

function build_library()
    isnothing(Sys.which("cmake")) && error(
        "KeyLink needs cmake on the PATH to build its library. " *
        "To use one that is already built, set KEYLINK_LIBRARY to its path.",
    )
    # Directly inside a clone, as in a checkout, so that ccache sees the same relative paths.
    build = joinpath(WORK, "build")
    # Makefiles pass nvcc a file of absolute paths, which defeats ccache.
    ninja = !haskey(ENV, "CMAKE_GENERATOR") && !isnothing(Sys.which("ninja"))
    generator = ninja ? `-G Ninja` : ``
    jobs = get(ENV, "CMAKE_BUILD_PARALLEL_LEVEL", min(Sys.CPU_THREADS, 8))
    rm(WORK; force=true, recursive=true)
    mkpath(WORK)
    try
        run(`cmake -S $(sources(WORK)) -B $build $generator -DKEYLINK_BUILD_TOOLS=OFF`)
        run(`cmake --build $build --target keylink --parallel $jobs`)
        mv(realpath(joinpath(build, "lib", "libkeylink.so")), LIBRARY; force=true)
    finally
        rm(WORK; recursive=true)
    end
end

haskey(ENV, "KEYLINK_LIBRARY") ? link_library(ENV["KEYLINK_LIBRARY"]) : build_library()
