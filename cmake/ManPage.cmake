# logit.1, from the help of the command that was just built.

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page: making it runs logit, so set CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()

set(man_script ${PROJECT_SOURCE_DIR}/cmake/man-page.sh)
add_custom_command(OUTPUT logit.1 DEPENDS logit_command logit ${man_script} VERBATIM
  COMMAND sh ${man_script} logit.1 ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:logit_command>)
add_custom_target(logit_man_page ALL DEPENDS logit.1)
install(FILES ${PROJECT_BINARY_DIR}/logit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
