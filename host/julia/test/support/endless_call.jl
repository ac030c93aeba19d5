# Starts a bulk call that would take hours. A second thread collects garbage during it, and then
# sends SIGINT. If either cannot get through, the alarm ends the process.
using KeyLink

Base.exit_on_sigint(false)
@ccall alarm(300::Cuint)::Cuint

"One key, 2^39 times, through a stride of 0."
struct Endless <: DenseVector{Int}
    key::Vector{Int}
end

Base.size(::Endless) = (2^39,)
Base.strides(::Endless) = (0,)
Base.pointer(endless::Endless) = pointer(endless.key)

function interrupt_once_begun(map)
    # The map is locked during the call, so this watches its memory for the first addition.
    untouched = copy(map.storage.buffer)
    READY[] = true
    while map.storage.buffer == untouched
        Libc.systemsleep(0.01)
        GC.safepoint()
    end
    GC.gc(false)
    @ccall kill(getpid()::Cint, Base.SIGINT::Cint)::Cint
end

const READY = Threads.Atomic{Bool}(false)
const MAP = KeyLink.set_growth!(HashMap([7], [0]), 0)

# The main thread never yields here, so the task must start on the other one.
Threads.@spawn interrupt_once_begun(MAP)
while !READY[]
    GC.safepoint()
end
try
    add!(MAP, Endless([7]), 1)
catch exception
    println(repr(exception))
end
MAP[7] > 0 && add!(MAP, 7, 1).value == MAP[7] && println("the table still works")
