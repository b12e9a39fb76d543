# A user's project, which check.sh builds against an installed liblogit.
cmake_minimum_required(VERSION 3.18)
project(user LANGUAGES C CXX)

find_package(liblogit REQUIRED COMPONENTS static)
add_executable(shared arrays.c)
target_link_libraries(shared liblogit::logit)
add_executable(static arrays.c)
target_link_libraries(static liblogit::logit_static)

configure_file(arrays.c arrays.cpp COPYONLY)
add_executable(from_cxx ${PROJECT_BINARY_DIR}/arrays.cpp)
target_link_libraries(from_cxx liblogit::logit)
