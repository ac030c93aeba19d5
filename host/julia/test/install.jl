# Installs the package with the manual's lines, in depots of its own, and uses it there.
# usage: julia install.jl BUILT_LIBRARY [--from-source]
using Test

include("support/checkout.jl")

"The manual's snippet that has `placeholder`, with `actual` in its place."
instructions(placeholder, actual) =
    replace(only(filter(contains(placeholder), snippets())), placeholder => actual)

commit(repository, message) = run(`git -C $repository -c user.name=test
    -c user.email=test@example.invalid commit --quiet --no-gpg-sign --all -m $message`)

"A repository whose one commit holds the working tree."
function snapshot(repository)
    for file in readlines(`git -C $ROOT ls-files --cached --others --exclude-standard`)
        isfile(joinpath(ROOT, file)) || continue
        mkpath(dirname(joinpath(repository, file)))
        cp(joinpath(ROOT, file), joinpath(repository, file))
    end
    run(`git -C $repository init --quiet --initial-branch=main`)
    run(`git -C $repository add --all`)
    commit(repository, "Snapshot")
end

"A depot with an empty registry, since Pkg downloads one if it has none."
function new_depot(depot)
    registry = mkpath(joinpath(depot, "registries", "Empty"))
    write(joinpath(registry, "Registry.toml"), """
        name = "Empty"
        uuid = "5f0c7a52-6c0e-4d0b-9b53-0d6f3a1c8e11"
        [packages]
        """)
    return depot
end

"Runs `code` in the depot's own project. Gives whether it succeeded, and what it printed."
function julia(depot, code, variables...)
    command = addenv(
        Cmd(`$(Base.julia_cmd()) --startup-file=no --project=$depot/project -e $code`; dir=depot),
        "JULIA_DEPOT_PATH" => "$depot:$(normpath(Sys.BINDIR, "..", "share", "julia"))",
        "JULIA_PKG_SERVER" => "", "KEYLINK_LIBRARY" => nothing,
        "CCACHE_BASEDIR" => depot, "CCACHE_NOHASHDIR" => "1", variables...)
    output = IOBuffer()
    return success(pipeline(command; stdout=output, stderr=output)), String(take!(output))
end

function succeeds(arguments...)
    ok, output = julia(arguments...)
    ok || println(output)
    return ok
end

function fails_with(message, arguments...)
    ok, output = julia(arguments...)
    return !ok && occursin(message, output)
end

const USE = "using KeyLink; exit(Index([9, 2, 5])[5] == 3 ? 0 : 1)"
const BUILD = "using Pkg; Pkg.build(\"KeyLink\")"

@testset "Installing from a binary archive" begin
    mktempdir() do work
        archive, depot = joinpath(work, "unpacked here"), new_depot(joinpath(work, "depot"))
        package = joinpath(mkpath(joinpath(archive, "share", "keylink")), "KeyLink.jl")
        cp(joinpath(ROOT, "host", "julia"), package)
        cp(realpath(first(ARGS)), joinpath(mkpath(joinpath(archive, "lib")), "libkeylink.so"))
        no_tools = "PATH" => ""
        install(folder) = """
            $(instructions("<archive>", folder))
            using KeyLink
            @assert samefile(KeyLink.libkeylink, $(repr(joinpath(folder, "lib", "libkeylink.so"))))
            $BUILD
            $USE"""
        @test succeeds(depot, install(archive), no_tools)
        @test succeeds(depot, install(mv(archive, joinpath(work, "moved"))), no_tools)
    end
end

@testset "Installing from a git URL" begin
    mktempdir() do work
        repository = joinpath(work, "repository")
        snapshot(repository)
        depot = new_depot(joinpath(work, "depot"))
        add = instructions("<the URL of this repository>", "file://$repository")
        package() = only(readdir(joinpath(depot, "packages", "KeyLink"); join=true))
        installed() = joinpath(package(), "deps", "libkeylink.so")

        @testset "with a built library, which is remembered" begin
            @test succeeds(depot, add, "KEYLINK_LIBRARY" => abspath(first(ARGS)))
            @test realpath(installed()) == realpath(first(ARGS))
            @test succeeds(depot, USE)
            @test fails_with("which is not a file", depot, BUILD, "KEYLINK_LIBRARY" => work)
            @test fails_with("needs cmake on the PATH", depot, BUILD, "PATH" => "")
        end

        @testset "in a clone, as the README and the first steps say" begin
            lines = (match(r"julia -e '(.*url=pwd.*)'", read(page, String)) for page in pages())
            line = only(unique(found[1] for found in lines if found !== nothing))
            # CUDA.jl would need a registry.
            code = "cd($(repr(repository))); " * chopsuffix(line, "; Pkg.add(\"CUDA\")")
            @test succeeds(new_depot(joinpath(work, "clone's")), "$code\n$USE",
                           "KEYLINK_LIBRARY" => abspath(first(ARGS)))
        end

        @testset "by a relative path, which cannot be followed" begin
            relative = instructions("<the URL of this repository>", "../repository")
            @test fails_with("by an absolute path", new_depot(joinpath(work, "other")), relative)
        end

        "--from-source" in ARGS || return
        @testset "from the sources of the installed revision, after its branch has moved" begin
            write(joinpath(repository, "CMakeLists.txt"), "message(FATAL_ERROR \"too new\")")
            write(joinpath(repository, "host", "julia", ".gitignore"), "")
            commit(repository, "Move on")
            @test succeeds(depot, BUILD)
            rm(repository; recursive=true)
            @test isfile(installed()) && !islink(installed())
            @test succeeds(depot, USE)
        end
    end
end
