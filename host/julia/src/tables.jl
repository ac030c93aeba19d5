# The table types. Each has one field: an `Owner` on the host, or a `KernelView` in a kernel.

"The library's handle of a table, and the Julia array that holds its block."
mutable struct Owner{P<:Place}
    const handle::Ptr{Cvoid}
    const place::P
    const buffer::DenseVector{UInt8}
    const info::CInfo
    const view::View
end

"Takes over a new table whose block came from `allocator`."
function Owner(handle::Ptr{Cvoid}, here::Place, allocator::Allocator)
    info, view = Ref{CInfo}(), Ref{View}()
    GC.@preserve info unsafe_store!(Ptr{Csize_t}(pointer_from_objref(info)), sizeof(CInfo))
    check(@ccall libkeylink.keylink_get_info(handle::Ptr{Cvoid}, info::Ref{CInfo})::Status)
    check(@ccall libkeylink.keylink_get_view(handle::Ptr{Cvoid}, view::Ref{View})::Status)
    check(@ccall libkeylink.keylink_disown(handle::Ptr{Cvoid})::Status)
    owner = Owner(handle, here, allocator.buffers[info[].block], info[], view[])
    return finalizer(destroy, owner)
end

destroy(owner::Owner) = @ccall libkeylink.keylink_destroy(owner.handle::Ptr{Cvoid})::Cvoid

"""
Makes a table at `here` by calling `make(options, handle)`, on the stream of `work`.
The keywords are further fields of the options.
"""
function new_owner(make, here::Place, work::Place=here; fields...)
    allocator = Allocator(here)
    handle = Ref{Ptr{Cvoid}}()
    return with_stream(work) do stream
        with_allocator(allocator) do callbacks
            make(COptions(; device=cdevice(here), stream, allocator=callbacks, fields...), handle)
            Owner(handle[], here, allocator)
        end
    end
end

"A view with its layout's number in its type, so that a kernel holds that layout's code alone."
struct KernelView{layout}
    words::NTuple{16,UInt64}
end

abstract type Table{K,V,S} <: AbstractDict{K,V} end

const HostTable{K,V} = Table{K,V,<:Owner}
const KernelTable{K,V} = Table{K,V,<:KernelView}

struct Index{K,S} <: Table{K,Int,S}
    storage::S
    Index{K}(storage::S) where {K,S<:Union{Owner,KernelView}} = new{K,S}(storage)
end

struct FrozenMap{K,V,S} <: Table{K,V,S}
    storage::S
    FrozenMap{K,V}(storage::S) where {K,V,S<:Union{Owner,KernelView}} = new{K,V,S}(storage)
end

"A table's type without its storage, such as `Index{UInt64}`."
family(::Type{<:Index{K}}) where {K} = Index{K}
family(::Type{<:FrozenMap{K,V}}) where {K,V} = FrozenMap{K,V}

with_storage(table::Table, storage) = family(typeof(table))(storage)

place(table::HostTable) = table.storage.place

function View(table::HostTable)
    with_stream(_ -> address(table.storage.buffer), place(table))
    return table.storage.view
end

"The table as a kernel takes it."
function for_kernel(table::HostTable)
    words = table.storage.view.words
    return with_storage(table, KernelView{words[2] % UInt32}(words))
end

"A copy of the table at `here`, or the table itself if it is there."
function move(table::HostTable, here::Place)
    here == place(table) && return table
    owner = new_owner(here) do options, handle
        GC.@preserve table check(@ccall libkeylink.keylink_copy(
            table.storage.handle::Ptr{Cvoid}, options::Ref{COptions},
            handle::Ref{Ptr{Cvoid}})::Status)
    end
    return with_storage(table, owner)
end

"The layout that the table has: `:hashed`, `:trie` or `:sorted`."
layout(table::HostTable) = LAYOUTS[table.storage.info.layout + 1]

"The memory that the table takes on its device."
nbytes(table::HostTable) = Int(table.storage.info.bytes)

Base.length(table::HostTable) = table.storage.info.count

# The tables never change, and two owners of one handle would free it twice.
Base.copy(table::Table) = table
Base.deepcopy_internal(owner::Owner, ::IdDict) = owner

Base.broadcastable(table::Table) = Ref(table)

function Base.summary(io::IO, table::Table)
    count = length(table)
    print(io, family(typeof(table)), " with ", count, count == 1 ? " key" : " keys")
end

Base.show(io::IO, table::KernelTable) = summary(io, table)
function Base.show(io::IO, table::HostTable)
    summary(io, table)
    print(io, " ($(layout(table)), $(Base.format_bytes(nbytes(table))) on $(place(table)))")
end
Base.show(io::IO, ::MIME"text/plain", table::Table) = show(io, table)
