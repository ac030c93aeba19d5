@testset "owners are those of C, plus one" begin
    @test KeyLink.partition(Int8[0, 1, -1, -128], 65536) == [11265, 37231, 30899, 5345] .+ 1
    @test KeyLink.partition(0:1, 65536) == KeyLink.partition(UInt128[0, 1], 65536)
    @test KeyLink.partition([Int32.((1, 2, 3))], 65536) == [65097] .+ 1
    items = [Padded(i, -i) for i in 1:50]
    @test KeyLink.partition(with_padding(items, 0xab), 99) ==
          KeyLink.partition(with_padding(items, 0x00), 99)
end

@testset "grouping" begin
    keys = rand(Xoshiro(3), 1:500, 2000)
    owners, (; grouped, places, counts) = KeyLink.partition(keys, 5), KeyLink.group_by_owner(keys, 5)
    @test grouped == keys[sortperm(owners)] && grouped[places] == keys
    @test counts == [count(==(part), owners) for part in 1:5]
    @test KeyLink.group_by_owner(Int[], 2).counts == [0, 0]
    @test_throws "0 parts" KeyLink.partition(keys, 0)
    @test_throws "-1 parts" KeyLink.group_by_owner(keys, -1)
end
