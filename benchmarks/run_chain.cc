// run_chain NODES PACKETS: the program that count_instructions.sh runs under callgrind.

#include <string>

#include "weft/benchmarks/trivial_graphs.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  weft::internal::RunOnWeft({.nodes = std::stoi(argv[1]), .packets = std::stoi(argv[2])});
}
