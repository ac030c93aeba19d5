using Serialization

const TABLES = (Index(UInt128[1, 5, 9]), Index([(0x1, 0x2), (0x3, 0x4)]),
                FrozenMap(Int16[-4, 7], ComplexF64[1im, 2]))

@testset "$(summary(table))" for table in TABLES
    mktempdir() do folder
        path = joinpath(folder, "table.keylink")
        KeyLink.save(path, table)
        @test read(path) == KeyLink.bytes(table)
        for loaded in (KeyLink.load(path), KeyLink.load(read(path)))
            @test typeof(loaded) == typeof(table)
            @test loaded == table
        end
    end
end

@testset "naming the types" begin
    saved = KeyLink.bytes(FrozenMap([Padded(1, 2)], [Padded(3, 4)]))
    @test keytype(KeyLink.load(saved)) == NTuple{16,UInt8}
    @test KeyLink.load(FrozenMap{Padded,Padded}, saved)[Padded(1, 2)] == Padded(3, 4)
    @test_throws "does not name all its types" KeyLink.load(FrozenMap, saved)
    @test_throws "does not name all its types" KeyLink.load(FrozenMap{Padded}, saved)
    @test_throws "the table is FrozenMap" KeyLink.load(Index{Padded}, saved)
    @test_throws ArgumentError KeyLink.load(FrozenMap{UInt128,Padded}, saved)
    @test_throws ArgumentError KeyLink.load(FrozenMap{Padded,Float64}, saved)
end

@testset "Serialization" begin
    tables = (TABLES..., FrozenMap([Padded(1, 2)], [Padded(3, 4)]))
    stream = IOBuffer()
    serialize(stream, tables)
    copies = deserialize(seekstart(stream))
    @test typeof(copies) == typeof(tables)
    @test copies == tables
end

@testset "two references to a table come back as one table" begin
    map, stream = HashMap([1], [2]), IOBuffer()
    serialize(stream, (map, map, copy(map)))
    first, second, copied = deserialize(seekstart(stream))
    first[3] = 4
    @test first === second && second == Dict(1 => 2, 3 => 4) && copied == Dict(1 => 2)
end

@testset "an IOError has the system's code" begin
    code(f) = try f() catch exception; exception.code end
    mktempdir() do folder
        absent = joinpath(folder, "position 1")
        @test code(() -> KeyLink.load(absent)) == Base.UV_ENOENT
        @test code(() -> KeyLink.save(joinpath(absent, "table"), TABLES[1])) == Base.UV_ENOENT
        @test code(() -> KeyLink.load(folder)) == Base.UV_EISDIR
        @test_throws absent KeyLink.load(absent)
    end
end

@testset "bad input" begin
    mktempdir() do folder
        @test_throws Base.IOError KeyLink.load(joinpath(folder, "absent"))
        @test_throws Base.IOError KeyLink.save(joinpath(folder, "absent", "table"), TABLES[1])
    end
end
