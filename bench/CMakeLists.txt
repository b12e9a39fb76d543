add_executable(timer timers/timer.c timers/tasks.c)
target_link_libraries(timer PRIVATE liblogit::logit logit_flags m)

# Lets the R package link the library where it is built.
file(GENERATE OUTPUT liblogit.pc CONTENT "libdir=${PROJECT_BINARY_DIR}
Name: liblogit
Description: The build tree
Version: ${PROJECT_VERSION}
Cflags: -I${PROJECT_SOURCE_DIR}/include
Libs: -L${PROJECT_BINARY_DIR} -llogit
")
