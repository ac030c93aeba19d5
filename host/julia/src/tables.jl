# The table types. Each has one field: an `Owner` on the host, or a `KernelView` in a kernel.

const Storage = Union{Owner,KernelView}

abstract type Mapping{K,V,S} <: AbstractDict{K,V} end

struct Index{K,S} <: Mapping{K,Int,S}
    storage::S
    Index{K}(storage::S) where {K,S<:Storage} = new{K,S}(storage)
end

struct FrozenMap{K,V,S} <: Mapping{K,V,S}
    storage::S
    FrozenMap{K,V}(storage::S) where {K,V,S<:Storage} = new{K,V,S}(storage)
end

struct HashSet{K,S} <: AbstractSet{K}
    storage::S
    HashSet{K}(storage::S) where {K,S<:Storage} = new{K,S}(storage)
end

struct HashMap{K,V,S} <: Mapping{K,V,S}
    storage::S
    HashMap{K,V}(storage::S) where {K,V,S<:Storage} = new{K,V,S}(storage)
end

struct MultiMap{K,V,S}
    storage::S
    MultiMap{K,V}(storage::S) where {K,V,S<:Storage} = new{K,V,S}(storage)
end

struct MultiMapBuilder{K,V,S}
    storage::S
    MultiMapBuilder{K,V}(storage::S) where {K,V,S<:Storage} = new{K,V,S}(storage)
end

struct DistinctCounter{K,S}
    storage::S
    DistinctCounter{K}(storage::S) where {K,S<:Storage} = new{K,S}(storage)
end

const Map{K,V,S} = Union{FrozenMap{K,V,S},HashMap{K,V,S}}
const Frozen{K,S} = Union{Index{K,S},FrozenMap{K,<:Any,S}}
const Mutable{K,S} = Union{HashSet{K,S},HashMap{K,<:Any,S}}
const Table{K,S} = Union{Mapping{K,<:Any,S},HashSet{K,S},MultiMap{K,<:Any,S},
                         MultiMapBuilder{K,<:Any,S},DistinctCounter{K,S}}
const HostTable{K} = Table{K,<:Owner}
const KernelTable{K} = Table{K,<:KernelView}

# A table's type without its storage, such as `Index{UInt64}`.
for T in (:Index, :HashSet, :DistinctCounter)
    @eval family(::Type{<:$T{K}}) where {K} = $T{K}
end
for T in (:FrozenMap, :HashMap, :MultiMap, :MultiMapBuilder)
    @eval family(::Type{<:$T{K,V}}) where {K,V} = $T{K,V}
end

for T in (:HashSet, :MultiMap, :MultiMapBuilder, :DistinctCounter)
    @eval Base.keytype(::Type{<:$T{K}}) where {K} = K
    @eval Base.keytype(::$T{K}) where {K} = K
end
for T in (:MultiMap, :MultiMapBuilder)
    @eval Base.valtype(::Type{<:$T{K,V}}) where {K,V} = V
    @eval Base.valtype(::$T{K,V}) where {K,V} = V
end

@inline with_storage(table::Table, storage) = family(typeof(table))(storage)

place(table::HostTable) = table.storage.place

View(table::HostTable) = reading(table.storage) do
    with_stream(_ -> address(table.storage.buffer), place(table))
    table.storage.was_launched = true
    table.storage.view
end

"The table as a kernel that runs at `here` takes it."
function for_kernel(table::HostTable, here::Place=place(table))
    here == place(table) || throw(ArgumentError(
        "the table is on $(place(table)), but the kernel runs on $here; " *
        "copy it there with cu(table)"))
    table.storage.was_launched = true
    return with_storage(table, table.storage.known(table.storage.view.words))
end

"""
    KeyLink.specialize(table)

The same `Index` or `FrozenMap`, for which a faster kernel of its own is compiled. Only tables of
the same shape, as with equal strides, reuse that kernel.
"""
specialize(table::Frozen{K,<:Owner}) where {K} = with_storage(table, Owner(table.storage))

"A copy of the table at `here`, or the table itself if it is there."
move(table::HostTable, here::Place) =
    here == place(table) ? table : with_storage(table, copy_to(table.storage, here))

"The layout that the table has: `:hashed`, `:trie` or `:sorted`."
layout(table::Frozen{K,<:Owner}) where {K} = LAYOUTS[table.storage.info.layout + 1]

"The layout's name, or one of `:packed`, `:dense`, `:sparse_trie` and `:radix_tree`."
encoding(table::Frozen{K,<:Owner}) where {K} = ENCODINGS[table.storage.info.encoding]

"The memory that the table takes on its device."
nbytes(table::HostTable) = Int(table.storage.info.bytes)

Base.length(table::Frozen{K,<:Owner}) where {K} = table.storage.info.count

function Base.length(table::Union{Mutable{K,<:Owner},MultiMap{K,<:Any,<:Owner}}) where {K}
    warn_of_refusals(table)
    return read_property(c_size, table, Ref{Int64}())
end

counted(count, noun) = "$count $noun" * (count == 1 ? "" : "s")

contents(table::HostTable) =
    counted(length(table), table isa Union{MultiMap,MultiMapBuilder} ? "pair" : "key")

function describe(io::IO, table::Table)
    summary(io, table)
    table isa HostTable || return
    details = table isa Frozen ? "$(layout(table)), " :
              table isa Union{Mutable,MultiMapBuilder} ? "capacity $(capacity(table)), " : ""
    print(io, " ($details$(Base.format_bytes(nbytes(table))) on $(place(table)))")
end

# A method on `Table` would be ambiguous with Base's own for dictionaries and sets.
for T in (:Mapping, :HashSet, :MultiMap, :MultiMapBuilder, :DistinctCounter)
    @eval begin
        Base.copy(table::$T) = with_storage(table, copy(table.storage))
        Base.summary(io::IO, table::$T) =
            print(io, family(typeof(table)), table isa HostTable ? " with $(contents(table))" : "")
        Base.show(io::IO, table::$T) = describe(io, table)
        Base.show(io::IO, ::MIME"text/plain", table::$T) = describe(io, table)
    end
end
