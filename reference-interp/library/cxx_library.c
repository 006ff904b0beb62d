/* The layouts are those of libstdc++'s 64-bit ABI since GCC 5. In a template, $1 and $2 stand for
 * its arguments, and $S for the mangled name of std::string. */
#include "reference-interp/library/cxx_library.h"

#include "optimizer/ir/text/read.h"

#include <string.h>

static const char common[] =
    "@_ZTVN10__cxxabiv120__si_class_type_infoE = external global [0 x ptr]\n"
    "@stdout = external global ptr\n"
    "@stderr = external global ptr\n"
    "declare ptr @malloc(i64)\n"
    "declare void @free(ptr)\n"
    "declare ptr @strdup(ptr)\n"
    "declare i64 @strlen(ptr)\n"
    "declare i64 @fwrite(ptr, i64, i64, ptr)\n"
    "declare i32 @fprintf(ptr, ptr, ...)\n"
    "declare i32 @vsnprintf(ptr, i64, ptr, ptr)\n"
    "declare ptr @_Znwm(i64)\n"
    "declare void @_ZdlPv(ptr)\n"
    "declare ptr @__cxa_allocate_exception(i64)\n"
    "declare void @__cxa_throw(ptr, ptr, ptr)\n"
    "declare void @\"formatted output to a std::ostream\"()\n"
    "$D i32 @__cxa_guard_acquire(ptr %g) {\n"
    "  %done = load i8, ptr %g\n  %first = icmp eq i8 %done, 0\n"
    "  %r = zext i1 %first to i32\n  ret i32 %r\n}\n"
    "$D void @__cxa_guard_release(ptr %g) {\n  store i8 1, ptr %g\n  ret void\n}\n"
    "$D void @__cxa_guard_abort(ptr %g) {\n  ret void\n}\n"
    "$D void @_ZNSt8ios_base4InitC1Ev(ptr %this) {\n  ret void\n}\n"
    "$D void @_ZNSt8ios_base4InitD1Ev(ptr %this) {\n  ret void\n}\n";

/* Exceptions. $1 is a class, and $2 its base. */

static const char any_class[] =
    "@_ZTS$1 = linkonce_odr constant [1 x i8] zeroinitializer\n"
    "@_ZTV$1 = linkonce_odr constant [5 x ptr] [ptr null, ptr @_ZTI$1, ptr @_ZN$1D1Ev,"
    " ptr @_ZN$1D0Ev, ptr @_ZNK$14whatEv]\n"
    "$D void @_ZN$1D1Ev(ptr %this) {\n  call void @_ZN$1D2Ev(ptr %this)\n  ret void\n}\n"
    "$D void @_ZN$1D0Ev(ptr %this) {\n  call void @_ZN$1D2Ev(ptr %this)\n"
    "  call void @_ZdlPv(ptr %this)\n  ret void\n}\n";

static const char root_class[] =
    "@_ZTI$1 = linkonce_odr constant [2 x ptr] [ptr null, ptr @_ZTS$1]\n";

static const char derived_class[] =
    "@_ZTI$1 = linkonce_odr constant [3 x ptr] [ptr getelementptr (ptr,"
    " ptr @_ZTVN10__cxxabiv120__si_class_type_infoE, i64 2), ptr @_ZTS$1, ptr @_ZTI$2]\n";

/* Here $2 is what what() says, after its length. */
static const char plain_class[] =
    "@what.$1 = private constant $2\n"
    "$D ptr @_ZNK$14whatEv(ptr %this) {\n  ret ptr @what.$1\n}\n"
    "$D void @_ZN$1D2Ev(ptr %this) {\n  ret void\n}\n"
    "define private void @make.$1(ptr %this, ptr %text) {\n"
    "  store ptr getelementptr (ptr, ptr @_ZTV$1, i64 2), ptr %this\n  ret void\n}\n";

static const char message_class[] =
    "$D ptr @_ZNK$14whatEv(ptr %this) {\n"
    "  %field = getelementptr ptr, ptr %this, i64 1\n  %text = load ptr, ptr %field\n"
    "  ret ptr %text\n}\n"
    "$D void @_ZN$1D2Ev(ptr %this) {\n"
    "  %text = call ptr @_ZNK$14whatEv(ptr %this)\n  call void @free(ptr %text)\n  ret void\n}\n"
    "define private void @make.$1(ptr %this, ptr %text) {\n"
    "  store ptr getelementptr (ptr, ptr @_ZTV$1, i64 2), ptr %this\n"
    "  %field = getelementptr ptr, ptr %this, i64 1\n  %copy = call ptr @strdup(ptr %text)\n"
    "  store ptr %copy, ptr %field\n  ret void\n}\n";

/* Here $2 tells the two kinds of constructor apart. */
static const char constructors[] =
    "$D void @_ZN$1C$2EPKc(ptr %this, ptr %text) {\n"
    "  call void @make.$1(ptr %this, ptr %text)\n  ret void\n}\n"
    "$D void @_ZN$1C$2ERKN$SE(ptr %this, ptr %string) {\n  %text = load ptr, ptr %string\n"
    "  call void @make.$1(ptr %this, ptr %text)\n  ret void\n}\n"
    "$D void @_ZN$1C$2ERKS_(ptr %this, ptr %other) {\n"
    "  %text = call ptr @_ZNK$14whatEv(ptr %other)\n"
    "  call void @make.$1(ptr %this, ptr %text)\n  ret void\n}\n";

static const char any_thrower[] =
    "define private void @throw.$1(ptr %text) {\n"
    "  %object = call ptr @__cxa_allocate_exception(i64 16)\n"
    "  call void @make.$1(ptr %object, ptr %text)\n"
    "  call void @__cxa_throw(ptr %object, ptr @_ZTI$1, ptr @_ZN$1D1Ev)\n  unreachable\n}\n";

/* Here $2 is the function's name. */
static const char plain_thrower[] =
    "$D void @$2() {\n  call void @throw.$1(ptr null)\n  unreachable\n}\n";
static const char message_thrower[] =
    "$D void @$2(ptr %text) {\n  call void @throw.$1(ptr %text)\n  unreachable\n}\n";
static const char formatting_thrower[] =
    "$D void @_ZSt24__throw_out_of_range_fmtPKcz(ptr %format, ...) {\n"
    "  %list = alloca [4 x ptr]\n  %text = alloca [512 x i8]\n"
    "  call void @llvm.va_start(ptr %list)\n"
    "  call i32 @vsnprintf(ptr %text, i64 512, ptr %format, ptr %list)\n"
    "  call void @throw.St12out_of_range(ptr %text)\n  unreachable\n}\n";

static const struct {
    const char *name;
    const char *base;
    const char *what; /* NULL if it holds a message */
    const char *thrower;
} classes[] = {
    {"St9exception", NULL, "std::exception"},
    {"St9bad_alloc", "St9exception", "std::bad_alloc", "_ZSt17__throw_bad_allocv"},
    {"St8bad_cast", "St9exception", "std::bad_cast", "__cxa_bad_cast"},
    {"St17bad_function_call", "St9exception", "bad_function_call",
     "_ZSt25__throw_bad_function_callv"},
    {"St20bad_array_new_length", "St9bad_alloc", "std::bad_array_new_length",
     "_ZSt28__throw_bad_array_new_lengthv"},
    {"St11logic_error", "St9exception", NULL, "_ZSt19__throw_logic_errorPKc"},
    {"St12domain_error", "St11logic_error"},
    {"St16invalid_argument", "St11logic_error", NULL, "_ZSt24__throw_invalid_argumentPKc"},
    {"St12length_error", "St11logic_error", NULL, "_ZSt20__throw_length_errorPKc"},
    {"St12out_of_range", "St11logic_error", NULL, "_ZSt20__throw_out_of_rangePKc"},
    {"St13runtime_error", "St9exception", NULL, "_ZSt21__throw_runtime_errorPKc"},
    {"St11range_error", "St13runtime_error"},
    {"St14overflow_error", "St13runtime_error"},
    {"St15underflow_error", "St13runtime_error"},
};

/* A string is {data, length, 16 local bytes or else the capacity}. Every edit goes through
 * `splice`, which builds the result aside, since the new text may be part of the old. */
static const char strings[] =
    "$D ptr @_ZN$S9_M_createERmm(ptr %s, ptr %wanted, i64 %old) {\n"
    "  %n = load i64, ptr %wanted\n  %twice = shl i64 %old, 1\n  %grows = icmp ugt i64 %n, %old\n"
    "  %ample = call i64 @llvm.umax.i64(i64 %n, i64 %twice)\n"
    "  %room = select i1 %grows, i64 %ample, i64 %n\n  store i64 %room, ptr %wanted\n"
    "  %bytes = add i64 %room, 1\n  %data = call ptr @_Znwm(i64 %bytes)\n  ret ptr %data\n}\n"
    "$D void @_ZN$S7reserveEm(ptr %s, i64 %n) {\n"
    "  %wanted = alloca i64\n  %old = load ptr, ptr %s\n  %local = getelementptr i8, ptr %s, i64 "
    "16\n"
    "  %is_local = icmp eq ptr %old, %local\n  br i1 %is_local, label %check, label %heap\n"
    "heap:\n  %stored = load i64, ptr %local\n  br label %check\n"
    "check:\n  %room = phi i64 [ 15, %0 ], [ %stored, %heap ]\n  %fits = icmp ule i64 %n, %room\n"
    "  br i1 %fits, label %done, label %grow\n"
    "grow:\n  store i64 %n, ptr %wanted\n"
    "  %new = call ptr @_ZN$S9_M_createERmm(ptr %s, ptr %wanted, i64 %room)\n"
    "  %length = call i64 @length(ptr %s)\n  %bytes = add i64 %length, 1\n"
    "  call void $M(ptr %new, ptr %old, i64 %bytes, i1 false)\n  store ptr %new, ptr %s\n"
    "  %got = load i64, ptr %wanted\n  store i64 %got, ptr %local\n"
    "  %spent = select i1 %is_local, ptr null, ptr %old\n  call void @_ZdlPv(ptr %spent)\n"
    "  br label %done\ndone:\n  ret void\n}\n"
    "$D void @_ZN$S10_M_disposeEv(ptr %s) {\n"
    "  %data = load ptr, ptr %s\n  %local = getelementptr i8, ptr %s, i64 16\n"
    "  %is_local = icmp eq ptr %data, %local\n  %spent = select i1 %is_local, ptr null, ptr %data\n"
    "  call void @_ZdlPv(ptr %spent)\n  ret void\n}\n"
    "$D void @_ZN$SD1Ev(ptr %s) {\n  call void @_ZN$S10_M_disposeEv(ptr %s)\n  ret void\n}\n"
    "$D void @_ZN$SD2Ev(ptr %s) {\n  call void @_ZN$S10_M_disposeEv(ptr %s)\n  ret void\n}\n"
    "define private i64 @length(ptr %s) {\n"
    "  %field = getelementptr i8, ptr %s, i64 8\n  %n = load i64, ptr %field\n  ret i64 %n\n}\n"
    "define private ptr @splice(ptr %s, i64 %at, i64 %cut, ptr %text, i64 %n, i8 %filler) {\n"
    "  %length = call i64 @length(ptr %s)\n  %resume = add i64 %at, %cut\n"
    "  %rest = sub i64 %length, %resume\n  %tail = add i64 %n, %rest\n  %bytes = add i64 %tail, 1\n"
    "  %aside = call ptr @malloc(i64 %bytes)\n"
    "  call void @llvm.memset.p0.i64(ptr %aside, i8 %filler, i64 %n, i1 false)\n"
    "  %given = icmp ne ptr %text, null\n  %copied = select i1 %given, i64 %n, i64 0\n"
    "  call void $M(ptr %aside, ptr %text, i64 %copied, i1 false)\n"
    "  %old = load ptr, ptr %s\n  %from = getelementptr i8, ptr %old, i64 %resume\n"
    "  %to = getelementptr i8, ptr %aside, i64 %n\n"
    "  call void $M(ptr %to, ptr %from, i64 %rest, i1 false)\n"
    "  %end = getelementptr i8, ptr %aside, i64 %tail\n  store i8 0, ptr %end\n"
    "  %total = add i64 %at, %tail\n  call void @_ZN$S7reserveEm(ptr %s, i64 %total)\n"
    "  %data = load ptr, ptr %s\n  %place = getelementptr i8, ptr %data, i64 %at\n"
    "  call void $M(ptr %place, ptr %aside, i64 %bytes, i1 false)\n  call void @free(ptr %aside)\n"
    "  %field = getelementptr i8, ptr %s, i64 8\n  store i64 %total, ptr %field\n  ret ptr %s\n}\n"
    "$D ptr @_ZN$S10_M_replaceEmmPKcm(ptr %s, i64 %at, i64 %cut, ptr %text, i64 %n) {\n"
    "  call ptr @splice(ptr %s, i64 %at, i64 %cut, ptr %text, i64 %n, i8 0)\n  ret ptr %s\n}\n"
    "$D ptr @_ZN$S14_M_replace_auxEmmmc(ptr %s, i64 %at, i64 %cut, i64 %n, i8 %c) {\n"
    "  call ptr @splice(ptr %s, i64 %at, i64 %cut, ptr null, i64 %n, i8 %c)\n  ret ptr %s\n}\n"
    "$D void @_ZN$S9_M_mutateEmmPKcm(ptr %s, i64 %at, i64 %cut, ptr %text, i64 %n) {\n"
    "  %length = call i64 @length(ptr %s)\n"
    "  call ptr @splice(ptr %s, i64 %at, i64 %cut, ptr %text, i64 %n, i8 0)\n"
    "  %field = getelementptr i8, ptr %s, i64 8\n  store i64 %length, ptr %field\n  ret void\n}\n"
    "$D void @_ZN$S8_M_eraseEmm(ptr %s, i64 %at, i64 %cut) {\n"
    "  call ptr @splice(ptr %s, i64 %at, i64 %cut, ptr null, i64 0, i8 0)\n  ret void\n}\n"
    "$D ptr @_ZN$S9_M_appendEPKcm(ptr %s, ptr %text, i64 %n) {\n"
    "  %length = call i64 @length(ptr %s)\n"
    "  call ptr @splice(ptr %s, i64 %length, i64 0, ptr %text, i64 %n, i8 0)\n  ret ptr %s\n}\n"
    "$D void @_ZN$S9_M_assignERKS4_(ptr %s, ptr %other) {\n"
    "  %cut = call i64 @length(ptr %s)\n  %n = call i64 @length(ptr %other)\n"
    "  %text = load ptr, ptr %other\n"
    "  call ptr @splice(ptr %s, i64 0, i64 %cut, ptr %text, i64 %n, i8 0)\n  ret void\n}\n"
    "$D void @_ZN$S12_M_constructEmc(ptr %s, i64 %n, i8 %c) {\n"
    "  %field = getelementptr i8, ptr %s, i64 8\n  store i64 0, ptr %field\n"
    "  call ptr @splice(ptr %s, i64 0, i64 0, ptr null, i64 %n, i8 %c)\n  ret void\n}\n";

/* A stream's basic_ios is 8 bytes in. Its precision, width and flags must be the initial ones.
 * Inline code widens a newline through the stream's ctype facet, whose table therefore has that
 * one. */
static const char streams[] =
    "@stream.table = private constant [5 x i64] [i64 8, i64 0, i64 0, i64 0, i64 0]\n"
    "@stream.ctype = private constant <{ [56 x i8], [12 x i8], [508 x i8] }> <{"
    " [56 x i8] zeroinitializer,"
    " [12 x i8] c\"\\01\\00\\01\\02\\03\\04\\05\\06\\07\\08\\09\\0A\","
    " [508 x i8] zeroinitializer }>, align 8\n"
    "define private ptr @file(ptr %out) {\n"
    "  %state = getelementptr i64, ptr %out, i64 2\n  %now = load i192, ptr %state, align 8\n"
    "  %is_initial = icmp eq i192 %now, u0x100200000000000000000000000000000006\n"
    "  br i1 %is_initial, label %plain, label %formatted\n"
    "formatted:\n  call void @\"formatted output to a std::ostream\"()\n  unreachable\n"
    "plain:\n  %is_cout = icmp eq ptr %out, @_ZSt4cout\n"
    "  %which = select i1 %is_cout, ptr @stdout, ptr @stderr\n  %file = load ptr, ptr %which\n"
    "  ret ptr %file\n}\n"
    "$D ptr @_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l("
    "ptr %out, ptr %text, i64 %n) {\n  %file = call ptr @file(ptr %out)\n"
    "  call i64 @fwrite(ptr %text, i64 1, i64 %n, ptr %file)\n  ret ptr %out\n}\n"
    "$D ptr @_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_(ptr %out) {\n"
    "  call ptr @_ZNSo3putEc(ptr %out, i8 10)\n  ret ptr %out\n}\n"
    "$D ptr @_ZNSo5flushEv(ptr %out) {\n  ret ptr %out\n}\n";

static const char stream_object[] =
    "@$1 = linkonce_odr global { ptr, [4 x i64], [26 x i64], ptr, [2 x i64] } {"
    " ptr getelementptr (i64, ptr @stream.table, i64 3), [4 x i64] [i64 0, i64 6, i64 0, i64 4098],"
    " [26 x i64] zeroinitializer, ptr @stream.ctype, [2 x i64] zeroinitializer }, align 8\n";

static const struct {
    const char *name;
    const char *type;
    const char *format;
} inserters[] = {
    {"_ZNSo3putEc", "i8", "%c"},
    {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c", "i8", "%c"},
    {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "ptr", "%s"},
    {"_ZNSolsEs", "i16", "%hd"},
    {"_ZNSolsEi", "i32", "%d"},
    {"_ZNSo9_M_insertIbEERSoT_", "i1", "%d"},
    {"_ZNSo9_M_insertIlEERSoT_", "i64", "%ld"},
    {"_ZNSo9_M_insertIxEERSoT_", "i64", "%ld"},
    {"_ZNSo9_M_insertImEERSoT_", "i64", "%lu"},
    {"_ZNSo9_M_insertIyEERSoT_", "i64", "%lu"},
    {"_ZNSo9_M_insertIdEERSoT_", "double", "%g"},
};

static void expand(Text *out, const char *template, const char *first, const char *second)
{
    for (const char *c = template; *c; c++) {
        if (*c != '$') {
            text_add_char(out, *c);
            continue;
        }
        switch (*++c) {
        case '1': text_add(out, first); break;
        case '2': text_add(out, second); break;
        case 'D': text_add(out, "define linkonce_odr"); break;
        case 'M': text_add(out, "@llvm.memmove.p0.p0.i64"); break;
        default: text_add(out, "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"); break;
        }
    }
}

static const char *c_string(Arena *arena, const char *text)
{
    return arena_format(arena, "[%zu x i8] c\"%s\\00\"", strlen(text) + 1, text);
}

static void add_classes(Text *out, Arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        const char *name = classes[i].name, *what = classes[i].what;
        expand(out, any_class, name, NULL);
        expand(out, any_thrower, name, NULL);
        expand(out, classes[i].base ? derived_class : root_class, name, classes[i].base);
        if (what) {
            expand(out, plain_class, name, c_string(arena, what));
        } else {
            expand(out, message_class, name, NULL);
            expand(out, constructors, name, "1");
            expand(out, constructors, name, "2");
        }
        if (classes[i].thrower)
            expand(out, what ? plain_thrower : message_thrower, name, classes[i].thrower);
    }
    expand(out, formatting_thrower, NULL, NULL);
}

static void add_streams(Text *out, Arena *arena)
{
    expand(out, streams, NULL, NULL);
    expand(out, stream_object, "_ZSt4cout", NULL);
    expand(out, stream_object, "_ZSt4cerr", NULL);
    for (size_t i = 0; i < COUNT_OF(inserters); i++) {
        const char *type = inserters[i].type;
        bool is_narrow = type[0] == 'i' && strcmp(type, "i32") != 0 && strcmp(type, "i64") != 0;
        const char *passed = is_narrow ? "i32" : type;
        text_format(
            out,
            "@format.%zu = private constant %s\n"
            "define linkonce_odr ptr @%s(ptr %%out, %s %%x) {\n"
            "  %%file = call ptr @file(ptr %%out)\n  %%passed = %s %s %%x to %s\n"
            "  call i32 (ptr, ptr, ...) @fprintf(ptr %%file, ptr @format.%zu, %s %%passed)\n"
            "  ret ptr %%out\n}\n",
            i, c_string(arena, inserters[i].format), inserters[i].name, type,
            is_narrow ? "zext" : "bitcast", type, passed, i, passed);
    }
}

static bool declares_cxx(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (!symbol->body && !symbol->data &&
            (!strncmp(symbol->name, "_Z", 2) || !strncmp(symbol->name, "__cxa_", strlen("__cxa_"))))
            return true;
    }
    return false;
}

Module *cxx_library_for(const Module *program)
{
    if (!declares_cxx(program))
        return NULL;
    Arena arena = {0};
    Text text = {0};
    expand(&text, common, NULL, NULL);
    expand(&text, strings, NULL, NULL);
    add_classes(&text, &arena);
    add_streams(&text, &arena);
    if (program->layout_text)
        text_format(&text, "target datalayout = \"%s\"\n", program->layout_text);
    Diagnostic error;
    Module *library = read_module(text.bytes, text.length, &error);
    if (library)
        library->triple = program->triple;
    text_free(&text);
    arena_free(&arena);
    return library;
}
