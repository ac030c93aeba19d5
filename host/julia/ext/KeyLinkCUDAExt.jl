# For CUDA.jl 5. Version 6 loads CUDACore, and with it the other extension.
module KeyLinkCUDAExt

import CUDA

pkgversion(CUDA) < v"6" && include("cuda.jl")

end
