// Runs the Julia package's kernels on a GPU: checks their answers, then times them against C++.
#include <cstdio>

#include "launcher.hpp"

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fprintf(stderr, "usage: %s FOLDER_OF_CUBINS...\n", argv[0]);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    cudaDeviceProp card{};
    julia::check(cudaGetDeviceProperties(&card, 0));
    std::printf("%s\n", card.name);
    const julia::Folders folders(argv + 1, argv + argc);
    julia::check_answers(folders);
    julia::compare_mutable(folders);
    julia::compare_speed(folders);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
