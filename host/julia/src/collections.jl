# The rest of Base's interface for an AbstractDict or an AbstractSet, on the host. Base's generic
# methods do everything else, and those that make a new collection give a `Dict` or a `Set`.

HashSet{K}(keys; device=place_of(keys), options...) where {K} =
    union!(HashSet{K}(; device, options...), keys)

HashSet(keys; device=place_of(keys), options...) = HashSet(vec(collect(keys)); device, options...)

function HashMap{K,V}(pairs; device=place_of(pairs), options...) where {K,V}
    given = Dict{K,V}(pairs)
    return HashMap(collect(keys(given)), collect(values(given)); device, options...)
end

function HashMap(pairs; device=place_of(pairs), options...)
    given = Dict(pairs)
    return HashMap{keytype(given),valtype(given)}(given; device, options...)
end

HashMap{K,V}(pair::Pair, more::Pair...; options...) where {K,V} =
    HashMap{K,V}((pair, more...); options...)

HashMap(pair::Pair, more::Pair...; options...) = HashMap((pair, more...); options...)

place_of(items) = items isa Union{AbstractArray,HostTable} ? place(items) : CPU()

# ---- Iteration ----

"The pairs that iteration fetches in one call, since each call on a GPU waits for it."
const ITERATION_BATCH = 4096

function Base.iterate(
    table::Frozen{K,<:Owner}, (keys, values, position)=(K[], valtype(table)[], 1)
) where {K}
    position > length(table) && return nothing
    i = mod1(position, ITERATION_BATCH)
    if i == 1
        positions = collect(position:min(position + ITERATION_BATCH - 1, length(table)))
        keys = key_at(table, positions)::Vector{K}
        values = table isa Index ? positions : get_each(table, keys, zeroed(valtype(table)))
    end
    return keys[i] => values[i], (keys, values::Vector{valtype(table)}, position + 1)
end

Base.collect(keys::Base.KeySet{K,<:Frozen{K,<:Owner}}) where {K} =
    key_at(keys.dict, 1:length(keys))

"The keys and values of a mutable table, in `Vector`s."
function host_items(table::HostMutable{K}) where {K}
    (; keys, values) = items(table; device=CPU())
    return keys::Vector{K}, table isa HashSet ? nothing : values::Vector{valtype(table)}
end

# Iteration is over a copy, so the loop may change the table. It does not see those changes.
function Base.iterate(table::HostMutable, (keys, values, i)=(host_items(table)..., 1))
    i > length(keys) && return nothing
    return (table isa HashSet ? keys[i] : keys[i] => values[i]), (keys, values, i + 1)
end

# Base's `collect` asks for the length and then iterates, and another task could write in between.
Base.collect(set::HashSet{K,<:Owner}) where {K} = first(host_items(set))
Base.collect(map::HashMap{K,V,<:Owner}) where {K,V} = Pair{K,V}.(host_items(map)...)
Base.collect(keys::Base.KeySet{K,<:HostMutable}) where {K} = first(host_items(keys.dict))
Base.collect(values::Base.ValueIterator{<:HostMutable}) = last(host_items(values.dict))

# Base's `replace` writes to a `copy`, which is immutable here.
Base.replace(table::Frozen, pairs::Pair...; options...) = replace(Dict(table), pairs...; options...)
Base.replace(new::Base.Callable, table::Frozen; options...) = replace(new, Dict(table); options...)

# ---- Single keys ----

@inline Base.isempty(table::Frozen) = length(table) == 0

Base.getkey(table::Mapping{K}, key, default) where {K} =
    haskey(table, key) ? convert(K, key) : default

Base.pop!(table::HostMutable{K}, key, default...) where {K} = writing(table.storage) do
    found, value = lookup_key(table, key)
    found || return isempty(default) ? throw_miss(table, key) : only(default)
    erase!(table, key)
    table isa HashSet ? convert(K, key) : value
end

# Counting a table, or finding any key in it, reads every slot. So `pop!` keeps the keys that it
# found, and a loop that pops until `isempty` takes linear time.
Base.pop!(table::HostMutable) = writing(table.storage) do
    if !has_key_to_pop(table)
        table.storage.keys_to_pop = first(host_items(table))
        has_key_to_pop(table) || throw(ArgumentError("the table must be non-empty"))
    end
    key = pop!(table.storage.keys_to_pop)::keytype(table)
    table isa HashSet ? pop!(table, key) : key => pop!(table, key)
end

Base.isempty(table::HostMutable) =
    writing(() -> !has_key_to_pop(table) && length(table) == 0, table.storage)

"Drops erased keys from the end of `keys_to_pop`, and tells whether any key is left."
function has_key_to_pop(table::HostMutable{K}) where {K}
    keys = table.storage.keys_to_pop::Union{Vector{K},Nothing}
    isnothing(keys) && return false
    while !isempty(keys) && !has_key(table, last(keys))
        pop!(keys)
    end
    isempty(keys) && (table.storage.keys_to_pop = nothing)
    return !isempty(keys)
end

# ---- Sets ----

# The bulk calls refuse offset axes and arrays of `Any`, which a `Set` takes.
fits_bulk_call(::HashSet{K}, keys) where {K} =
    !Base.has_offset_axes(keys) && (is_native(K, eltype(keys)) || is_convertible(K, eltype(keys)))

Base.union!(set::HashSet, keys::AbstractArray) =
    fits_bulk_call(set, keys) ? insert!(set, keys) : foldl(push!, keys; init=set)

Base.setdiff!(set::HashSet, keys::AbstractArray) =
    fits_bulk_call(set, keys) ? erase!(set, keys) : foldl(delete!, keys; init=set)

Base.union!(set::HashSet{K}, other::HashSet{K}) where {K} =
    merge_table!(set, other, OP_INSERT, growing)

Base.union!(set::HashSet, other::AbstractSet) = union!(set, collect(other))
Base.setdiff!(set::HashSet, other::AbstractSet) = setdiff!(set, collect(other))

Base.filter!(keep, set::HashSet) = erase!(set, filter(!keep, collect(set)))

Base.copymutable(set::HashSet{K}) where {K} = Set{K}(collect(set))
