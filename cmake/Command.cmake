# The logit command.

pkg_check_modules(LOGIT_JANSSON REQUIRED IMPORTED_TARGET jansson)
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/system_${other_system}\\.c$")
add_executable(logit_command ${command_sources})
set_target_properties(logit_command PROPERTIES OUTPUT_NAME logit)
target_link_libraries(logit_command PRIVATE
  liblogit::logit logit_formats logit_flags PkgConfig::LOGIT_JANSSON Threads::Threads)

# The readers of Stata, SPSS, SAS, Excel and gzip files. ReadStat has no pkg-config module in Debian.
add_library(logit_formats OBJECT src/cli/formats/buffer.c src/cli/formats/formats.c)
target_link_libraries(logit_formats PRIVATE liblogit::logit logit_flags m)
if(LOGIT_FILE_FORMATS)
  pkg_check_modules(LOGIT_ARCHIVES IMPORTED_TARGET zlib minizip expat)
  find_path(LOGIT_READSTAT_HEADERS readstat.h)
  find_library(LOGIT_READSTAT readstat)
  if(LOGIT_ARCHIVES_FOUND AND LOGIT_READSTAT_HEADERS AND LOGIT_READSTAT)
    file(GLOB format_sources CONFIGURE_DEPENDS src/cli/formats/*.c)
    set_property(TARGET logit_formats PROPERTY SOURCES ${format_sources})
    target_compile_definitions(logit_formats PRIVATE LOGIT_FILE_FORMATS)
    target_include_directories(logit_formats PRIVATE ${LOGIT_READSTAT_HEADERS})
    target_link_libraries(logit_formats PRIVATE PkgConfig::LOGIT_ARCHIVES ${LOGIT_READSTAT})
  elseif(LOGIT_FILE_FORMATS STREQUAL AUTO)
    message(STATUS "The command will read only CSV: it needs ReadStat, zlib, minizip and Expat for more")
  else()
    message(FATAL_ERROR "LOGIT_FILE_FORMATS needs ReadStat, zlib, minizip and Expat")
  endif()
endif()
