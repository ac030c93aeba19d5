# The repository around the package.
const ROOT = normpath(@__DIR__, "..", "..", "..", "..")
const EXAMPLES = joinpath(ROOT, "examples", "julia")
const MANUAL = joinpath(ROOT, "docs", "julia.md")

"The manual's blocks of Julia."
snippets() = [found[1] for found in eachmatch(r"^```julia\n(.*?)^```"ms, read(MANUAL, String))]
