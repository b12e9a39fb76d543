# The one file that a Python wheel takes from this build: liblogit/liblogit.so.

if(LOGIT_USE_SYSTEM_LIBRARY)
  # An empty library that needs the system's. So the loader finds that by its soname, and a
  # distribution's tools see the dependency.
  find_package(liblogit ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} CONFIG REQUIRED)
  file(WRITE ${PROJECT_BINARY_DIR}/link.c "typedef int nothing;\n")
  add_library(logit SHARED ${PROJECT_BINARY_DIR}/link.c)
  target_link_libraries(logit PRIVATE liblogit::logit)
  target_link_options(logit PRIVATE LINKER:--no-as-needed)
else()
  include(cmake/Library.cmake)
endif()

# It remembers any library that came from outside the loader's own directories.
set_target_properties(logit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS logit LIBRARY DESTINATION liblogit)
