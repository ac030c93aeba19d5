# Sets of keys that are given by a rule, and their index.

"""
    KeyLink.Rule(sites; values=2, bits)

A set of keys, such as a physics basis, which `Index(rule)` indexes without listing them. A key is
a row of sites, with site 1 in its lowest bits. Each has `values` values from 0, in `bits` bits, by
default the fewest. Either is one number for all sites, or a vector.

`sum`, [`forbid`](@ref) and `|` give new rules, and `count` gives the number of keys.
"""
mutable struct Rule
    const handle::Ptr{Cvoid}

    "Calls `make(handle)`, which gives a status."
    function Rule(make::Function)
        handle = Ref{Ptr{Cvoid}}()
        check(make(handle))
        return finalizer(new(handle[])) do rule
            @ccall libkeylink.keylink_rule_destroy(rule.handle::Ptr{Cvoid})::Cvoid
        end
    end
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, rule::Rule) = rule.handle
Base.deepcopy_internal(rule::Rule, ::IdDict) = rule
Base.broadcastable(rule::Rule) = Ref(rule)
Serialization.serialize(::AbstractSerializer, ::Rule) =
    throw(ArgumentError("a Rule cannot be serialised; send its Index, or make it again"))

function integers(numbers, what)
    all(isinteger, numbers) || throw(ArgumentError("$what must be integers, not $numbers"))
    return Int64[number for number in numbers]
end

function for_each_site(numbers, sites, what)
    numbers isa Number && return integers(fill(numbers, clamp(sites, 0, 128)), what)
    length(numbers) == sites || throw(DimensionMismatch(
        "$what are $(length(numbers)) numbers, but there are $sites sites"))
    return integers(numbers, what)
end

function Rule(sites::Integer; values=2, bits=nothing)
    counts = for_each_site(values, sites, "the values")
    widths = isnothing(bits) ? C_NULL : for_each_site(bits, sites, "the bits")
    return Rule(handle -> @long_call keylink_rule_create(
        sites::Int64, counts::Ptr{Int64}, widths::Ptr{Int64}, handle::Ref{Ptr{Cvoid}}))
end

# One method for any `charges` would be ambiguous with Base's `sum(f, array)`.
for T in (:Number, :AbstractArray, :Tuple)
    @eval Base.sum(rule::Rule, charges::$T; options...) = with_sum(rule, charges; options...)
end

"""
    sum(rule, charges; equals, between, mod)

The keys whose charges add up to `equals`, or lie `between` two ends, which both count. With `mod`,
the sum need only be congruent to such a number. `charges` is one integer for all sites, or one for
each, and multiplies the site's value. Or it is a matrix, with a row for each site and a column for
each value.
"""
function with_sum(rule::Rule, charges; equals=nothing, between=nothing, mod=nothing)
    isnothing(equals) == isnothing(between) && throw(ArgumentError("give either equals or between"))
    least, most = integers(isnothing(between) ? (equals, equals) : (first(between), last(between)),
                           "the sums")
    isnothing(mod) || mod > 0 || throw(ArgumentError("mod is $mod, but must be positive"))
    is_table = charges isa AbstractMatrix
    rows, columns = is_table ? size(charges) : (length(charges), 0)
    rows > 0 && (columns > 0) == is_table || throw(ArgumentError("there are no charges"))
    flat = integers(is_table ? permutedims(charges) : charges, "the charges")
    return GC.@preserve flat Rule() do handle
        condition = CSum(sizeof(CSum), pointer(flat), rows, columns, least, most, something(mod, 0))
        @long_call keylink_rule_sum(rule::Ptr{Cvoid}, condition::Ref{CSum}, handle::Ref{Ptr{Cvoid}})
    end
end

"""
    KeyLink.forbid(rule, site => value, ...)

Leaves out the keys in which all these sites have these values. A collection of pairs works too.
"""
forbid(rule::Rule, pattern::Pair...) = forbid(rule, pattern)

function forbid(rule::Rule, pattern)
    sites = integers([first(pair) - 1 for pair in pattern], "the sites")
    values = integers([last(pair) for pair in pattern], "the values")
    return Rule(handle -> @long_call keylink_rule_forbid(
        rule::Ptr{Cvoid}, length(sites)::Int64, sites::Ptr{Int64}, values::Ptr{Int64},
        handle::Ref{Ptr{Cvoid}}))
end

Base.:|(first::Rule, second::Rule) = Rule(handle -> @long_call keylink_rule_union(
    first::Ptr{Cvoid}, second::Ptr{Cvoid}, handle::Ref{Ptr{Cvoid}}))

function rule_info(rule::Rule)
    info = sized(CRuleInfo)
    check(@long_call keylink_rule_get_info(rule::Ptr{Cvoid}, info::Ref{CRuleInfo}))
    return info[]
end

Base.count(rule::Rule) = evalpoly(big(2)^64, big.(rule_info(rule).count))

Base.show(io::IO, rule::Rule) = print(io, "KeyLink.Rule with ", counted(count(rule), "key"))

"""
    Index(rule; ...)
    Index{K}(rule; ...)

The index of a [`Rule`](@ref)'s keys in ascending order, by default on the CPU. They are `UInt64`,
or `UInt128` if they need it, unless `K` says otherwise.
"""
Index(rule::Rule; options...) =
    Index{rule_info(rule).bits > 64 ? UInt128 : UInt64}(rule; options...)

function Index{K}(rule::Rule; device=Array, options...) where {K}
    owner = new_owner(place(device); option_fields(; options...)...) do coptions, handle
        check(@long_call keylink_rule_build(
            rule::Ptr{Cvoid}, ctype(K)::CType, coptions::Ref{COptions}, handle::Ref{Ptr{Cvoid}}))
    end
    return Index{K}(owner)
end
