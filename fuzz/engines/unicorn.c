#include "fuzz/engines/unicorn.h"

#include <dlfcn.h>
#include <string.h>

static bool bind(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address;
}

bool unicorn_load(Unicorn *unicorn, Diagnostic *error)
{
    void *library = dlopen("libunicorn.so.2", RTLD_LAZY);
    bool loaded = library;
#define X(name) loaded = loaded && bind(library, "uc_" #name, &unicorn->name);
    EACH_UNICORN_FUNCTION(X)
#undef X
    return loaded || diagnose(error, 0, 0, "the emulated engines need the package libunicorn2: %s",
                              dlerror());
}
