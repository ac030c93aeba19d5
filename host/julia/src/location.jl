# Where the package's library is. deps/build.jl reads this file too.

"The library of the binary archive that holds the package's `folder`, or `nothing`."
function archived_library(folder)
    library = replace(realpath(folder), r"/share/keylink/KeyLink\.jl$" => "/lib/libkeylink.so")
    return isfile(library) ? library : nothing
end

"Where `Pkg.build` leaves a library, or a link to one."
built_library(folder) = joinpath(folder, "deps", "libkeylink.so")
