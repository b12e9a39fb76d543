# liblogit.so and liblogit.a, from one set of objects.

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Never -ffast-math: it reorders sums, and would flush subnormals to zero in the host program.
add_library(logit_flags INTERFACE)
# The library never aborts, and distros set no NDEBUG to silence the assertions in C++ headers.
target_compile_definitions(logit_flags INTERFACE _GNU_SOURCE $<$<COMPILE_LANGUAGE:CXX>:NDEBUG>)
target_compile_options(logit_flags INTERFACE
  -Wall -Wextra -Wshadow -Wvla -Wno-missing-field-initializers -fno-math-errno -ffp-contract=off
  $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes -Wstrict-prototypes>
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti>
  $<$<BOOL:${LOGIT_WERROR}>:-Werror>)
if(LOGIT_SANITIZE)
  target_compile_definitions(logit_flags INTERFACE LG_SANITIZE)
  target_compile_options(logit_flags INTERFACE
    -fsanitize=${LOGIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  target_link_options(logit_flags INTERFACE -fsanitize=${LOGIT_SANITIZE})
endif()

function(logit_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE include src)
  target_link_libraries(${name} PRIVATE logit_flags PkgConfig::LOGIT_DEPENDENCIES)
  target_compile_definitions(${name} PRIVATE LOGIT_STATIC ${logit_definitions})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  set(logit_objects ${logit_objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c src/*.cpp)
list(FILTER sources EXCLUDE REGEX "^src/base/os/${other_system}/")
set(kernel_sources ${sources})
list(FILTER sources EXCLUDE REGEX "^src/(cli|kernel)/")
list(FILTER kernel_sources INCLUDE REGEX "^src/kernel/")
list(REMOVE_ITEM kernel_sources src/kernel/dispatch.c)
logit_add_objects(logit_core ${sources} src/kernel/dispatch.c)
target_link_libraries(logit_core PRIVATE FastFloat::fast_float)

# Each kernel file is compiled once for each instruction set in src/kernel/dispatch.h.
include(CheckCSourceCompiles)
check_c_source_compiles("int main(void) { return __x86_64__; }" LOGIT_X86_64)
set(instruction_sets baseline)
if(LOGIT_X86_64)
  list(APPEND instruction_sets avx2 avx512)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  # On Windows, gcc does not align the stack for wide vectors (its bug 54412).
  if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    target_compile_options(logit_flags INTERFACE -Wa,-muse-unaligned-vector-move)
  endif()
endif()
foreach(isa IN LISTS instruction_sets)
  logit_add_objects(logit_${isa} ${kernel_sources})
  target_compile_definitions(logit_${isa} PRIVATE LG_ISA=${isa})
  target_compile_options(logit_${isa} PRIVATE ${${isa}_flags})
endforeach()
# Source properties come last on the command line. Distros build with -O2, which does not unroll
# the register tiles.
set(kernel_options -ffp-contract=fast)
if(NOT LOGIT_SANITIZE)
  list(APPEND kernel_options $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()
# clang would turn the kernels' unrolled scalar loads into gathers, which are slower.
list(APPEND kernel_options $<$<C_COMPILER_ID:Clang,AppleClang>:-fno-slp-vectorize>)
set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS "${kernel_options}")

add_library(logit SHARED ${logit_objects})
add_library(logit_static STATIC ${logit_objects})
foreach(library logit logit_static)
  add_library(liblogit::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:logit_flags>
    PkgConfig::LOGIT_DEPENDENCIES Threads::Threads ${logit_libraries})
  # The C++ files use headers alone, so nothing needs the C++ runtime.
  set_target_properties(${library} PROPERTIES OUTPUT_NAME logit LINKER_LANGUAGE C)
endforeach()
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

if(WIN32)
  include(${CMAKE_CURRENT_LIST_DIR}/Windows.cmake)
  return()
endif()

# macOS's linker exports the visible symbols, and refuses undefined ones, unasked.
if(NOT APPLE)
  set(version_script ${PROJECT_SOURCE_DIR}/cmake/liblogit.map)
  target_link_options(logit PRIVATE LINKER:--version-script=${version_script})
  set_target_properties(logit PROPERTIES LINK_DEPENDS ${version_script})
  if(NOT (LOGIT_SANITIZE OR CMAKE_C_FLAGS MATCHES "-fsanitize")) # clang leaves theirs to the program.
    target_link_options(logit PRIVATE LINKER:--no-undefined)
  endif()
endif()
if(NOT SKBUILD) # A wheel cannot hold the symbolic links of a versioned library.
  set_target_properties(logit PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
