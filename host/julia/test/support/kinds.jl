# Every kind of table behind one interface, so that one test serves them all.

"Builds an `Index` from chunks of two keys, or from one empty chunk."
chunked(keys; options...) =
    Index((view(keys, i:min(i + 1, length(keys))) for i in 1:2:max(length(keys), 1)); options...)

const KINDS = (
    Index, chunked, KeyLink.factorize, FrozenMap, HashSet, HashMap, MultiMap, DistinctCounter)

"A table of `keys`. Any values are their positions."
function make(kind, keys; options...)
    kind in (FrozenMap, HashMap, MultiMap) && return kind(keys, eachindex(keys); options...)
    if kind == DistinctCounter
        return add!(kind{KeyLink.item_type(keys)}(; device=KeyLink.place(keys), options...), keys)
    end
    kind == KeyLink.factorize && return kind(keys; options...).index
    return kind(keys; options...)
end

"A key's position, or 0, on the host or in a kernel. A set gives 1 or 0. A counter adds the key."
@inline probe(table::AbstractDict, key) = get(table, key, 0)
@inline probe(set::HashSet, key) = Int(key in set)
@inline probe(counter::DistinctCounter, key) = (add!(counter, key); 0)
@inline function probe(table::MultiMap, key)
    values = equal_range(table, key)
    return isempty(values) ? 0 : values[1]
end

"Inserts a key, with itself as any value, and gives the outcome."
@inline store(set::HashSet, key) = insert!(set, key)
@inline store(map::HashMap, key) = insert!(map, key, key % Int).outcome

probe_all(table, queries) = probe(table, queries)
probe_all(set::HashSet, queries) = Int.(lookup!(similar(queries, Bool, size(queries)), set, queries))
probe_all(table::MultiMap, queries) = retrieve(table, queries; outer=true).values

"Whether `way(table, queries)` probes these `positions`."
finds(way, table, queries, positions) = Array(way(table, queries)) == positions
finds(way, set::HashSet, queries, positions) = Array(way(set, queries)) == sign.(positions)

# A counter has a key if adding that changes nothing.
function finds(way, counter::DistinctCounter, queries, positions)
    return all(eachindex(queries)) do i
        added = copy(counter)
        way(added, view(queries, i:i))
        (KeyLink.bytes(added) == KeyLink.bytes(counter)) == (positions[i] != 0)
    end
end
