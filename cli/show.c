/* assay show: prints what the analyses make of a module, as written. */
#include "cli/command.h"

#include "cli/input.h"
#include "cli/output.h"
#include "optimizer/analysis/induction.h"
#include "optimizer/ir/text/printer.h"

typedef struct Settings {
    bool cfg;
    bool induction;
    const char *output;
} Settings;

/* A printer writes into `label`, and put_label moves that into the graph. */
typedef struct Graph {
    Text *out;
    Text label;
    Printer printer;
} Graph;

/* Inside quotes Graphviz still reads backslashes and entities. */
static void put_label(Graph *graph)
{
    text_add(graph->out, "label=\"");
    for (const char *c = text_string(&graph->label); *c; c++) {
        if (*c == '"' || *c == '\\')
            text_add_char(graph->out, '\\');
        if (*c == '\n' || *c == '&')
            text_add(graph->out, *c == '&' ? "&amp;" : "\\l");
        else
            text_add_char(graph->out, *c);
    }
    text_add_char(graph->out, '"');
    text_truncate(&graph->label, 0);
}

static void put_node(Graph *graph, Block b)
{
    Printer *p = &graph->printer;
    put_local_name(p, p->block_names[b]);
    put(p, ":\n");
    EACH_INST (v, p->f, b) {
        put(p, "  ");
        put_inst(p, v);
        put(p, "\n");
    }
    text_format(graph->out, "    f%u_b%u [", p->f->symbol, b);
    put_label(graph);
    text_add(graph->out, "];\n");
}

static void put_edge(Graph *graph, const Dominators *dom, Block from, uint32_t index)
{
    Printer *p = &graph->printer;
    Value end = block_terminator(p->f, from);
    Block to = block_succ(p->f, from, index);
    if (value_op(p->f, end) == OP_BRANCH)
        put(p, index ? "false" : "true");
    else if (value_op(p->f, end) == OP_SWITCH && index)
        put_value(p, operand(p->f, end, index));
    else if (value_op(p->f, end) == OP_SWITCH)
        put(p, "default");
    text_format(graph->out, "    f%u_b%u -> f%u_b%u [", p->f->symbol, from, p->f->symbol, to);
    put_label(graph);
    text_add(graph->out, dom_dominates(dom, to, from) ? ", style=dashed];\n" : "];\n");
}

static void put_cluster(Graph *graph, const Func *f)
{
    Printer *p = &graph->printer;
    printer_enter(p, f);
    const Dominators *dom = dom_compute(f, &p->func_arena);
    text_format(graph->out, "  subgraph cluster_f%u {\n    ", f->symbol);
    put_symbol(p, f->symbol);
    put_label(graph);
    text_add(graph->out, ";\n");
    EACH_BLOCK (b, f) {
        put_node(graph, b);
        for (uint32_t i = 0; i < succ_count(f, b); i++)
            put_edge(graph, dom, b, i);
    }
    text_add(graph->out, "  }\n");
}

static void show_cfg(Text *out, const Module *m)
{
    Graph graph = {out};
    graph.printer = printer_start(&graph.label, m);
    text_add(out, "digraph cfg {\n  node [shape=box, fontname=monospace];\n");
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body)
            put_cluster(&graph, module_symbol(m, id)->body);
    text_add(out, "}\n");
    printer_finish(&graph.printer);
    text_free(&graph.label);
}

static void show_induction(Text *out, const Module *m)
{
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body)
            induction_print(out, module_symbol(m, id)->body);
    if (!out->length)
        text_add(out, "no loops\n");
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    if (settings->cfg && settings->induction)
        return report_error("give --cfg or --induction, not both");
    if (output_overwrites(settings->output, arguments))
        return EXIT_BAD_INPUT;
    Input input = {0};
    Text text = {0};
    ExitCode code = EXIT_BAD_INPUT;
    if (input_load(&input, arguments->operands[0])) {
        bool complete = !input_report_unsupported(&input);
        (settings->induction ? show_induction : show_cfg)(&text, input.module);
        if (output_write(settings->output, text_string(&text), text.length) && complete)
            code = EXIT_OK;
    }
    text_free(&text);
    input_free(&input);
    return (int)code;
}

static const Option options[] = {
    {"cfg", OPTION_FLAG, offsetof(Settings, cfg), NULL,
     "the control-flow graphs, for Graphviz (the default)"},
    {"induction", OPTION_FLAG, offsetof(Settings, induction), NULL,
     "each loop's trip count, induction variables and ranges"},
    {"o", OPTION_STRING, offsetof(Settings, output), "OUT",
     "write here instead of to standard output"},
    {0},
};

const Command command_show = {
    .name = "show",
    .operands = "IN",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print control-flow graphs or induction variables",
    .description = "Shows the module as written; back edges are dashed. Variables in memory have "
                   "no induction class, so run sroa on the output of clang -O0 first.",
    .examples = "assay show prog.ll --cfg | dot -Tsvg -o prog.svg\n"
                "assay opt prog.ll --passes sroa | assay show - --induction",
    .options = options,
    .defaults = &(const Settings){0},
    .settings_size = sizeof(Settings),
    .run = run,
};
