# Needs Adapt.jl in the active project.
using Adapt, KeyLink, Test

struct CopyToHost end
Adapt.adapt_storage(::CopyToHost, array::Array) = copy(array)

struct ToView end
Adapt.adapt_storage(::ToView, array::Array) = view(array, 1:0)

@testset "Adapt" begin
    index = Index([9, 2, 5])
    @test !isnothing(Base.get_extension(KeyLink, :KeyLinkAdaptExt))
    @test adapt(Array, index) === index
    @test adapt(CopyToHost(), (; index, scale=2)).index === index
    @test adapt(Array, Returns(index))() === index
    for table in (HashSet([1]), HashMap([1], [2]), MultiMap([1], [2]), DistinctCounter())
        @test adapt(CopyToHost(), table) === table
        @test_throws "a device is Array" adapt(ToView(), table)
    end
    @test_throws "a device is Array, CuArray or a CuDevice" adapt(ToView(), index)
end
