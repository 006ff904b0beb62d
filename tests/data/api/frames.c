/* Calls back through two JIT functions. As C it counts frames there, and as C++ it throws. */
#include <assay/assay.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char text[] = "declare i64 @callback(i64)\n"
                           "define i64 @jit_inner(i64 %x) {\n"
                           "  %y = call i64 @callback(i64 %x)\n"
                           "  %z = mul i64 %y, %x\n"
                           "  ret i64 %z\n"
                           "}\n"
                           "define i64 @jit_outer(i64 %x) {\n"
                           "  %y = call i64 @jit_inner(i64 %x)\n"
                           "  %z = add i64 %y, %x\n"
                           "  ret i64 %z\n"
                           "}\n";

static int64_t callback(int64_t x)
{
#ifdef __cplusplus
    throw x;
#else
    void *frames[32];
    return backtrace(frames, 32) - x;
#endif
}

int main(void)
{
    AssayModule *module = assay_module_parse(text, strlen(text));
    assay_bind(module, "callback", (AssayFunction)callback);
    AssayCode *earlier = assay_compile(module), *code = assay_compile(module);
    assay_code_free(earlier);
    int64_t (*outer)(int64_t) = (int64_t(*)(int64_t))assay_function(code, "jit_outer");
#ifdef __cplusplus
    try {
        outer(7);
    } catch (int64_t x) {
        printf("caught %d\n", (int)x);
    }
#else
    int more = (int)(outer(1) - callback(0));
    printf("%d more frames\n%ld %lx\n", more, (long)getpid(), (unsigned long)outer);
#endif
    assay_code_free(code);
    assay_module_free(module);
}
