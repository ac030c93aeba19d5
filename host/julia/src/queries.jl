# Checks and converts what the user gives a host table as keys and queries.

"Whether `queries` is an array of queries, and not one key that happens to be an array."
is_batch(::Table{K}, queries) where {K} = queries isa AbstractArray && !(queries isa K)

"Whether the library itself can compare items of type `Q` with keys of type `K`."
is_native(K, Q) = K <: BitInteger ? Q <: BitInteger && isbitstype(Q) : Q == K

"Whether items of type `Q` can be converted one by one, as `BigInt`s or those with `missing` are."
function is_convertible(K, Q)
    T = nonmissingtype(Q)
    return K <: BitInteger ? T <: Integer : T <: K || (T <: Tuple && !isconcretetype(T))
end

"A key as the library takes it for an insert."
@inline function storable(::HostTable{K}, key) where {K}
    fits, query = as_query(K, key)
    fits || refuse_key(K, key)
    return query
end

@noinline refuse_key(K, key) = throw(ArgumentError(
    ismissing(key) ? "the key is missing" : "key $key does not fit the table's $K keys"))

"Keys to insert, as a vector with a stride. Where `mask` is false, a key may be `missing`."
function strided_keys(table::HostTable{K}, keys::AbstractArray, mask=nothing) where {K}
    given = without_missing(keys, "key", mask)
    is_native(K, eltype(given)) && return strided(given)
    is_convertible(K, eltype(given)) || refuse_query(K, item_type(given))
    return strided(map_to(key -> storable(table, key), K, Array(check_axes(given))))
end

"Queries as a vector with a stride. One that no key can equal is replaced by one that misses."
function strided_queries(table::HostTable{K}, queries::AbstractArray{Q}) where {K,Q}
    is_native(K, Q) && return strided(queries)
    is_convertible(K, Q) || refuse_query(K, item_type(queries))
    absent = absent_key(table)
    isnothing(absent) && return strided_keys(table, queries)
    return strided(map_to(query_or, typeof(absent), queries, absent))
end

@inline function query_or(query, absent::T) where {T}
    fits, converted = as_field(T, query)
    return fits ? converted : absent
end

"A query that misses, or `nothing` if the table seems to hold every row of its type."
function absent_key(table::HostTable{K}) where {K}
    K <: BitInteger && sizeof(K) < sizeof(Int128) && return typemax(Int128)
    # No value is reserved in wider integers or in rows, so this tries random ones.
    for attempt in 1:1000
        key = leading(K, ntuple(word -> hash((attempt, word)), cld(sizeof(K), 8)))
        (table.storage.info.assume_present || !has_key(table, key)) && return key
    end
    return nothing
end
