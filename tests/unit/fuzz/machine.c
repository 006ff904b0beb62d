/* Every machine calls in and out by the C convention, and survives and names each way of failing.
 */
#include "fuzz/engines/machine.h"
#include "fuzz/engines/contain.h"
#include "tests/unit/test.h"

#include <signal.h>

static const Engine engines[] = {ENGINE_NATIVE, ENGINE_X86_64, ENGINE_AARCH64};

typedef struct Loaded {
    Machine *machine;
    Object *object;
} Loaded;

static Loaded open_machine(Engine engine)
{
    Diagnostic error;
    Loaded loaded = {machine_open(engine, &error)};
    assert_non_null(loaded.machine);
    return loaded;
}

static void load_object(Loaded *loaded, Object *object)
{
    Diagnostic error;
    assert_true(machine_load(loaded->machine, object, &error));
    if (loaded->object)
        object_free(loaded->object);
    loaded->object = object;
}

static void load(Loaded *loaded, Engine engine, const char *source)
{
    Module *m = read_or_fail(source);
    BackendOptions options = engine_target(engine);
    options.level = 2;
    Diagnostic error;
    Object *object = backend_compile(m, &options, &error);
    assert_non_null(object);
    module_free(m);
    load_object(loaded, object);
}

static void close_machine(Loaded *loaded)
{
    machine_close(loaded->machine);
    object_free(loaded->object);
}

static MachineResult call(const Loaded *loaded, const char *name, uint64_t argument, Host host)
{
    machine_set_fuel(loaded->machine, 100000);
    uint64_t address = machine_address(loaded->machine, object_find(loaded->object, name));
    return machine_call(loaded->machine, address, &(Word){.bits = argument}, 1, host);
}

/* Sums ten integers and then ten doubles, and calls back into the code for one more term. */
static bool sum_arguments(void *context, HostCall *host_call)
{
    assert_string_equal(host_call->name, "sum");
    host_call->result = 0;
    for (int i = 0; i < 10; i++)
        host_call->result += host_call_argument(host_call, false);
    for (int i = 0; i < 10; i++) {
        uint64_t bits = host_call_argument(host_call, true);
        double number;
        memcpy(&number, &bits, sizeof number);
        host_call->result += (uint64_t)number;
    }
    host_call->result += call(context, "twice", 1000, (Host){0}).integer;
    return true;
}

TEST(calls_the_host_and_shares_memory)
{
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        Loaded loaded = open_machine(engines[i]);
        load(&loaded, engines[i],
             "declare i64 @sum(i64, ...)\n"
             "define i64 @twice(i64 %x) {\n %y = add i64 %x, %x\n ret i64 %y\n}\n"
             "define i64 @f(ptr %p) {\n %x = load i64, ptr %p\n"
             " %s = call i64 (i64, ...) @sum(i64 %x, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7,"
             " i64 8, i64 9, i64 10, double 1.0, double 2.0, double 3.0, double 4.0, double 5.0,"
             " double 6.0, double 7.0, double 8.0, double 9.0, double 10.0)\n"
             " store i64 %s, ptr %p\n ret i64 %x\n}\n");
        uint64_t *shared = machine_allocate(loaded.machine, sizeof *shared, sizeof *shared);
        *shared = 1;
        MachineResult result =
            call(&loaded, "f", (uintptr_t)shared, (Host){sum_arguments, &loaded});
        assert_int_equal(result.end, MACHINE_RETURNED);
        assert_int_equal(result.integer, 1);
        assert_int_equal(*shared, 55 + 55 + 2000);
        assert_int_equal(call(&loaded, "f", (uintptr_t)shared, (Host){0}).end, MACHINE_STOPPED);
        close_machine(&loaded);
    }
}

static bool return_variadic_float(void *context, HostCall *host_call)
{
    (void)context;
    host_call->floats_are_variadic = true;
    host_call->result = host_call_argument(host_call, true);
    return true;
}

TEST(x86_64_passes_only_announced_variadic_floats)
{
    const uint64_t two = UINT64_C(0x4000000000000000);
    Loaded loaded = open_machine(ENGINE_X86_64);
    load(&loaded, ENGINE_X86_64,
         "declare i64 @first(...)\n"
         "define i64 @told() {\n %x = call i64 (...) @first(double 2.0)\n ret i64 %x\n}\n"
         "define i64 @relay(double %d) {\n %x = call i64 (...) @first()\n ret i64 %x\n}\n"
         "define i64 @untold() {\n %x = call i64 @relay(double 2.0)\n ret i64 %x\n}\n");
    assert_int_equal(call(&loaded, "told", 0, (Host){return_variadic_float}).integer, two);
    assert_int_not_equal(call(&loaded, "untold", 0, (Host){return_variadic_float}).integer, two);
    close_machine(&loaded);
}

TEST(contains_each_failure_every_time)
{
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        Loaded loaded = open_machine(engines[i]);
        load(&loaded, engines[i],
             "@fixed = constant i64 7\ndeclare void @llvm.trap()\n"
             "define i64 @read(ptr %p) {\n %x = load i64, ptr %p\n ret i64 %x\n}\n"
             "define void @write() {\n store i64 1, ptr @fixed\n ret void\n}\n"
             "define void @jump(ptr %p) {\n call void %p()\n ret void\n}\n"
             "define i64 @divide(i64 %x) {\n %y = udiv i64 12, %x\n ret i64 %y\n}\n"
             "define void @trap() {\n call void @llvm.trap()\n ret void\n}\n"
             "define void @spin() {\n br label %l\nl:\n br label %l\n}\n"
             "define void @deep(ptr %p) {\n %a = alloca [1048576 x i8]\n"
             " call void @deep(ptr %a)\n store i8 0, ptr %p\n ret void\n}\n");
        for (int round = 0; round < 3; round++) {
            assert_int_equal(call(&loaded, "read", 8, (Host){0}).end, MACHINE_FAULTED);
            assert_int_equal(call(&loaded, "write", 0, (Host){0}).end, MACHINE_FAULTED);
            assert_int_equal(call(&loaded, "jump", 0, (Host){0}).end, MACHINE_FAULTED);
            assert_int_equal(call(&loaded, "trap", 0, (Host){0}).end, MACHINE_TRAPPED);
            bool traps = engine_target(engines[i]).architecture == ARCH_X86_64;
            assert_int_equal(call(&loaded, "divide", 0, (Host){0}).end,
                             traps ? MACHINE_DIVISION_ERROR : MACHINE_RETURNED);
        }
        assert_int_equal(call(&loaded, "spin", 0, (Host){0}).end, MACHINE_OUT_OF_FUEL);
        assert_int_equal(call(&loaded, "deep", 0, (Host){0}).end, MACHINE_STACK_OVERFLOW);
        assert_int_equal(call(&loaded, "divide", 4, (Host){0}).integer, 3);
        close_machine(&loaded);
    }
}

/* More loads than one instance of Unicorn is kept for. */
TEST(never_runs_stale_code)
{
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        Loaded loaded = open_machine(engines[i]);
        for (uint32_t n = 0; n < 2100; n++) {
            Text source = {0};
            text_format(&source, "define i64 @f() {\n ret i64 %u\n}\n", n);
            load(&loaded, engines[i], source.bytes);
            assert_int_equal(call(&loaded, "f", 0, (Host){0}).integer, n);
            text_free(&source);
        }
        close_machine(&loaded);
    }
}

/* `code` defines @f, and @g as its last instruction, a return. */
static void expect_broken(Engine engine, const void *code, size_t size, const char *reason)
{
    Module *m =
        read_or_fail("define void @f() {\n ret void\n}\ndefine void @g() {\n ret void\n}\n");
    Object *object = object_new(engine_target(engine).architecture);
    object_append(object, SECTION_TEXT, code, size);
    uint64_t last = object->architecture == ARCH_X86_64 ? 1 : 4;
    object_define(object, object_symbol(object, m, module_find(m, "f")), SECTION_TEXT, 0,
                  size - last);
    object_define(object, object_symbol(object, m, module_find(m, "g")), SECTION_TEXT, size - last,
                  last);
    module_free(m);
    Loaded loaded = open_machine(engine);
    load_object(&loaded, object);
    MachineResult result = call(&loaded, "f", 0, (Host){0});
    assert_int_equal(result.end, MACHINE_BROKE_CONVENTION);
    assert_non_null(strstr(result.reason, reason));
    close_machine(&loaded);
}

TEST(checks_the_convention)
{
    static const uint8_t clear_ebx[] = {0x31, 0xdb, 0xc3, 0xc3};
    static const uint8_t pop_extra[] = {0xc2, 0x08, 0x00, 0xc3};
    static const uint8_t call_unaligned[] = {0xe8, 0x01, 0x00, 0x00, 0x00, 0xc3, 0xc3};
    static const uint32_t clear_d8[] = {0x9e6703e8, 0xd65f03c0, 0xd65f03c0};
    static const uint32_t sub_8_and_jump[] = {0xd10023ff, 0x14000001, 0xd65f03c0};
    expect_broken(ENGINE_X86_64, clear_ebx, sizeof clear_ebx, "rbx");
    expect_broken(ENGINE_X86_64, pop_extra, sizeof pop_extra, "stack pointer");
    expect_broken(ENGINE_X86_64, call_unaligned, sizeof call_unaligned, "misaligned");
    expect_broken(ENGINE_AARCH64, clear_d8, sizeof clear_d8, "d8");
    expect_broken(ENGINE_AARCH64, sub_8_and_jump, sizeof sub_8_and_jump, "misaligned");
    if (engine_target(ENGINE_NATIVE).architecture == ARCH_X86_64)
        expect_broken(ENGINE_NATIVE, clear_ebx, sizeof clear_ebx, "rbx");
    else
        expect_broken(ENGINE_NATIVE, clear_d8, sizeof clear_d8, "d8");
}

static void break_invariant(void *argument)
{
    internal_error("value %d", *(int *)argument);
}

static void raise_signal(void *argument)
{
    raise(*(int *)argument);
}

static void spin(void *argument)
{
    while (*(volatile int *)argument) {
    }
}

TEST(contains_our_own_code)
{
    Crash crash;
    contain_claim_signals();
    assert_false(contain((Containment){0}, break_invariant, &(int){7}, &crash));
    assert_string_equal(crash.message, "value 7");
    assert_false(contain((Containment){0}, raise_signal, &(int){SIGABRT}, &crash));
    assert_int_equal(crash.signal, SIGABRT);
    assert_false(contain((Containment){.seconds = 0.02}, spin, &(int){1}, &crash));
    assert_true(crash.timed_out);
    assert_true(contain((Containment){.seconds = 10}, spin, &(int){0}, &crash));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_the_host_and_shares_memory),
        cmocka_unit_test(x86_64_passes_only_announced_variadic_floats),
        cmocka_unit_test(contains_each_failure_every_time),
        cmocka_unit_test(never_runs_stale_code),
        cmocka_unit_test(checks_the_convention),
        cmocka_unit_test(contains_our_own_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
