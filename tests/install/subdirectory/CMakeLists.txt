# A user's project, in C alone, that builds liblogit as a part of itself.
cmake_minimum_required(VERSION 3.18)
project(user LANGUAGES C)

set(liblogit_dir ${PROJECT_SOURCE_DIR}/../../..)
add_subdirectory(${liblogit_dir} liblogit)

add_executable(shared ${liblogit_dir}/examples/arrays.c)
target_link_libraries(shared liblogit::logit)
add_executable(static ${liblogit_dir}/examples/arrays.c)
target_link_libraries(static liblogit::logit_static)
