# Turns the rules files into C, and sets `generated_rules` to the files that it makes.
# The generator runs during the build, so the build machine's own compiler makes it, whatever
# compiler and flags libassay itself gets.
find_program(ASSAY_HOST_CC NAMES cc gcc clang clang-19 clang-14 NO_CMAKE_FIND_ROOT_PATH REQUIRED
  DOC "A C compiler for programs that run during the build")

set(rules ${CMAKE_CURRENT_LIST_DIR})
file(GLOB generator_sources CONFIGURE_DEPENDS
  ${rules}/generate/*.c ${rules}/language/*.c ${rules}/rule.c ${rules}/../ir/op.c
  ${rules}/../ir/float_format.c ${rules}/../support/*.c)
file(GLOB generator_headers
  ${rules}/generate/*.h ${rules}/language/*.h ${rules}/rule.h ${rules}/match.h
  ${rules}/../ir/op.h ${rules}/../ir/ops.def ${rules}/../ir/type.h
  ${rules}/../ir/float_format.h ${rules}/../ir/float_formats.def ${rules}/../support/*.h)
set(generator ${CMAKE_CURRENT_BINARY_DIR}/generate-matcher)
add_custom_command(OUTPUT ${generator}
  COMMAND ${ASSAY_HOST_CC} -std=c11 -D_GNU_SOURCE -I${rules}/../.. ${generator_sources}
    -o ${generator}
  DEPENDS ${generator_sources} ${generator_headers}
  COMMENT "Building the matcher generator"
  VERBATIM)

# Where several rules match, the first wins, so the files are listed in order.
set(rule_files algebra bits shifts compare casts select division floats addresses phi ranges)
list(TRANSFORM rule_files REPLACE "(.+)" "${rules}/book/\\1.rules")
set(generated_rules
  ${CMAKE_CURRENT_BINARY_DIR}/rule_matcher.c ${CMAKE_CURRENT_BINARY_DIR}/rule_sources.c)
add_custom_command(OUTPUT ${generated_rules}
  COMMAND ${generator} ${generated_rules} ${rule_files}
  DEPENDS ${generator} ${rule_files}
  COMMENT "Generating the matcher"
  VERBATIM)
