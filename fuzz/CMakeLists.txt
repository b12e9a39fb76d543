# Each .c file is a libFuzzer target, fuzz_NAME, which scripts/fuzz builds and runs. It links the
# static library, so it can reach private functions.

file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  if(LOGIT_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source}) # compiled only, so that it keeps up with the code
  endif()
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz_${name} PRIVATE liblogit::logit_static logit_flags)
endforeach()
target_link_libraries(fuzz_formats PRIVATE logit_formats)
