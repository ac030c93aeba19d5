"What loading a copy of the package prints, with `version` in its project and this library."
function load_output(version, library)
    mktempdir() do folder
        cp(joinpath(pkgdir(KeyLink), "src"), joinpath(folder, "src"))
        project = read(joinpath(pkgdir(KeyLink), "Project.toml"), String)
        write(joinpath(folder, "Project.toml"),
              replace(project, r"^version = .*$"m => "version = \"$version\""))
        command = `$(Base.julia_cmd()) --compiled-modules=no --project=$folder -e "using KeyLink"`
        output = IOBuffer()
        @test !success(pipeline(addenv(command, "KEYLINK_LIBRARY" => library); stderr=output))
        return String(take!(output))
    end
end

@testset "a library of another version, or none" begin
    version = pkgversion(KeyLink)
    @test occursin("version 99.0.0, but $(KeyLink.libkeylink) is version $version",
                   load_output("99.0.0", KeyLink.libkeylink))
    @test occursin("Pkg.build", load_output(version, tempname()))
end
