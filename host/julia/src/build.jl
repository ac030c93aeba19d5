# The constructors that build a table.

"""
    Index(keys; device, layout=:auto, tune=:random, keep_keys=false, assume_present=false,
          scratch_bytes, format)
    Index(chunks; ...)

An immutable table from each of the unique `keys` to its position in them. Keys are integers of up
to 128 bits, or rows: isbits tuples or structs. Rows are compared bit by bit, so add `0.0` to their
floats if `-0.0` should match `0.0`. `chunks` iterates over vectors of integers, or of tuples
of one integer type, that ascend or descend throughout, so that the keys need not all exist at once.

- `device`: `Array`, `CuArray` or a `CuDevice`. By default the table is where the keys are.
- `layout`: `:hashed`, `:trie` or `:sorted` in place of the automatic choice.
- `tune`: `:products` builds ordered keys for matrix-vector products.
- `keep_keys`: a hashed table stores its keys, for [`key_at`](@ref) and iteration.
- `assume_present`: every query will be a key, so a hashed table can be smaller.
- `scratch_bytes`: the most temporary memory that the build takes.
- `format`: 1 for a table that kernels of release 0.1 will read.
"""
function Index(keys; options...)
    keys isa AbstractArray && !is_chunk(eltype(keys)) || return build_from_chunks(keys; options...)
    return Index{item_type(keys)}(build(c_build, keys; options...))
end

"""
    FrozenMap(keys, values; ...)

An immutable table from each of the unique `keys` to its value, of any isbits type. The keys and the
options are those of an [`Index`](@ref).
"""
FrozenMap(keys::AbstractVector, values::AbstractVector; options...) =
    FrozenMap{item_type(keys),item_type(values)}(build(c_build, keys, values; options...))

"An isbits vector, such as an `SVector`, is a row, unless it is a range."
is_chunk(T) = T <: AbstractRange || (T <: AbstractVector && !isbitstype(T))

"The C API's number for the `name` that an `option` was given."
function number_of(name, names, option)
    position = findfirst(==(name), names)
    isnothing(position) && throw(ArgumentError("$option is $(repr(name)), not one of $names"))
    return position - 1
end

checked_format(format) = format in 1:FORMAT ? format :
    throw(ArgumentError("the format is $format, but must be from 1 to $FORMAT"))

function option_fields(;
    layout=:auto, tune=:random, keep_keys=false, assume_present=false, scratch_bytes=0,
    format=FORMAT,
)
    scratch_bytes < 0 && throw(ArgumentError("scratch_bytes is $scratch_bytes, which is negative"))
    return (; layout=number_of(layout, LAYOUTS, "layout"), tune=number_of(tune, TUNES, "tune"),
            keep_keys, assume_present, scratch_bytes, format=checked_format(format))
end

function check_length(keys, items, what)
    isnothing(items) || length(keys) == length(items) ||
        throw(DimensionMismatch("there are $(length(keys)) keys but $(length(items)) $what"))
    return
end

"As `new_owner`, with the padding of keys of type `K` masked."
new_keyed_owner(make, ::Type{K}, places...; fields...) where {K} =
    with_row_mask(row_mask -> new_owner(make, places...; row_mask, fields...), K)

"Calls `f` with the options' `row_mask` for keys of type `K`."
function with_row_mask(f, ::Type{K}) where {K}
    check_key_type(K)
    mask = field_mask(K)
    return GC.@preserve mask f(any(iszero, mask) ? address(mask) : C_NULL)
end

"""
Calls `f(keys, options, outputs...)`, a C function that makes no table and gives a status. An output
that is `nothing` is a null pointer.
"""
function call_on_keys(f, keys, outputs; device, options...)
    given, here = strided(without_missing(keys, "key")), place(device)
    GC.@preserve given outputs with_row_mask(item_type(keys)) do row_mask
        with_stream(work_place(here, place(given))) do stream
            with_allocator(Allocator(here)) do allocator
                coptions = COptions(; device=cdevice(here), stream, allocator, row_mask,
                                    option_fields(; options...)...)
                pointers = map(array -> isnothing(array) ? C_NULL : Ref(carray(array)), outputs)
                check(f(carray(given), coptions, pointers...))
            end
        end
    end
end

c_build(keys, values, options, handle) = @long_call keylink_build(
    keys::Ref{CArray}, values::Ptr{CArray}, options::Ref{COptions}, handle::Ref{Ptr{Cvoid}})

"Calls `builder(keys, values or null, options, handle)`, which gives a status, for a new owner."
function build(builder, keys, values...; device=place(keys), options...)
    ndims(keys) == 1 ||
        throw(ArgumentError("the keys have $(ndims(keys)) dimensions; give rows as tuples"))
    given = (without_missing(keys, "key"), without_missing.(values, "value")...)
    check_key_type(item_type(keys))
    for items in values
        check_length(keys, items, "values")
        check_bits(item_type(items), "values")
    end
    here = place(device)
    arrays = map(strided, given)
    work = work_place(here, map(place, arrays)...)
    GC.@preserve arrays new_keyed_owner(
        item_type(keys), here, work; option_fields(; options...)...) do coptions, handle
        cvalues = isempty(values) ? C_NULL : Ref(carray(arrays[end]))
        check(builder(carray(arrays[1]), cvalues, coptions, handle))
    end
end

"The keys of a chunk for which `mask` is true."
struct Masked{Keys,Mask}
    keys::Keys
    mask::Mask
end

keys_of(chunk) = chunk isa Masked ? chunk.keys : chunk

function check_chunk(chunk)
    chunk isa AbstractVector || throw(ArgumentError(
        "Index takes a vector of keys or an iterator of vectors, but this one gives " *
        "$(typeof(chunk)); collect the keys first"))
    return check_key_type(item_type(chunk))
end

function empty_chunk(T)
    T != Union{} && T <: AbstractVector && isconcretetype(eltype(T)) && return eltype(T)[]
    throw(ArgumentError("there are no chunks to give the key type; pass an empty vector"))
end

function build_from_chunks(chunks; device=nothing, options...)
    peeled = Iterators.peel(chunks)
    head, rest = isnothing(peeled) ? (empty_chunk(eltype(chunks)), ()) : peeled
    check_chunk(keys_of(head))
    K, here = item_type(keys_of(head)), place(something(device, keys_of(head)))
    work = work_place(here, place(keys_of(head)))
    owner = new_owner(here, work; option_fields(; options...)...) do coptions, handle
        builder = Ref{Ptr{Cvoid}}()
        check(@long_call keylink_builder_create(
            ctype(K)::CType, coptions::Ref{COptions}, builder::Ref{Ptr{Cvoid}}))
        try
            add_chunk(builder[], work, head)
            foreach(chunk -> add_chunk(builder[], work, chunk), rest)
            check(@long_call keylink_builder_finish(builder[]::Ptr{Cvoid}, handle::Ref{Ptr{Cvoid}}))
        finally
            # This returns scratch through the allocator, where Ctrl-C must not throw.
            disable_sigint() do
                @ccall libkeylink.keylink_builder_destroy(builder[]::Ptr{Cvoid})::Cvoid
            end
        end
    end
    return Index{K}(owner)
end

function add_chunk(builder, work, chunk)
    check_chunk(chunk)
    work_place(work, place(chunk)) == work ||
        throw(ArgumentError("a chunk is on $(place(chunk)), but the first was on $work"))
    keys = strided(without_missing(chunk, "chunk's key"))
    GC.@preserve keys check(
        @long_call keylink_builder_add(builder::Ptr{Cvoid}, carray(keys)::Ref{CArray}))
end

function add_chunk(builder, _, chunk::Masked)
    chunk.mask isa AbstractVector{Bool} ||
        throw(ArgumentError("the mask is a $(typeof(chunk.mask)), not a vector of Bool"))
    check_length(chunk.keys, chunk.mask, "mask items")
    keys, mask = chunk.keys, strided(chunk.mask)
    GC.@preserve keys mask check(@long_call keylink_builder_add_where(
        builder::Ptr{Cvoid}, carray(keys)::Ref{CArray}, carray(mask)::Ref{CArray}))
end

"""
    KeyLink.filter_keys(keep, index; chunk_size, progress, ...)

A new [`Index`](@ref) of some of an ordered index's keys, which never exist as one array.
`keep(chunk)` gives a vector of `Bool` for a vector of keys on the index's device, whose memory the
next chunk reuses. `progress(done, total)` follows each chunk.
"""
function filter_keys(
    keep, index::Index{K,<:Owner}; progress=Returns(nothing), device=place(index),
    chunk_size::Integer=place(index) isa CPU ? 2^20 : 2^27, options...,
) where {K}
    layout(index) == :hashed && throw(ArgumentError(
        "filter_keys needs ascending or descending keys, but this index is hashed"))
    chunk_size > 0 || throw(ArgumentError("chunk_size is $chunk_size, but must be at least 1"))
    total = length(index)
    full = new_array(place(index), K, min(chunk_size, total))
    chunks = Iterators.map(0:chunk_size:max(total - 1, 0)) do done
        keys = total - done < length(full) ? new_array(place(index), K, total - done) : full
        with_arrays(reading, index.storage, keys) do handle, stream, ckeys
            @long_call keylink_keys_from(
                handle::Ptr{Cvoid}, done::Int64, ckeys::Ptr{CArray}, stream::Ptr{Cvoid})
        end
        chunk = Masked(keys, keep(keys))
        progress(done + length(keys), total)
        chunk
    end
    return build_from_chunks(chunks; device, options...)
end
