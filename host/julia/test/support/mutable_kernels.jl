# Kernels that write to tables, or read a multimap. tools/benchmark/julia runs them on a GPU too.

"The words (command, the key's low and high bits, value), or (outcome, the same three)."
const Message = NTuple{4,UInt64}

@enum Command::UInt64 INSERT ASSIGN ADD MIN MAX NUMBER GET GET_CONCURRENT ERASE READ_SLOT

@inline key_bits(key::Integer) = unsigned(key) % UInt128
@inline key_bits(key::NTuple{3,UInt32}) = KeyLink.leading(UInt128, (key..., UInt32(0)))

@inline message(first, key, value) = (
    Integer(first) % UInt64, key_bits(key) % UInt64, (key_bits(key) >> 64) % UInt64,
    KeyLink.as_word(value))

@inline key_in(table, words::Message) = KeyLink.leading(keytype(table), (words[2], words[3]))
@inline value_in(table, words::Message) = KeyLink.leading(valtype(table), words[4])

@inline function obey(map::HashMap{K,V}, words::Message) where {K,V}
    command, key, value = reinterpret(Command, words[1]), key_in(map, words), value_in(map, words)
    reply(done) = message(done.outcome, key, done.value)
    command == INSERT && return reply(insert!(map, key, value))
    command == ASSIGN && return reply(assign!(map, key, value))
    command == ADD && return reply(add!(map, key, value))
    command == MIN && return reply(min!(map, key, value))
    command == MAX && return reply(max!(map, key, value))
    V <: Integer && command == NUMBER && return reply(number!(map, key))
    command == GET && return message(haskey(map, key), key, get(map, key, value))
    command == ERASE && return message(erase!(map, key), key, value)
    if command == GET_CONCURRENT
        live = KeyLink.concurrent(map)
        return message(haskey(live, key), key, get(live, key, value))
    end
    slot = KeyLink.read_slot(map, words[2])
    return message(slot.used, slot.key, slot.value)
end

"Toggles a key's presence, with the calls of a `Set`."
@inline toggle(set, key) = key in set ? (delete!(set, key); false) : (push!(set, key); true)

"Counts a key, with the calls of a `Dict`."
@inline function tally(map, key)
    map[key] = get!(map, key, 0) + 1
    return KeyLink.concurrent(map)[key]
end

const SHARED_BYTES = 32768

@inline shared_memory() = Base.llvmcall(("""
    @block_memory = internal addrspace(3) global [32768 x i8] undef, align 64
    define i8 addrspace(3)* @entry() alwaysinline {
      ret i8 addrspace(3)* bitcast ([32768 x i8] addrspace(3)* @block_memory to i8 addrspace(3)*)
    }
    """, "entry"), Core.LLVMPtr{UInt8,3}, Tuple{})

@inline barrier() = ccall("llvm.nvvm.barrier0", llvmcall, Cvoid, ())

"Adds each block's share of the input in shared memory, and then that table to `map`."
function add_by_block(::Ptr{Message}, input::Ptr{Message}, count, map)
    thread = Int(ccall("llvm.nvvm.read.ptx.sreg.tid.x", llvmcall, UInt32, ())) + 1
    threads = Int(ccall("llvm.nvvm.read.ptx.sreg.ntid.x", llvmcall, UInt32, ()))
    KeyLink.slot_bytes(map) <= SHARED_BYTES || return
    block = empty!(KeyLink.placed_at(map, shared_memory()), thread, threads)
    barrier()
    i = thread_number()
    if i < count
        words = load_aligned(input + i * sizeof(Message))
        add!(block, key_in(map, words), value_in(map, words))
    end
    barrier()
    while thread <= KeyLink.slot_count(block)
        slot = KeyLink.read_slot(block, thread)
        slot.used && add!(map, slot.key, slot.value)
        thread += threads
    end
    return
end

"Empties a table at an address as five threads would, last first, and numbers a key there."
@inline function number_at(map, address)
    placed = KeyLink.placed_at(map, Ptr{UInt8}(address))
    for share in 0:4
        empty!(placed, 5 - share, 5)
    end
    return number!(placed, 42).value
end

"A key's count, and a hash of its values that depends on their order."
@inline function summarise(multimap, words::Message)
    key, digest = key_in(multimap, words), UInt64(0)
    for value in equal_range(multimap, key)
        digest = 31digest + value % UInt64
    end
    return message(count(multimap, key) % UInt64, key, digest)
end

@inline observe(counter, words::Message) = (add!(counter, key_in(counter, words)); words)

@inline append(builder, words::Message) =
    message(UInt8(insert!(builder, key_in(builder, words), value_in(builder, words))), 0, 0)

"The keys and values of each width."
const WIDTHS = (
    u32=(UInt32, Int32), u64=(UInt64, Int64), u128=(UInt128, Int64),
    row=(NTuple{3,UInt32}, Float32))

"As `catalogue`, with empty tables."
function mutable_catalogue()
    kernels = []
    add(name, kernel, table, O=Message, I=O) =
        push!(kernels, (name, kernel, signature(O, I, table), table))
    for (k, (K, V)) in pairs(WIDTHS)
        add("hash_$k", Each{obey}(), HashMap{K,V}(capacity=200))
        add("multimap_$k", Each{summarise}(), MultiMap(K[], Int64[]))
        add("counter_$k", Each{observe}(), DistinctCounter{K}(precision=8))
        add("builder_$k", Each{append}(), MultiMapBuilder{K,V}(capacity=200))
    end
    add("shared_u64", add_by_block, HashMap{UInt64,Int64}(capacity=200))
    add("set_i32", Each{toggle}(), HashSet{Int32}(capacity=200), Bool, Int64)
    add("dict_i64", Each{tally}(), HashMap{Int64,Int64}(capacity=200), Int64)
    add("placed_i32", Each{number_at}(), HashMap{Int32,Int32}(capacity=20), Int32, UInt)
    return kernels
end
