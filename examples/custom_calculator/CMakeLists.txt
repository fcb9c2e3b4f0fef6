cmake_minimum_required(VERSION 3.16)
project(posterize CXX)

find_package(weft 1.0 REQUIRED)

add_library(posterize MODULE posterize_calculator.cc)
weft_target_protos(posterize posterize_calculator.proto)
target_link_libraries(posterize PRIVATE weft::weft)

add_executable(posterize_ramp posterize_ramp.cc)
target_link_libraries(posterize_ramp PRIVATE weft::weft)
