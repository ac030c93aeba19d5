# The calls on a HashSet or a HashMap that read the same on the host and in a kernel. Each side
# supplies `update!(table, op, key, value)`, `erase!`, `lookup` and `throw_refused(table, outcome)`.

"""
    insert!(set, key)
    insert!(set, keys; mask, outcomes)

Adds a key and gives its [`Outcome`](@ref), or adds an array of keys and gives the set.
"""
@inline function Base.insert!(set::HashSet, key; options...)
    done = update!(set, OP_INSERT, key, nothing; options...)
    return is_batch(set, key) ? set : done.outcome
end

for (name, op, effect) in (
    (:(Base.insert!), OP_INSERT, "keeps its value"),
    (:assign!, OP_ASSIGN, "takes `value`"),
    (:add!, OP_ADD, "has `value` added"),
    (:min!, OP_MIN, "keeps the lesser value"),
    (:max!, OP_MAX, "keeps the greater value"),
)
    @eval begin
        """
            $($(string(name)))(map, key, value)
            $($(string(name)))(map, keys, values; mask, outcomes, results)

        Inserts an absent key with `value`. A key that is present $($effect), atomically.
        One key gives `(; outcome, value)`, with what it then holds. An array gives the map.
        """
        @inline $name(map::HashMap, key, value; options...) =
            update!(map, $op, key, value; options...)
        op_of(::typeof($name)) = $op
    end
end

op_of(rule) = throw(ArgumentError("the rule is $rule, not insert!, assign!, add!, min! or max!"))

"""
    number!(map, key)
    number!(map, keys; mask, outcomes, results)

Inserts an absent key with the next ID: 1, 2, 3 and so on. It gives what `add!` does.
"""
@inline function number!(map::HashMap{K,V}, key; options...) where {K,V}
    V <: BitInteger || throw(ArgumentError("IDs need integers, but the table's values are $V"))
    return update!(map, OP_NUMBER, key, one(V); options...)
end

@inline check_stored(table, outcome) = outcome <= PRESENT || throw_refused(table, outcome)

@inline one_key(table, key) = is_batch(table, key) ? refuse_query(keytype(table), typeof(key)) : key

@inline function Base.push!(set::HashSet, key)
    check_stored(set, insert!(set, one_key(set, key)))
    return set
end

@inline function Base.setindex!(map::HashMap, value, key)
    check_stored(map, assign!(map, one_key(map, key), value).outcome)
    return map
end

@inline function Base.get!(map::HashMap, key, default)
    done = insert!(map, one_key(map, key), default)
    check_stored(map, done.outcome)
    return done.value
end

@inline Base.delete!(table::Mutable, key) = (erase!(table, key); table)

@inline contains_key(table::Mutable, query) = first(lookup(table, query))

@inline function value_or(map::HashMap, query, default)
    found, value = lookup(map, query)
    return found ? value : default
end

@inline Base.in(key, set::HashSet) = has_key(set, key)
