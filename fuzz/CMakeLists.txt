file(GLOB sources CONFIGURE_DEPENDS engines/*.c oracle/*.c generate/*.c reduce/*.c campaign/*.c)
add_library(harness STATIC ${sources})
target_link_libraries(harness PUBLIC smt libassay PkgConfig::UNICORN PkgConfig::CAPSTONE ${CMAKE_DL_LIBS})
# engines/contain.c turns a broken invariant into a finding.
target_link_options(harness INTERFACE LINKER:--wrap=internal_error LINKER:-u,__wrap_internal_error)
