/* Helpers for what is only defined in a fixed pattern of several instructions, such as va_start or
 * a landing pad. They are written as text, and called like any other helper.
 *
 * Each defines `i64 @$(i64 %x, i64 %y)`, where $ stands for a fresh name. `[[a|b]]` is one of its
 * alternatives, and ^ is a constant of 64 bits. */
#include "fuzz/generate/generator.h"

#include "optimizer/ir/import.h"
#include "optimizer/ir/text/read.h"

#include <inttypes.h>
#include <string.h>

typedef enum Audience {
    FOR_ALL,
    NOT_FOR_LLC,   /* we cannot load what an outside back end makes of it */
    FOR_CAMPAIGNS, /* a whole program would print something else with the real library */
    FOR_X87,       /* as the last, in a program that may use x86_fp80 */
    FOR_OPT,       /* our own passes and back ends leave such a function alone */
} Audience;

#define BEGIN "define internal i64 @$(i64 %x, i64 %y) [[||noinline]] {\n"
#define OPERATION "[[add|sub|xor|mul]]"
#define STRING(text, size) "@$.text = private constant [" #size " x i8] c\"" text "\\00\"\n"

/* Passes a va_list to `call`, which gives %n and may write to %out. */
#define VARIADIC(declaration, call) \
    STRING("%lx %d %a", 10) \
    "@stdout = external global ptr\n" declaration "\n" \
    "define internal i64 @$.inner(i32 %count, ...) {\n" \
    "%list = alloca [4 x i64], align 8  %copy = alloca [4 x i64], align 8\n" \
    "%out = alloca [10 x i64], align 8  store i64 0, ptr %out\n" \
    "%file = load ptr, ptr @stdout\n" \
    "call void @llvm.va_start(ptr %list)  call void @llvm.va_copy(ptr %copy, ptr %list)\n" \
    "%n = call i32 " call "ptr @$.text, ptr [[%list|%copy]])\n" \
    "call void @llvm.va_end(ptr %copy)  call void @llvm.va_end(ptr %list)\n" \
    "%r = load i64, ptr %out  ret i64 %r }\n" BEGIN \
    "%i = trunc i64 %y to i32  %d = sitofp i32 %i to double\n" \
    "%r = call i64 (i32, ...) @$.inner(i32 3, i64 %x, i32 %i, double %d)  ret i64 %r }"

/* An index of 0 to 255 into the table that `function` points to. */
#define CTYPE(function, type) \
    "declare ptr @" function "()\n" BEGIN "%at = call ptr @" function "()\n" \
    "%table = load ptr, ptr %at  %i = and i64 %x, 255\n" \
    "%p = getelementptr " type ", ptr %table, i64 %i  %v = load " type ", ptr %p\n" \
    "%r = zext " type " %v to i64  ret i64 %r }"

/* `object` makes %p, the start of %size bytes. Whatever the answers are, they must be bounds. */
#define OBJECT_SIZE(object, release) \
    "@$.v = internal global [5 x i64] zeroinitializer\n" \
    "declare ptr @malloc(i64) [[|allocsize(0)]]\ndeclare ptr @calloc(i64, i64) " \
    "[[|allocsize(0,1)]]\n" \
    "declare ptr @realloc(ptr, i64)\ndeclare ptr @aligned_alloc(i64, i64)\n" \
    "declare void @free(ptr)\n" BEGIN object \
    "%i = [[and i64 %x, 15|add i64 0, 0|add i64 8, 0|add i64 24, 0]]\n" \
    "%q = getelementptr i8, ptr %p, i64 %i  %rest = sub i64 %size, %i\n" \
    "%most = call i64 @llvm.objectsize.i64.p0(ptr %q, i1 false, i1 [[false|true]], " \
    "i1 [[false|true]])\n" \
    "%least = call i64 @llvm.objectsize.i64.p0(ptr %q, i1 true, i1 true, i1 [[false|true]])\n" \
    "%above = icmp uge i64 %most, %rest  %below = icmp ule i64 %least, %rest\n" release \
    " %both = and i1 %above, %below  %r = select i1 %both, i64 %x, i64 %y  ret i64 %r }"

static const struct {
    Audience audience;
    uint8_t since; /* the first LLVM that reads it */
    const char *text;
} templates[] = {
    {NOT_FOR_LLC, 16,
     "@$.v = [[internal|]] thread_local global i64 ^\n" BEGIN
     "%p = call ptr @llvm.threadlocal.address.p0(ptr @$.v)  %old = load i64, ptr %p\n"
     "%new = " OPERATION " i64 %old, %x  store i64 %new, ptr %p  ret i64 %old }"},
    {FOR_ALL, 15,
     "@$.a = private constant i64 ^\n@$.b = private constant i64 ^\n"
     "@$.table = private constant [2 x i32] [\n"
     "i32 trunc (i64 sub (i64 ptrtoint (ptr @$.a to i64), i64 ptrtoint (ptr @$.table to i64)) to "
     "i32),\n"
     "i32 trunc (i64 sub (i64 ptrtoint (ptr @$.b to i64), i64 ptrtoint (ptr @$.table to i64)) to "
     "i32)]\n" BEGIN "%low = trunc i64 %x to i32  %at = and i32 %low, 4\n"
     "%p = call ptr @llvm.load.relative.i32(ptr @$.table, i32 [[%at|0|4]])\n"
     "%r = load i64, ptr %p  ret i64 %r }"},
    {FOR_CAMPAIGNS, 15,
     "define internal i64 @$(i64 %x, i64 %y) noinline {\n"
     "%p = call ptr [[@llvm.frameaddress.p0|@llvm.returnaddress]](i32 0)\n"
     "%is = icmp ne ptr %p, null  %r = select i1 %is, i64 %x, i64 %y  ret i64 %r }"},
    {FOR_ALL, 15,
     BEGIN "%a = alloca [2 x i64], align 16  %b = getelementptr i64, ptr %a, i64 1\n"
           "store i64 %x, ptr %a  store i64 %y, ptr %b\n"
           "%n = ptrtoint ptr %a to i64  %step = and i64 %x, 8  %m = [[add|or|xor]] i64 %n, %step\n"
           "%p = inttoptr i64 %m to ptr  store i64 ^, ptr %p\n"
           "%r = load i64, ptr [[%a|%b]]  ret i64 %r }"},
    {FOR_ALL, 17,
     BEGIN
     "%a = alloca [4 x i64], align 32  %b = alloca i8  %i = and i64 %x, 2\n"
     "%p = getelementptr i64, ptr %a, i64 %i\n"
     "call void @llvm.assume(i1 true) [ [[\"align\"(ptr %p, i64 16)|\"align\"(ptr %a, i64 32)|"
     "\"nonnull\"(ptr %p)|\"dereferenceable\"(ptr %p, i64 16)|\"noundef\"(i64 %i)|\"cold\"()|"
     "\"dereferenceable_or_null\"(ptr %p, i64 8)|\"separate_storage\"(ptr %p, ptr %b)]] ]\n"
     "store i64 %y, ptr %p  %n = ptrtoint ptr %p to i64  %low = and i64 %n, [[15|31]]\n"
     "%v = load i64, ptr %p  %r = add i64 %v, %low  ret i64 %r }"},
    {FOR_ALL, 15,
     BEGIN "%a = alloca i64  store i64 %x, ptr %a\n"
           "%start = call ptr @llvm.invariant.start.p0(i64 8, ptr %a)  %old = load i64, ptr %a\n"
           "[[|call void @llvm.sideeffect()]]\n"
           "call void @llvm.invariant.end.p0(ptr %start, i64 8, ptr %a)  store i64 %y, ptr %a\n"
           "%new = load i64, ptr %a  %r = " OPERATION " i64 %old, %new  ret i64 %r }"},
    {FOR_ALL, 19,
     "@$.table = internal [[global|constant]] [4 x i64] [i64 ^, i64 ^, i64 ^, i64 ^]\n" BEGIN
     "%i = and i64 %x, 1\n"
     "%p = getelementptr i64, ptr getelementptr inrange([[0|-8]], 16) (i8, ptr @$.table, i64 8), "
     "i64 %i\n"
     "%r = load i64, ptr %p  ret i64 %r }"},
    /* The scopes hold within one call, and not from one call to the next. */
    {FOR_ALL, 15,
     "define internal i64 @$.inner(ptr %p, ptr %q, i64 %v) {\n"
     "call void @llvm.experimental.noalias.scope.decl(metadata !2)\n"
     "store i64 %v, ptr %p, !alias.scope !2  %r = load i64, ptr %q, !noalias !2  ret i64 %r "
     "}\n" BEGIN "%a = alloca i64  %b = alloca i64  store i64 ^, ptr %b\n"
     "%first = call i64 @$.inner(ptr %a, ptr %b, i64 %x)\n"
     "%second = call i64 @$.inner(ptr %b, ptr %a, i64 %y)\n"
     "%r = " OPERATION " i64 %first, %second  ret i64 %r }\n"
     "!0 = distinct !{!0, !\"$\"}\n!1 = distinct !{!1, !0}\n!2 = !{!1}"},
    {FOR_ALL, 16,
     "define internal i64 @$.inner(i64 %x) speculatable nounwind willreturn memory(none) "
     "[[|noinline]] {\n"
     "%r = " OPERATION " i64 %x, ^  ret i64 %r }\n" BEGIN
     "%c = icmp [[ult|slt|eq]] i64 %x, %y  br i1 %c, label %call, label %skip\n"
     "call: %v = call i64 @$.inner(i64 %y)  ret i64 %v\nskip: ret i64 %x }"},
    {FOR_ALL, 15,
     "define internal void @$.inner(ptr sret([3 x i64]) align 8 %p, i64 %x) [[|noinline]] {\n"
     "store [3 x i64] [i64 ^, i64 ^, i64 ^], ptr %p  store i64 %x, ptr %p  ret void }\n" BEGIN
     "%a = alloca [3 x i64], align 8\n"
     "call void @$.inner(ptr sret([3 x i64]) align 8 %a, i64 %y)  %i = and i64 %x, 2\n"
     "%p = getelementptr i64, ptr %a, i64 %i  %r = load i64, ptr %p  ret i64 %r }"},
    /* A callback that is called in a loop, perhaps after being handed on. */
    {FOR_ALL, 15,
     "define internal i64 @$.one(i64 %a, i64 %b) { %r = " OPERATION " i64 %a, %b  ret i64 %r }\n"
     "define internal i64 @$.two(i64 %a, i64 %b) { %r = " OPERATION " i64 %b, ^  ret i64 %r }\n"
     "define [[internal|]] i64 @$.fold(ptr %f, i64 %x) noinline {\nentry: br label %loop\n"
     "loop: %i = phi i64 [0, %entry], [%n, %loop]  %v = phi i64 [%x, %entry], [%w, %loop]\n"
     "%w = call i64 %f(i64 %i, i64 %v)  %n = add i64 %i, 1  %c = icmp ult i64 %n, 3\n"
     "br i1 %c, label %loop, label %done\ndone: ret i64 %w }\n"
     "define internal i64 @$.on(ptr %f, i64 %x) [[|noinline]] {\n"
     "%r = call i64 @$.fold(ptr %f, i64 %x)  ret i64 %r }\n"
     "define internal i64 @$.once(ptr %f, i64 %x) [[|noinline]] {\n"
     "%r = call i64 %f(i64 %x, i64 ^)  ret i64 %r }\n" BEGIN
     "%a = call i64 @$.[[fold|on|once]](ptr @$.one, i64 %x)\n"
     "%b = call i64 @$.[[fold|on|once]](ptr @$.[[one|two]], i64 %y)\n"
     "%r = call i64 @$.[[fold|on]](ptr @$.two, i64 %a)  %s = xor i64 %r, %b  ret i64 %s }"},
    {FOR_ALL, 15,
     "@$.v = [[internal|]] global [2 x i64] [i64 ^, i64 ^]\n"
     "@$.same = [[internal|]] alias i64, [[ptr @$.v|getelementptr (i64, ptr @$.v, i64 1)]]\n" BEGIN
     "store i64 %x, ptr @$.v  store i64 %y, ptr @$.same  %r = load i64, ptr @$.v  ret i64 %r }"},
    {FOR_ALL, 15,
     "@$.labels = internal [[constant|global]] [3 x ptr] [ptr blockaddress(@$, %stop), "
     "ptr blockaddress(@$, %again), ptr blockaddress(@$, %[[stop|again]])]\n" BEGIN
     "entry: %code = and i64 %x, 255  %i = urem i64 %code, 3\n"
     "%slot = getelementptr ptr, ptr @$.labels, i64 %i  %first = load ptr, ptr %slot\n"
     "br label %jump\n"
     "jump: %to = phi ptr [%first, %entry], [ [[%next|blockaddress(@$, %stop)]], %again]\n"
     "%rest = phi i64 [%code, %entry], [%less, %again]  %v = phi i64 [%y, %entry], [%w, %again]\n"
     "indirectbr ptr %to, [label %stop, label %again]\n"
     "again: %w = " OPERATION " i64 %v, ^  %less = lshr i64 %rest, 2  %j = urem i64 %less, 3\n"
     "%at = getelementptr ptr, ptr @$.labels, i64 %j  %next = load ptr, ptr %at  br label %jump\n"
     "stop: ret i64 %v }"},
    {FOR_ALL, 15,
     BEGIN "%a = alloca i64  store i64 ^, ptr %a  %d = bitcast i64 %y to double\n"
           "%two = call {i64, double} asm [[sideeffect|]] \"\", \"=r,=r,0,1\"(i64 %x, double %d)\n"
           "%same = extractvalue {i64, double} %two, 1  %bits = bitcast double %same to i64\n"
           "call void asm sideeffect \"\", \"r,~{memory}\"([[ptr %a|i64 %x|double %d]])\n"
           "%p = call ptr asm \"\", \"=r,0\"(ptr @$)  %v = extractvalue {i64, double} %two, 0\n"
           "%r = " OPERATION " i64 %v, %bits  ret i64 %r }"},
    {FOR_X87, 15,
     "define internal {x86_fp80, x86_fp80} @$.inner(x86_fp80 %a, x86_fp80 %b) [[|noinline]] {\n"
     "%c = [[fadd|fsub|fmul]] x86_fp80 %a, %b  %s = insertvalue {x86_fp80, x86_fp80} poison, "
     "x86_fp80 %c, 0\n%t = insertvalue {x86_fp80, x86_fp80} %s, x86_fp80 %b, 1\n"
     "ret {x86_fp80, x86_fp80} %t }\n" BEGIN
     "%i = trunc i64 %x to i32  %w = sext i64 %y to i128  %f = sitofp i32 %i to float\n"
     "%d = uitofp i64 %y to double\n"
     "%a = [[fpext float %f|fpext double %d|sitofp i32 %i|uitofp i32 %i]] to x86_fp80\n"
     "%b = [[sitofp i64 %y|uitofp i64 %y|sitofp i128 %w]] to x86_fp80\n"
     "%two = call {x86_fp80, x86_fp80} @$.inner(x86_fp80 %a, x86_fp80 %b)\n"
     "%c = extractvalue {x86_fp80, x86_fp80} %two, [[0|1]]\n"
     "[[%n = fptrunc x86_fp80 %c to float  %m = fpext float %n to double|"
     "%m = fptrunc x86_fp80 %c to double|"
     "%q = fpext x86_fp80 %c to fp128  %m = fptrunc fp128 %q to double]]\n"
     "%bits = bitcast double %m to i64  %less = fcmp olt x86_fp80 %a, %b\n"
     "%r = select i1 %less, i64 %bits, i64 %x  ret i64 %r }"},
    {FOR_CAMPAIGNS, 15,
     OBJECT_SIZE("%a = alloca i64, i32 3  %c = icmp ult i64 %x, %y\n"
                 "%size = select i1 %c, i64 24, i64 40  br i1 %c, label %one, label %join\n"
                 "one: [[|store volatile i64 %x, ptr %a]] br label %join\n"
                 "join: %p = [[phi ptr [%a, %one], [@$.v, %0] |select i1 %c, ptr %a, ptr @$.v]]\n",
                 "")},
    {FOR_CAMPAIGNS, 15,
     OBJECT_SIZE("%odd = and i64 %y, [[0|1]]  %n = add i64 %odd, 3  %size = mul i64 %n, 8\n"
                 "%p = [[alloca i64, i64 %n|alloca i8, i64 %size]]\n",
                 "")},
    {FOR_CAMPAIGNS, 15,
     OBJECT_SIZE("%odd = and i64 %y, [[0|1]]  %n = add i64 %odd, 3  %size = mul i64 %n, 8\n"
                 "%p = call ptr [[@malloc(i64 %size)|@calloc(i64 %n, i64 8)|"
                 "@realloc(ptr null, i64 %size)|@aligned_alloc(i64 8, i64 %size)]]\n",
                 "call void @free(ptr %p)")},
    {FOR_CAMPAIGNS, 15,
     "define internal ptr @$.hidden(ptr %p) [[|noinline]] { ret ptr %p }\n" OBJECT_SIZE(
         "%a = alloca [3 x i64]  %size = add i64 24, 0  %p = call ptr @$.hidden(ptr %a)\n", "")},
    {FOR_CAMPAIGNS, 15,
     "declare ptr @__memcpy_chk(ptr, ptr, i64, i64)\ndeclare ptr @__memmove_chk(ptr, ptr, i64, "
     "i64)\ndeclare ptr @__memset_chk(ptr, i32, i64, i64)\n" BEGIN
     "%a = alloca [2 x i64]  %b = alloca [2 x i64]  store [2 x i64] zeroinitializer, ptr %a\n"
     "store [2 x i64] [i64 ^, i64 ^], ptr %b  %n = and i64 %x, 15  %byte = trunc i64 %y to i32\n"
     "%room = call i64 @llvm.objectsize.i64.p0(ptr %a, i1 false, i1 true, i1 [[false|true]])\n"
     "%p = call ptr [[@__memcpy_chk(ptr %a, ptr %b|@__memmove_chk(ptr %a, ptr %b|"
     "@__memset_chk(ptr %a, i32 %byte]], i64 [[%n|5|16]], i64 [[%room|16|-1]])\n"
     "%fixed = call i1 @llvm.is.constant.i64(i64 [[%n|7]])  %v = load i64, ptr %p\n"
     "%w = load i64, ptr %a  %r = select i1 %fixed, i64 %v, i64 %w  ret i64 %r }"},
    {FOR_OPT, 15,
     "define internal i64 @$.inner(i64 %x, i64 %y) [[|noinline]] {\n"
     "%r = " OPERATION " i64 %x, %y  ret i64 %r }\n" BEGIN
     "%r = musttail call i64 @$.inner(i64 [[%y|^]], i64 %x)  ret i64 %r }"},
    {FOR_OPT, 19,
     "@$.type = external constant ptr\n@$.state = global i64 0\n"
     "declare i32 @__gxx_personality_v0(...)\ndeclare i64 @$.outside(i64)\n"
     "define internal i64 @$(i64 %x, i64 %y) [[|noinline]] personality ptr @__gxx_personality_v0 "
     "{\n"
     "store i64 %y, ptr @$.state\n"
     "%r = invoke i64 @$.outside(i64 %x) to label %done unwind label %pad\n"
     "done: store i64 %r, ptr @$.state  ret i64 %r\n"
     "pad: %e = landingpad {ptr, i32} [[cleanup|]] catch ptr @$.type\n"
     "%kind = extractvalue {ptr, i32} %e, 1  %id = call i32 @llvm.eh.typeid.for.p0(ptr @$.type)\n"
     "%ours = icmp eq i32 %kind, %id  br i1 %ours, label %caught, label %on\n"
     "caught: ret i64 ^\non: resume {ptr, i32} %e }"},
    {FOR_CAMPAIGNS, 15, VARIADIC("declare i32 @vprintf(ptr, ptr)", "@vprintf(")},
    {FOR_CAMPAIGNS, 15, VARIADIC("declare i32 @vfprintf(ptr, ptr, ptr)", "@vfprintf(ptr %file, ")},
    {FOR_CAMPAIGNS, 15, VARIADIC("declare i32 @vsprintf(ptr, ptr, ptr)", "@vsprintf(ptr %out, ")},
    {FOR_CAMPAIGNS, 15,
     VARIADIC("declare i32 @vsnprintf(ptr, i64, ptr, ptr)",
              "@vsnprintf(ptr %out, i64 [[0|1|7|80]], ")},
    {FOR_CAMPAIGNS, 15,
     VARIADIC("declare i32 @__vprintf_chk(i32, ptr, ptr)", "@__vprintf_chk(i32 1, ")},
    {FOR_CAMPAIGNS, 15,
     VARIADIC("declare i32 @__vfprintf_chk(ptr, i32, ptr, ptr)",
              "@__vfprintf_chk(ptr %file, i32 1, ")},
    {FOR_CAMPAIGNS, 15,
     VARIADIC("declare i32 @__vsprintf_chk(ptr, i32, i64, ptr, ptr)",
              "@__vsprintf_chk(ptr %out, i32 [[0|1]], i64 [[80|-1]], ")},
    {FOR_CAMPAIGNS, 15,
     VARIADIC("declare i32 @__vsnprintf_chk(ptr, i64, i32, i64, ptr, ptr)",
              "@__vsnprintf_chk(ptr %out, i64 [[7|80]], i32 [[0|1]], i64 [[80|-1]], ")},
    {FOR_ALL, 15, CTYPE("__ctype_b_loc", "i16")},
    {FOR_ALL, 15, CTYPE("__ctype_tolower_loc", "i32")},
    {FOR_ALL, 15, CTYPE("__ctype_toupper_loc", "i32")},
    {FOR_CAMPAIGNS, 15,
     "declare ptr @__errno_location()\ndeclare double @sqrt(double)\n" BEGIN
     "%p = call ptr @__errno_location()  store i32 [[0|7]], ptr %p\n"
     "%d = sitofp i64 %x to double  %root = call double @sqrt(double %d)\n"
     "%e = load i32, ptr %p  %r = zext i32 %e to i64  ret i64 %r }"},
    {FOR_CAMPAIGNS, 15,
     STRING("NAME",
            5) "declare ptr @getenv(ptr)\ndeclare ptr @strerror(i32)\n" BEGIN
               "%p = call ptr [[@getenv(ptr @$.text)|@strerror(i32 2)]]\n"
               "%is = icmp eq ptr %p, null  %r = select i1 %is, i64 %x, i64 %y  ret i64 %r }"},
    {FOR_ALL, 15,
     "declare i32 @posix_memalign(ptr, i64, i64)\ndeclare void @free(ptr)\n" BEGIN
     "%cell = alloca ptr  %e = call i32 @posix_memalign(ptr %cell, i64 [[8|64]], i64 8)\n"
     "%p = load ptr, ptr %cell  store i64 %x, ptr %p  %r = load i64, ptr %p\n"
     "call void @free(ptr %p)  ret i64 %r }"},
    {FOR_ALL, 15,
     "declare void @qsort(ptr, i64, i64, ptr)\ndeclare ptr @bsearch(ptr, ptr, i64, i64, ptr)\n"
     "define internal i32 @$.order(ptr %p, ptr %q) {\n"
     "%a = load i64, ptr %p  %b = load i64, ptr %q  %less = icmp slt i64 %a, %b\n"
     "%more = icmp sgt i64 %a, %b  %one = zext i1 %more to i32\n"
     "%r = select i1 %less, i32 -1, i32 %one  ret i32 %r }\n" BEGIN
     "%a = alloca [3 x i64]  %key = alloca i64  store i64 %y, ptr %key\n"
     "store [3 x i64] [i64 0, i64 ^, i64 ^], ptr %a  store i64 %x, ptr %a\n"
     "call void @qsort(ptr %a, i64 3, i64 8, ptr @$.order)\n"
     "%p = call ptr @bsearch(ptr %key, ptr %a, i64 3, i64 8, ptr @$.order)\n"
     "%is = icmp ne ptr %p, null  %found = zext i1 %is to i64\n"
     "%v = load i64, ptr %a  %r = add i64 %v, %found  ret i64 %r }"},
};

static const char *choose_alternative(Generator *g, const char *list, const char **end)
{
    const char *close = strstr(list, "]]"), *chosen = list;
    uint32_t count = 1;
    for (const char *c = list; c < close; c++)
        if (*c == '|' && !below(g, ++count))
            chosen = c + 1;
    *end = close + strlen("]]");
    return arena_string(&g->arena, chosen, MIN(strcspn(chosen, "|"), (size_t)(close - chosen)));
}

static void expand(Generator *g, Text *out, const char *text, const char *name)
{
    for (const char *c = text; *c;) {
        if (strncmp(c, "[[", 2) == 0)
            expand(g, out, choose_alternative(g, c + 2, &c), name);
        else if (*c == '$')
            text_add(out, name), c++;
        else if (*c == '^')
            text_format(out, "%" PRId64, some_number(g, 64)), c++;
        else
            text_add_char(out, *c++);
    }
}

static bool suits(const Generator *g, Audience audience, uint32_t since)
{
    const GenerateOptions *options = g->options;
    if (options->dialect && options->dialect < since)
        return false;
    if (audience == NOT_FOR_LLC)
        return !(options->dialect && options->for_backend);
    if (audience == FOR_X87)
        return has(g, FEATURE_OTHER_FLOATS) && suits(g, FOR_CAMPAIGNS, since);
    return audience == FOR_ALL ||
           (!options->with_main &&
            (audience == FOR_CAMPAIGNS || (options->dialect && !options->for_backend)));
}

void add_template_helper(Generator *g)
{
    uint32_t row = below(g, COUNT_OF(templates));
    if (!suits(g, templates[row].audience, templates[row].since))
        return;
    const char *name = arena_format(&g->arena, "helper%u", g->helpers.count);
    Text text = {0};
    text_format(&text, "target datalayout = \"%s\"\n", g->m->layout_text);
    expand(g, &text, templates[row].text, name);
    Diagnostic error;
    Module *m = read_module(text.bytes, text.length, &error);
    if (!m)
        internal_error("template %u, line %u: %s", row, error.line, error.message);
    module_import(g->m, m, m);
    ARENA_PUSH(&g->arena, &g->helpers, (Helper){module_find(g->m, name), 1});
    module_free(m);
    text_free(&text);
}
