# The language is a library of its own, so that tests can give it another platform.
add_library(tracevm_language OBJECT
  tracevm/interpret.c tracevm/parse.c tracevm/record.c tracevm/values.c)
target_link_libraries(tracevm_language PRIVATE assay::assay)
add_executable(tracevm tracevm/main.c tracevm/platform.c)
target_link_libraries(tracevm PRIVATE tracevm_language assay::assay)
set_target_properties(tracevm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
