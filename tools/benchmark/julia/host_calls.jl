# Times calls for one key on the CPU, beside a Dict. The tables fit in the cache, so this measures
# the calls themselves.
# usage: julia --project=host/julia host_calls.jl
using KeyLink, Printf, Random

const KEYS = rand(Xoshiro(1), UInt64, 1000)

function call_each(f::F, table, keys) where {F}
    for key in keys
        Base.donotdelete(f(table, key))
    end
end

function report(name, f, table)
    call_each(f, table, KEYS)
    seconds = minimum(@elapsed(call_each(f, table, KEYS)) for _ in 1:1000)
    bytes = @allocated call_each(f, table, KEYS)
    @printf("%-28s %6.1f ns %6d bytes\n", name, 1e9 * seconds / length(KEYS), bytes ÷ length(KEYS))
end

values = collect(1:length(KEYS))
report("Dict: d[key] += 1", (dict, key) -> dict[key] += 1, Dict(KEYS .=> values))
report("Index: index[key]", getindex, Index(KEYS))
report("FrozenMap: map[key]", getindex, FrozenMap(KEYS, values))
report("MultiMap: count", count, MultiMap(KEYS, values))
report("HashMap: map[key]", getindex, HashMap(KEYS, values))
report("HashMap: add!", (map, key) -> add!(map, key, 1), HashMap(KEYS, values))
report("HashMap: map[key] = 1", (map, key) -> map[key] = 1, HashMap(KEYS, values))
report("HashSet: push!", push!, HashSet(KEYS))
report("HashSet: delete!", delete!, HashSet(KEYS))
report("DistinctCounter: add!", add!, DistinctCounter())
