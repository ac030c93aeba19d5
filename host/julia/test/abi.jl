# Compares every definition in src/abi.jl with the C and C++ headers, as static assertions that the
# C++ compiler checks. A definition that this file has no rule for fails.

const C_STRUCTS = Dict(
    :CError => "keylink_error", :CDevice => "keylink_device", :CType => "keylink_dtype",
    :CArray => "keylink_array", :CAllocator => "keylink_allocator", :COptions => "keylink_options",
    :CInfo => "keylink_info", :CBatch => "keylink_batch", :CMatches => "keylink_matches",
    :CStatistics => "keylink_statistics", :CSum => "keylink_sum",
    :CRuleInfo => "keylink_rule_info", :View => "keylink_view")

"The enum members that C does not call `KEYLINK_<name>`."
const C_MEMBERS = Dict(
    :NONE => "keylink_dtype{}.kind", :INSERTED => "KEYLINK_KEY_INSERTED",
    :PRESENT => "KEYLINK_KEY_PRESENT", :NO_ROOM => "KEYLINK_KEY_FULL",
    :UNFIT => "KEYLINK_KEY_UNFIT")

equal(c_expressions...) = values -> c_expressions .=> Tuple(values)

numbered(prefix, from=0) =
    names -> [prefix * uppercase(String(name)) => from + i - 1 for (i, name) in enumerate(names)]

word_of(field) = word -> ["offsetof(Common, $field) / 8" => word - 1]

"For each constant, a function from its value to pairs of a C++ expression and what it must equal."
const C_CONSTANTS = Dict(
    :LAYOUTS => numbered("KEYLINK_LAYOUT_"),
    :TUNES => numbered("KEYLINK_TUNE_"),
    :ENCODINGS => numbered("KEYLINK_ENCODING_", 1),
    :FORMAT => equal("KEYLINK_FORMAT"),
    :MAX_PARTS => equal("KEYLINK_MAX_PARTS"),
    :MAX_LEVELS => equal("KEYLINK_MAX_LEVELS"),
    :FORMAT_BITCODE => equal("KEYLINK_FORMAT_BITCODE"),
    :WORD_COUNT => word_of("count"),
    :WORD_STORED_KEYS => word_of("keys"))

"The name that a top-level expression defines, through docstrings, macros and type annotations."
defined_name(name::Symbol) = name
function defined_name(code::Expr)
    code.head == :struct && return defined_name(code.args[2])
    code.head == :macrocall || return defined_name(code.args[1])
    return defined_name(code.args[1] == Symbol("@enum") ? code.args[3] : code.args[end])
end

expectations(name, constant) = collect(C_CONSTANTS[name](constant))

expectations(_, E::Type{<:Enum}) =
    [get(C_MEMBERS, Symbol(member), "KEYLINK_$member") => Int(member) for member in instances(E)]

function expectations(name, T::Type)
    type = C_STRUCTS[name]
    pairs = ["sizeof($type)" => sizeof(T)]
    for (i, field) in enumerate(fieldnames(T))
        push!(pairs, "offsetof($type, $field)" => fieldoffset(T, i),
              "sizeof($type::$field)" => sizeof(fieldtype(T, i)),
              "std::is_floating_point_v<decltype($type::$field)>" =>
                  fieldtype(T, i) <: AbstractFloat)
    end
    return pairs
end

"What the C++ compiler has against these pairs of an expression and its value."
objections(pairs) = mktempdir() do folder
    symlink(joinpath(ROOT, "device"), joinpath(mkdir(joinpath(folder, "keylink")), "device"))
    source = joinpath(folder, "check.cpp")
    write(source, """
        #include <keylink/counter.h>
        #include <keylink/jit.h>
        #include <keylink/multimap.h>
        #include <keylink/rule.h>
        #include <keylink/device/mutable.hpp>
        #include <type_traits>
        using namespace keylink::device;
        """, ("static_assert($code == $value, \"$code is not $value\");\n"
              for (code, value) in pairs)...)
    headers, output = joinpath(ROOT, "host", "include"), IOBuffer()
    command = `c++ -std=c++17 -fsyntax-only -I $folder -I $headers $source`
    success(pipeline(command; stderr=output)) ? "" : String(take!(output))
end

sources = readdir(joinpath(pkgdir(KeyLink), "src"); join=true)
definitions(path) = filter(code -> code isa Expr, Meta.parseall(read(path, String)).args)

@testset "structs and constants equal the headers'" begin
    names = defined_name.(definitions(only(filter(endswith("abi.jl"), sources))))
    @test issubset(keys(C_STRUCTS) ∪ keys(C_CONSTANTS), names)
    pairs = mapreduce(name -> expectations(name, getglobal(KeyLink, name)), vcat, names)
    version = pkgversion(KeyLink)
    append!(pairs, equal("KEYLINK_VERSION_" .* ("MAJOR", "MINOR", "PATCH")...)(
        Int.((version.major, version.minor, version.patch))))
    @test objections(pairs) == ""
    @test occursin("sizeof(keylink_view) is not 120", objections(["sizeof(keylink_view)" => 120]))
end

@testset "no other file repeats a struct or an enum" for path in filter(!endswith("abi.jl"), sources)
    @test !occursin(r"\bstruct C[A-Z][a-z]|@enum", read(path, String))
end
