@testset "$(eltype(values)) values, $chosen" for chosen in LAYOUTS, values in (
    [false, true], UInt8[0, 0xff], Float32[0, 1.5], [0, typemax(UInt64)], [0, typemax(UInt128)],
    ComplexF64[0, 1 + 2im], [(0x1, 0x2, 0x3), (0x4, 0x5, 0x6)], [Padded(1, 2), Padded(3, 4)],
)
    map = FrozenMap([10, 20], values; layout=chosen)
    @test map isa AbstractDict{Int,eltype(values)}
    @test [map[10], map[20]] == values
    @test get(map, 15, values[2]) === values[2]
    @test get(map, 10, values[2]) === values[1]
    @test get(map, 15, nothing) === nothing
    @test haskey(map, 20) && !haskey(map, 15)
    @test_throws KeyError(15) map[15]
end

@testset "as a collection" begin
    @test FrozenMap([3, 1, 2], 4:6; keep_keys=true) == Dict(3 => 4, 1 => 5, 2 => 6)
    @test FrozenMap([3, 1, 2], 4:6; assume_present=true)[1] == 5
end

@testset "bad input" begin
    @test_throws "the values are String" FrozenMap([1], ["a"])
end
