# For CUDA.jl 6, whose arrays and kernels are in CUDACore.
module KeyLinkCUDACoreExt

import CUDACore

const CUDA = CUDACore

include("cuda.jl")

end
