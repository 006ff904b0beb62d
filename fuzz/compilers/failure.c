/* Failures as text and as JSON. Seeds are written as strings, because JSON's integers are signed
 * and many readers keep only 53 bits. */
#include "fuzz/compilers/failure.h"

#include "host/json.h"
#include "optimizer/ir/text/read.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define HEADER_PREFIX "; assay-replay: "

enum { FORMAT_VERSION = 1, COMPARISON_FUEL = 1 << 20 };

typedef enum Scope { OF_COMPILER, OF_FUNCTION, OF_INPUT } Scope;

static const struct {
    const char *name;
    Scope scope;
} kinds[FAILURE_KIND_COUNT] = {
    [FAILURE_NONE] = {"none", OF_COMPILER},
    [FAILURE_WRONG_VALUE] = {"wrong-value", OF_INPUT},
    [FAILURE_NEW_POISON] = {"new-poison", OF_INPUT},
    [FAILURE_NEW_UNDEFINED] = {"new-undefined", OF_INPUT},
    [FAILURE_WRONG_EFFECTS] = {"wrong-effects", OF_INPUT},
    [FAILURE_WRONG_END] = {"wrong-end", OF_INPUT},
    [FAILURE_WRONG_INDUCTION] = {"false-claim", OF_INPUT},
    [FAILURE_CONVENTION] = {"convention", OF_INPUT},
    [FAILURE_REFUTED] = {"refuted", OF_FUNCTION},
    [FAILURE_WRONG_SYMBOL] = {"wrong-symbol", OF_COMPILER},
    [FAILURE_INVALID_IR] = {"invalid-ir", OF_COMPILER},
    [FAILURE_ALLOCATION] = {"allocation", OF_COMPILER},
    [FAILURE_CRASH] = {"crash", OF_COMPILER},
    [FAILURE_HANG] = {"hang", OF_COMPILER},
};

const char *failure_kind_name(FailureKind kind)
{
    return kinds[kind].name;
}

bool failure_is_wrong_code(const Failure *failure)
{
    return kinds[failure->kind].scope != OF_COMPILER;
}

bool failure_has_witness(const Failure *failure)
{
    return kinds[failure->kind].scope == OF_INPUT;
}

Severity failure_severity(const Failure *failure)
{
    if (failure->kind == FAILURE_NEW_POISON)
        return SEVERITY_POISON;
    /* On a machine, undefined behaviour is a fault. */
    return failure->kind == FAILURE_NEW_UNDEFINED && failure->engine == ENGINE_INTERP
               ? SEVERITY_UNDEFINED
               : SEVERITY_WRONG;
}

const char *severity_name(Severity severity)
{
    static const char *const names[SEVERITY_COUNT] = {"poison", "undefined", "wrong"};
    return names[severity];
}

static void text_set(Text *text, const char *string)
{
    text_truncate(text, 0);
    text_add(text, string);
}

void failure_copy(Failure *to, const Failure *from)
{
    if (to == from)
        return;
    to->kind = from->kind;
    to->engine = from->engine;
    to->configuration = from->configuration;
    to->has_no_level = from->has_no_level;
    run_input_copy(&to->witness, &from->witness);
    text_set(&to->function, text_string(&from->function));
    text_set(&to->expected, text_string(&from->expected));
    text_set(&to->actual, text_string(&from->actual));
    text_set(&to->detail, text_string(&from->detail));
    text_set(&to->pass, text_string(&from->pass));
}

void failure_free(Failure *failure)
{
    run_input_free(&failure->witness);
    text_free(&failure->function);
    text_free(&failure->expected);
    text_free(&failure->actual);
    text_free(&failure->detail);
    text_free(&failure->pass);
    *failure = (Failure){0};
}

const char *failure_stack_digest(const Failure *failure)
{
    const char *detail = text_string(&failure->detail), *digest = strstr(detail, STACK_DIGEST);
    return digest ? digest : detail + strlen(detail);
}

void failure_detail_shape(Text *out, const Failure *failure)
{
    const char *end = failure_stack_digest(failure);
    for (const char *c = text_string(&failure->detail); c < end;) {
        if (*c != '%' && *c != '@' && !isdigit((unsigned char)*c)) {
            text_add_char(out, *c++);
            continue;
        }
        do
            c++;
        while (isalnum((unsigned char)*c) || *c == '.' || *c == '_');
    }
}

/* NULL unless the failure has a witness for a function of `m`. */
static const Func *witnessed_function(const Failure *failure, const Module *m)
{
    SymbolId id = m && failure_has_witness(failure)
                      ? module_find(m, text_string(&failure->function))
                      : NO_SYMBOL;
    const Func *f = id ? module_symbol(m, id)->body : NULL;
    return f && input_fits(&failure->witness, f) ? f : NULL;
}

static void describe_place(Text *out, const Failure *failure)
{
    const Configuration *configuration = &failure->configuration;
    if (failure->engine != ENGINE_INTERP)
        text_format(out, " on %s", engine_name(failure->engine));
    else if (failure->pass.length)
        text_format(out, " in pass %s", failure->pass.bytes);
    else
        text_add(out, " from the optimizer");
    if (configuration->level || (failure->engine != ENGINE_INTERP && !failure->has_no_level))
        text_format(out, " at -O%u", MAX(configuration->level, configuration->backend_level));
    if (configuration->pass_stress || configuration->backend_stress)
        text_add(out, " under stress");
}

void failure_describe_witness(Text *out, const Failure *failure, const Module *m)
{
    const Func *f = witnessed_function(failure, m);
    if (f)
        input_describe(out, &failure->witness, f);
}

void failure_describe(Text *out, const Failure *failure, const Module *m)
{
    text_add(out, failure_kind_name(failure->kind));
    describe_place(out, failure);
    text_format(out, ": %s\n", text_string(&failure->detail));
    failure_describe_witness(out, failure, m);
    if (failure->expected.length)
        text_format(out, "expected: %s\nactual:   %s\n", failure->expected.bytes,
                    text_string(&failure->actual));
}

static void set_text(json_t *object, const char *key, const Text *text)
{
    if (text->length)
        json_object_set_new(object, key, json_text(text->bytes, text->length));
}

static void set_seed(json_t *object, const char *key, uint64_t seed)
{
    if (seed)
        json_object_set_new(object, key, json_sprintf("%" PRIu64, seed));
}

/* What it takes to see the failure again. */
static json_t *replay_json(const Failure *failure)
{
    const Configuration *configuration = &failure->configuration;
    json_t *object =
        json_pack("{si ss ss si si}", "version", FORMAT_VERSION, "kind",
                  failure_kind_name(failure->kind), "engine", engine_name(failure->engine), "level",
                  (int)configuration->level, "backend_level", (int)configuration->backend_level);
    set_seed(object, "pass_stress", configuration->pass_stress);
    set_seed(object, "backend_stress", configuration->backend_stress);
    if (configuration->host_features)
        json_object_set_new(object, "host_features", json_true());
    set_text(object, "function", &failure->function);
    if (failure_has_witness(failure)) {
        Text witness = {0};
        input_print(&witness, &failure->witness);
        set_text(object, "witness", &witness);
        text_free(&witness);
    }
    return object;
}

json_t *failure_to_json(const Failure *failure, const Module *m)
{
    json_t *object = replay_json(failure);
    const Func *f = witnessed_function(failure, m);
    if (f) {
        Text arguments = {0};
        input_describe(&arguments, &failure->witness, f);
        json_object_set_new(object, "arguments", json_c_string(text_string(&arguments)));
        text_free(&arguments);
    }
    set_text(object, "expected", &failure->expected);
    set_text(object, "actual", &failure->actual);
    set_text(object, "detail", &failure->detail);
    set_text(object, "pass", &failure->pass);
    return object;
}

static uint32_t get_level(const json_t *object, const char *key)
{
    return (uint32_t)MIN((uint64_t)json_integer_value(json_object_get(object, key)), 2);
}

bool failure_from_json(Failure *failure, const json_t *object, Diagnostic *error)
{
    if (json_integer_value(json_object_get(object, "version")) != FORMAT_VERSION)
        return diagnose(error, 0, 0, "not a failure of format version %d", FORMAT_VERSION);
    FailureKind kind = FAILURE_KIND_COUNT - 1;
    while (kind != FAILURE_NONE && strcmp(kinds[kind].name, json_string_at(object, "kind")) != 0)
        kind--;
    Engine engine = engine_find(json_string_at(object, "engine"));
    if (kind == FAILURE_NONE || engine == ENGINE_COUNT)
        return diagnose(error, 0, 0, "the failure has an unknown kind or engine");

    failure->kind = kind;
    failure->engine = engine;
    failure->configuration = (Configuration){
        .level = get_level(object, "level"),
        .backend_level = get_level(object, "backend_level"),
        .pass_stress = strtoull(json_string_at(object, "pass_stress"), NULL, 10),
        .backend_stress = strtoull(json_string_at(object, "backend_stress"), NULL, 10),
        .host_features = json_is_true(json_object_get(object, "host_features"))};
    text_set(&failure->function, json_string_at(object, "function"));
    text_set(&failure->expected, json_string_at(object, "expected"));
    text_set(&failure->actual, json_string_at(object, "actual"));
    text_set(&failure->detail, json_string_at(object, "detail"));
    text_set(&failure->pass, json_string_at(object, "pass"));
    const char *witness = json_string_at(object, "witness");
    return !failure_has_witness(failure) ||
           input_parse(&failure->witness, witness, strlen(witness), error);
}

void failure_print_header(Text *out, const Failure *failure)
{
    json_t *object = replay_json(failure);
    char *line = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    text_format(out, HEADER_PREFIX "%s\n", line);
    free(line);
    json_decref(object);
}

bool failure_read_header(Failure *failure, const char *source, size_t length)
{
    const char *line = length ? memmem(source, length, HEADER_PREFIX, strlen(HEADER_PREFIX)) : NULL;
    if (!line)
        return false;
    line += strlen(HEADER_PREFIX);
    json_t *object =
        json_loadb(line, length - (size_t)(line - source), JSON_DISABLE_EOF_CHECK, NULL);
    Diagnostic ignored;
    bool read = failure_from_json(failure, object, &ignored);
    json_decref(object);
    if (!read)
        failure_free(failure);
    return read;
}

Module *failure_read_case(Failure *failure, const Text *source)
{
    return failure_read_header(failure, source->bytes, source->length)
               ? read_module(source->bytes, source->length, &(Diagnostic){0})
               : NULL;
}

bool failure_compare(const Failure *failure, const Module *before, const Module *after,
                     Dialect dialect, Comparison *comparison, Text *actual)
{
    const Func *f = witnessed_function(failure, before), *g = witnessed_function(failure, after);
    if (!f || !g)
        return false;
    InterpOptions options = {.fuel = COMPARISON_FUEL,
                             .checks_aliasing = dialect && before->has_alias_metadata,
                             .llvm_version = dialect};
    Subject source = {interp_new(before, &options), f->symbol};
    Subject target = {interp_new(after, &options), g->symbol};
    bool differs = refine_replay(source, target, &failure->witness,
                                 (RefineOptions){.early_exits = true}, comparison) == RUN_MISMATCH;
    if (differs && actual)
        outcome_describe(actual, &comparison->target);
    interp_free(source.interp);
    interp_free(target.interp);
    return differs;
}
