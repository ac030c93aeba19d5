# Julia's arrays in the form that the library takes: a pointer, a count and a stride.

function check_axes(items)
    all(axis -> first(axis) == 1, axes(items)) && return items
    throw(ArgumentError(
        "an array has the offset axes $(UnitRange.(axes(items))), but KeyLink counts positions " *
        "from 1; pass a view such as `view(array, begin:end)`"))
end

"An array of `T` on the device of `items`, with `f(item, constants...)` for each item."
function map_to(f, ::Type{T}, items::AbstractArray, constants...) where {T}
    here = place(items)
    mapped = new_array(here, T, size(check_axes(items)))
    return with_stream(here) do _
        # In arrays, because before Julia 1.12 a kernel's arguments cannot have 128-bit integers.
        boxed = map(x -> copyto!(new_array(here, typeof(x), ()), fill(x)), constants)
        mapped .= f.(items, boxed...)
    end
end

"The items of an array as a vector with a stride, copied only if they have none."
strided(items::Union{StridedVector,DenseArray}) = vec(check_axes(items))
strided(items::AbstractArray) = vec(map_to(identity, eltype(items), items))

"As `strided`, with the items converted to `T`."
strided(::Type{T}, items::AbstractArray) where {T} =
    strided(eltype(items) == T ? items : map_to(identity, T, items))

"An array that the library writes to, as a vector with a stride."
writable(items::Union{StridedVector,DenseArray}) = strided(items)
writable(::Nothing) = nothing
writable(items) = throw(ArgumentError("an output must be a strided array, not $(typeof(items))"))

"The type of an array's items that are not `missing`."
item_type(items) = nonmissingtype(eltype(items))

"""
The items in an array whose type does not allow `missing`, as a data frame's column often does.
A missing item is an error, unless `mask` is false there. `noun` names one item.
"""
function without_missing(items::AbstractArray, noun, mask=nothing)
    T = item_type(items)
    T == eltype(items) && return items
    position = with_stream(place(items)) do _
        absent = vec(map_to(ismissing, Bool, items))
        findfirst(isnothing(mask) ? absent : absent .& copyto!(similar(absent), mask))
    end
    isnothing(position) || throw(ArgumentError("the $noun at position $position is missing"))
    return isbitstype(T) ? map_to(coalesce, T, items, zeroed(T)) : items
end

"Turns the library's positions into Julia's."
add_one!(positions) = with_stream(_ -> positions .+= one(eltype(positions)), place(positions))

carray(items::StridedVector{T}) where {T} = CArray(
    address(items), length(items), stride(items, 1) * Base.elsize(Vector{T}), ctype(T),
    cdevice(place(items)))

"One item in host memory, which the caller preserves."
@inline carray(item::Ptr{T}) where {T} = CArray(item, 1, sizeof(T), ctype(T), cdevice(CPU()))
@inline carray(item::Base.RefValue{T}) where {T} = carray(Ptr{T}(pointer_from_objref(item)))

"One item that stands for an array of `count` equal ones."
struct Repeated{T}
    item::Base.RefValue{T}
    count::Int
end

place(::Repeated) = CPU()

carray(items::Repeated{T}) where {T} =
    CArray(pointer_from_objref(items.item), items.count, 0, ctype(T), cdevice(CPU()))
