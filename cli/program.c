#include "cli/program.h"

#include "cli/command.h"
#include "fuzz/compilers/link_modules.h"

static bool link_files(LinkedProgram *program)
{
    VEC(LinkedPart) parts = {0};
    for (uint32_t i = 0; i < program->files.count; i++)
        VEC_PUSH(&parts,
                 (LinkedPart){program->files.items[i].path, program->files.items[i].module});
    Diagnostic error;
    program->module = modules_link(parts.items, parts.count, &program->file_of, &error);
    if (!program->module)
        report_error("%s", error.message);
    VEC_FREE(&parts);
    return program->module != NULL;
}

bool program_load(LinkedProgram *program, char *const *paths, int count)
{
    *program = (LinkedProgram){0};
    VEC_RESERVE(&program->files, (uint32_t)count);
    for (int i = 0; i < count; i++) {
        program->files.items[program->files.count++] = (Input){0};
        if (!input_load(&program->files.items[i], paths[i]))
            return false;
    }
    if (count > 1)
        return link_files(program);
    program->module = program->files.items->module;
    return true;
}

const Input *program_file_of(const LinkedProgram *program, const char *name)
{
    SymbolId id = name ? module_find(program->module, name) : NO_SYMBOL;
    return &program->files
                .items[id && id < program->file_of.count ? program->file_of.items[id] : 0];
}

void program_report(const LinkedProgram *program, const Diagnostic *error)
{
    if (program->files.count == 1)
        input_report(program->files.items, error);
    else
        report_error("%s", error->message);
}

bool program_report_unsupported(const LinkedProgram *program)
{
    bool any = false;
    for (uint32_t i = 0; i < program->files.count; i++)
        any |= input_report_unsupported(&program->files.items[i]);
    return any;
}

void program_free(LinkedProgram *program)
{
    if (program->files.count > 1)
        module_free(program->module);
    while (program->files.count)
        input_free(&VEC_POP(&program->files));
    VEC_FREE(&program->files);
    VEC_FREE(&program->file_of);
}
