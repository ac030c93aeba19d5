# Host calls on a HashSet or a HashMap that take one key. On the CPU they allocate nothing, and skip
# the closures, the exception handlers and the `@long_call` of a bulk call, which cost more than the
# operation itself.

"The items of a batch of one key, and their descriptions. Unused items are `nothing`."
mutable struct BatchOfOne{Q,V,R}
    key::Q
    value::V
    outcome::UInt8
    result::R
    arrays::NTuple{4,CArray}
    BatchOfOne(key::Q, value::V, result::R) where {Q,V,R} = new{Q,V,R}(key, value, 0, result)
end

@inline field_pointer(items::T, i) where {T} =
    Ptr{fieldtype(T, i)}(pointer_from_objref(items) + fieldoffset(T, i))

"Calls `f(handle, batch)` for one key, and gives `(; status, outcome, result)`."
@inline function call_with_key(handle, f::F, key, value, result, stream=C_NULL) where {F}
    items = BatchOfOne(key, value, result)
    GC.@preserve items begin
        items.arrays = ntuple(i -> (@inline; carray(field_pointer(items, i))), Val(4))
        arrays, none = Ptr{CArray}(field_pointer(items, 5)), Ptr{CArray}(0)
        keys, values, outcomes, results = ntuple(i -> arrays + (i - 1) * sizeof(CArray), Val(4))
        status = f(handle, CBatch(
            sizeof(CBatch), keys, isnothing(value) ? none : values, none, outcomes,
            isnothing(result) ? none : results, stream))
    end
    return (; status, items.outcome, items.result)
end

"As `call_with_key`, for a table on a GPU, where `f` is a `@long_call`."
function wait_for_key(f, access, owner::Owner, items...)
    answer = Ref{Any}()
    with_handle(access, owner) do handle, stream
        answer[] = call_with_key(handle, f, items..., stream)
        answer[].status
    end
    return answer[]::@NamedTuple{status::Status, outcome::UInt8, result::typeof(last(items))}
end

"Gives `f(handle, arguments...)`, which has a `status` and never throws, under the write lock."
@inline function write_briefly(f::F, owner::Owner{CPU}, arguments::Vararg{Any,N}) where {F,N}
    lock(owner.lock)
    Base.sigatomic_begin()  # Ctrl-C would leave the lock held
    before = allocations(owner)
    answer = GC.@preserve owner f(owner.handle, arguments...)
    if answer.status == OK && allocations(owner) == before
        unlock(owner.lock)
        Base.sigatomic_end()
    else
        finish_slow_write(owner, answer.status)
    end
    return answer
end

@inline allocations(owner::Owner) = isnothing(owner.allocator) ? 0 : owner.allocator.allocations

"The end of `write_briefly` after a growth or a failure."
@noinline function finish_slow_write(owner::Owner, status::Status)
    try
        isnothing(owner.allocator) && return check(status)
        exception = status == OK ? nothing : root_cause(owner.allocator, last_exception())
        refresh!(owner)
        isnothing(exception) || throw(exception)
    finally
        unlock(owner.lock)
        Base.sigatomic_end()
    end
end

@inline empty_result(::HashSet) = nothing
@inline empty_result(::HashMap{K,V}) where {K,V} = zeroed(V)

function update_one!(table::HostMutable, op::Op, key, value)
    given = table isa HashMap ? convert(valtype(table), value) : nothing
    items = storable(table, key), given, empty_result(table)
    update = (handle, batch) -> @ccall libkeylink.keylink_update(
        handle::Ptr{Cvoid}, op::Op, batch::Ref{CBatch})::Status
    answer = place(table) isa CPU ? write_briefly(call_with_key, table.storage, update, items...) :
             wait_for_key(c_update(op), growing, table.storage, items...)
    return (; outcome=reinterpret(Outcome, answer.outcome), value=answer.result)
end

function erase_one!(table::HostMutable{K}, key) where {K}
    fits, query = as_query(K, key)
    fits || return false
    items = query, nothing, nothing
    erase = (handle, batch) ->
        @ccall libkeylink.keylink_erase(handle::Ptr{Cvoid}, batch::Ref{CBatch})::Status
    answer = place(table) isa CPU ? write_briefly(call_with_key, table.storage, erase, items...) :
             wait_for_key(c_erase, writing, table.storage, items...)
    return answer.outcome != 0
end

function lookup(table::HostMutable, query)
    owner, items = table.storage, (query, nothing, empty_result(table))
    if owner.place isa CPU
        find = (handle, batch) ->
            @ccall libkeylink.keylink_lookup(handle::Ptr{Cvoid}, batch::Ref{CBatch})::Status
        Base.sigatomic_begin()  # Ctrl-C would leave the lock held
        lock_for_reading(owner.lock)
        answer = GC.@preserve owner call_with_key(owner.handle, find, items...)
        unlock_for_reading(owner.lock)
        Base.sigatomic_end()
        check(answer.status)
    else
        answer = wait_for_key(c_lookup, reading, owner, items...)
    end
    return answer.outcome != 0, answer.result
end
