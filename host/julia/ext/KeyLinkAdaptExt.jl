module KeyLinkAdaptExt

using Adapt: Adapt, adapt
using KeyLink: HostTable, move, place

# An empty array shows where the adaptor leads. The library makes the copy, aligned as it needs.
Adapt.adapt_structure(to, table::HostTable) =
    move(table, place(typeof(adapt(to, similar(table.storage.buffer, 0)))))

end
