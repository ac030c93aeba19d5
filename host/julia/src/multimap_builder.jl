# A MultiMapBuilder, which kernels fill and the host finishes.

const HostBuilder{K,V} = MultiMapBuilder{K,V,<:Owner}

"""
    MultiMapBuilder{K,V}(; capacity, device=Array)

Room for the pairs that kernels add with `insert!(builder, key, value)`. `MultiMap(builder)` then
makes a table of them. `length` counts the inserts, also those that found no room.
"""
function MultiMapBuilder{K,V}(; capacity::Integer, device=Array) where {K,V}
    check_bits(V, "values")
    owner = new_keyed_owner(K, place(device)) do options, handle
        check(@long_call keylink_multimap_builder_create(ctype(K)::CType, ctype(V)::CType,
            capacity::Int64, options::Ref{COptions}, handle::Ref{Ptr{Cvoid}}))
    end
    return MultiMapBuilder{K,V}(owner)
end

"In a kernel, gives `INSERTED` or `NO_ROOM`. It throws if `K` cannot hold the key."
@inline function Base.insert!(builder::MultiMapBuilder{K,V,<:KernelView}, key, value) where {K,V}
    fits, query = as_query(K, key)
    fits || throw(NOT_STORED)
    box = Ref(convert(V, value))
    status = GC.@preserve box query_export(
        Val(:insert), Int32, builder, query, byte_pointer(box), UInt32(sizeof(V)))
    status == Int32(UNFIT) && throw(NOT_STORED)
    return reinterpret(Outcome, status % UInt8)
end

"""
    MultiMap([base,] builder; device)

A table of the builder's pairs, after those of `base`. It throws if an insert found no room.
"""
MultiMap(builder::HostBuilder; options...) = finish(C_NULL, builder; options...)

function MultiMap(base::HostMultiMap{K,V}, builder::HostBuilder{K,V}; options...) where {K,V}
    synchronize(base.storage)
    return GC.@preserve base finish(base.storage.handle, builder; options...)
end

function finish(base, builder::HostBuilder{K,V}; device=place(builder)) where {K,V}
    owner = with_row_mask(K) do row_mask
        derived_owner(builder.storage, place(device); row_mask) do source, options, handle
            @long_call keylink_multimap_builder_finish(source::Ptr{Cvoid}, base::Ptr{Cvoid},
                options::Ref{COptions}, handle::Ref{Ptr{Cvoid}})
        end
    end
    return MultiMap{K,V}(owner)
end

Base.length(builder::HostBuilder) = read_property(c_size, builder, Ref{Int64}())

capacity(builder::HostBuilder) = builder.storage.info.capacity

Base.empty!(builder::HostBuilder) = (with_handle(c_clear, writing, builder.storage); builder)
