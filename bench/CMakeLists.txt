add_executable(timer timers/timer.c timers/tasks.c)
target_link_libraries(timer PRIVATE liblogit::logit logit_flags m)

# For amdahl.py: the library, with threads that are simulated. Apple's linker has no --wrap.
if(NOT APPLE)
  add_library(simulated MODULE simulated_pool.c ${logit_objects})
  target_include_directories(simulated PRIVATE ../include ../src)
  target_link_libraries(simulated PRIVATE logit_flags PkgConfig::LOGIT_DEPENDENCIES
    Threads::Threads ${logit_libraries})
  target_link_options(simulated PRIVATE LINKER:--wrap=lg_parallel_for,--wrap=lg_parallel_reduce)
endif()

# Lets the R package link the library where it is built.
file(GENERATE OUTPUT liblogit.pc CONTENT "libdir=${PROJECT_BINARY_DIR}
Name: liblogit
Description: The build tree
Version: ${PROJECT_VERSION}
Cflags: -I${PROJECT_SOURCE_DIR}/include
Libs: -L${PROJECT_BINARY_DIR} -llogit
")
