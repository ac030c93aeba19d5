# Runs each page's Julia from top to bottom, as a reader would.
for page in pages()
    scope = Module()
    @testset "$(first(eachline(IOBuffer(code))))" for code in snippets(page)
        @test !Meta.isexpr(last(Meta.parseall(code).args), (:error, :incomplete))
        # install.jl runs the lines for Pkg. The `@ccall` needs a GPU.
        occursin(r"\bPkg\b|@ccall", code) || StandIns.run_code(scope, code)
    end
end
