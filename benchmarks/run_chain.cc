// run_chain NODES PACKETS: the program that count_instructions.sh runs under callgrind.

#include <cstdlib>

#include "weft/benchmarks/trivial_graphs.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  weft::internal::RunOnWeft({.nodes = std::atoi(argv[1]), .packets = std::atoi(argv[2])});
}
