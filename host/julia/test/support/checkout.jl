# The repository around the package.
const ROOT = normpath(@__DIR__, "..", "..", "..", "..")
const EXAMPLES = joinpath(ROOT, "examples", "julia")
const MANUAL = joinpath(ROOT, "docs", "julia.md")

pages() =
    [joinpath(ROOT, "README.md"); filter(endswith(".md"), readdir(dirname(MANUAL); join=true))]

"A page's blocks of code."
snippets(page=MANUAL, language="julia") =
    [found[1] for found in eachmatch(Regex("^```$language\n(.*?)^```", "ms"), read(page, String))]
