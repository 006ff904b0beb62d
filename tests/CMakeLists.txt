# Three kinds of test, each found by its place. The folder below the kind is its CTest label.
#   unit/AREA/NAME.c      a cmocka program, with any further sources in unit/AREA/NAME/
#   ir/AREA/NAME.ll       IR with `; RUN:` lines (see run-ir-test)
#   scripts/AREA/NAME.sh  a script that uses the command (see common.sh); exit 77 skips
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(assay_test file)
  string(REGEX REPLACE "\\.[a-z]+$" "" name ${file})
  string(REGEX REPLACE "^[^/]+/([^/]+)/.*" "\\1" area ${file})
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS ${area} SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "ASSAY_BUILD=${PROJECT_BINARY_DIR};ASSAY_ROOT=${PROJECT_SOURCE_DIR};ASSAY_SANITIZE=${ASSAY_SANITIZE}")
endfunction()

file(GLOB units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*/*.c)
foreach(file ${units})
  string(REGEX REPLACE "^unit/(.*)/(.*)\\.c$" "test_\\1_\\2" program ${file})
  string(REGEX REPLACE "\\.c$" "/*.c" folder ${file})
  file(GLOB parts CONFIGURE_DEPENDS ${folder})
  add_executable(${program} ${file} ${parts})
  target_link_libraries(${program} PRIVATE harness host PkgConfig::CMOCKA Threads::Threads)
  assay_test(${file} ${program})
endforeach()
target_link_libraries(test_trace_scripts PRIVATE tracevm_language)

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ir/*/*.ll)
foreach(file ${cases})
  assay_test(${file} bash ${CMAKE_CURRENT_SOURCE_DIR}/run-ir-test ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} scripts/*/*.sh)
foreach(file ${scripts})
  assay_test(${file} bash ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
