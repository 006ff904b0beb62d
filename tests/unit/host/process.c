/* Descendants inherit the write end of a pipe, so its read end hangs up once all have died. */
#include "host/process.h"

#include "tests/unit/test.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void expect_no_survivor(const int witness[2])
{
    close(witness[1]);
    assert_int_equal(poll(&(struct pollfd){witness[0], POLLIN}, 1, 60 * 1000), 1);
    close(witness[0]);
}

TEST(descendants_die_at_the_end_and_at_a_timeout)
{
    for (int times_out = 0; times_out < 2; times_out++) {
        int witness[2];
        assert_int_equal(pipe(witness), 0);
        ProcessResult result;
        process_run_shell(times_out ? "sleep 200 | sleep 200" : "sleep 200 &", NULL,
                          times_out ? 0.05 : 0, &result);
        assert_int_equal(result.end, times_out ? PROCESS_TIMED_OUT : PROCESS_EXITED);
        process_result_free(&result);
        expect_no_survivor(witness);
    }
}

static bool kill_self(void *context, const char *bytes, size_t length)
{
    (void)context, (void)bytes, (void)length;
    return raise(SIGKILL);
}

TEST(descendants_die_when_we_are_killed)
{
    int witness[2];
    assert_int_equal(pipe(witness), 0);
    pid_t parent = fork();
    if (!parent) {
        ProcessResult result;
        process_stream((const char *[]){"sh", "-c", "sleep 200 & echo >&2; sleep 200", NULL}, NULL,
                       0, (ErrorStream){kill_self}, &result);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(parent, &status, 0), parent);
    assert_true(WIFSIGNALED(status));
    expect_no_survivor(witness);
}

static bool take_a_line(void *context, const char *bytes, size_t length)
{
    text_append(context, bytes, length);
    return !memchr(bytes, '\n', length);
}

TEST(errors_are_streamed_while_the_child_runs)
{
    Text errors = {0};
    ProcessResult result;
    process_stream((const char *[]){"sh", "-c", "echo out; echo error >&2; sleep 200", NULL}, NULL,
                   0, (ErrorStream){take_a_line, &errors}, &result);
    assert_int_equal(result.end, PROCESS_TIMED_OUT);
    assert_string_equal(errors.bytes, "error\n");
    assert_string_equal(result.output.bytes, "out\n");
    assert_string_equal(result.errors.bytes, "");
    process_result_free(&result);
    text_free(&errors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descendants_die_at_the_end_and_at_a_timeout),
        cmocka_unit_test(descendants_die_when_we_are_killed),
        cmocka_unit_test(errors_are_streamed_while_the_child_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
