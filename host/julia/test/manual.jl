# Runs each page's Julia from top to bottom, as a reader would.
for page in pages()
    scope = Module()
    @testset "$(first(eachline(IOBuffer(code))))" for code in snippets(page)
        @test !Meta.isexpr(last(Meta.parseall(code).args), (:error, :incomplete))
        # install.jl runs the lines for Pkg, and the `@ccall` has a test of its own.
        occursin(r"\bPkg\b|@ccall", code) || StandIns.run_code(scope, code)
    end
end

@testset "a call of a C++ kernel" begin
    # For the CPU, the kernel's launch becomes a loop over its threads.
    source = "#define __global__\nusing cudaStream_t = void*;\nstruct { int x; } threadIdx;\n" *
             replace(only(snippets(MANUAL, "cpp")), r"find<<<1, count, .*>>>" =>
                     "for (threadIdx.x = 0; threadIdx.x < count; ++threadIdx.x) find")
    mktempdir() do folder
        mkdir(joinpath(folder, "keylink"))
        symlink(joinpath(ROOT, "device"), joinpath(folder, "keylink", "device"))
        library = joinpath(folder, "libmine.so")
        run(pipeline(`c++ -std=c++17 -shared -fPIC -I $folder -x c++ - -o $library`;
                     stdin=IOBuffer(source)))
        call = replace(only(filter(contains("@ccall"), snippets())), "./libmine.so" => library)
        StandIns.run_code(Module(), """
            using CUDA, KeyLink
            index, queries, positions = Index(UInt64[900, 17]), UInt64[17, 5], zeros(Int64, 2)
            $call
            positions    # gives [1, -1]""")
    end
end
