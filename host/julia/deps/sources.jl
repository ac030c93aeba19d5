# Pkg.add copies the package's folder alone, so the C++ sources come from the URL that it records.
using TOML

"The root of KeyLink's repository: the checkout around this package, or a clone at `clone`."
function sources(clone)
    checkout = normpath(@__DIR__, "..", "..", "..")
    isfile(joinpath(checkout, "host", "include", "keylink", "keylink.h")) && return checkout

    manifest = TOML.parsefile(joinpath(dirname(Base.active_project()), "Manifest.toml"))
    entry = only(manifest["deps"]["KeyLink"])
    haskey(entry, "repo-url") || error(
        "KeyLink's C++ sources are not beside the package, and it was not added from a git URL. " *
        "Set KEYLINK_LIBRARY to the path of a built libkeylink.so.",
    )
    url = entry["repo-url"]
    # Pkg records a relative path from the user's project, which it hides from a build.
    isabspath(url) || ':' in url || error(
        "KeyLink was added by the relative path $url. Add it again by an absolute path or a URL.")
    run(`git clone --quiet --mirror -- $url $(joinpath(clone, ".git"))`)
    git = `git -C $clone -c core.bare=false`
    run(`$git --work-tree=. checkout --quiet --force --detach $(installed_commit(git, entry))`)
    return clone
end

"The newest commit that holds this very package. A branch may have moved on since it was added."
function installed_commit(git, entry)
    revision, folder, tree = entry["repo-rev"], entry["repo-subdir"], entry["git-tree-sha1"]
    for commit in readlines(`$git rev-list $revision --`)
        occursin(tree, read(`$git ls-tree $commit -- $(rstrip(folder, '/'))`, String)) &&
            return commit
    end
    error("$(entry["repo-url"]) no longer has this version of KeyLink at $revision; run Pkg.update")
end
