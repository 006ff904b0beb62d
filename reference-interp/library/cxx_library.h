/* The parts of libstdc++ that a small C++ program links against, as IR to be linked with it: the
 * standard exceptions, the members of std::string that are not inline, and unformatted output to
 * std::cout and std::cerr. Throwing and catching are in machine/cxx_runtime.c. */
#ifndef ASSAY_INTERP_LIBRARY_CXX_LIBRARY_H
#define ASSAY_INTERP_LIBRARY_CXX_LIBRARY_H

#include "optimizer/ir/module.h"

/* For the target of `program`. NULL if that declares nothing of C++. */
Module *cxx_library_for(const Module *program);

#endif
