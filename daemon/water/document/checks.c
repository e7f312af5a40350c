// What can be judged only of the network as a whole.
#include "water/document/sections.h"

#include <stdlib.h>
#include <string.h>

// The ends of regulating valves. A PRV holds the pressure at its outlet and a PSV at its inlet.
enum { PRV_INLET, PRV_OUTLET, PSV_INLET, PSV_OUTLET, FCV_INLET, FCV_OUTLET, END_COUNT };
static const char *const END_NAMES[END_COUNT] = {"inlet of PRV",  "outlet of PRV", "inlet of PSV",
                                                 "outlet of PSV", "inlet of FCV",  "outlet of FCV"};
static const int CLASHES[][2] = {{PRV_OUTLET, PRV_OUTLET}, {PRV_OUTLET, PRV_INLET}, {PSV_INLET, PSV_INLET},
                                 {PSV_INLET, PSV_OUTLET},  {PSV_INLET, PRV_OUTLET}, {PSV_INLET, FCV_OUTLET},
                                 {PRV_OUTLET, FCV_INLET}};

// For each kind of end, the first valve that has it at a junction, plus 1.
typedef int first_valves[END_COUNT];

static void check_end(cg_inp *in, int valve, int end, int node, first_valves *seen)
{
    const cg_model *model = in->model;
    if (node == CG_NONE)
        return;
    const char *id = model->links[valve].id, *node_id = model->nodes[node].id;
    if (node >= model->junction_count) {
        cg_inp_fault(in, "the %s '%s' is the tank or reservoir '%s'; put a pipe between them", END_NAMES[end], id,
                     node_id);
        return;
    }
    for (size_t i = 0; i < sizeof CLASHES / sizeof *CLASHES; i++) {
        const int other_end = CLASHES[i][CLASHES[i][0] == end];
        const int other = seen[node][other_end] - 1;
        // EPANET does not compare a valve with the link just before it, and real files rely on that.
        if ((CLASHES[i][0] == end || CLASHES[i][1] == end) && other != CG_NONE && other < valve - 1) {
            cg_inp_fault(in, "node '%s' is both the %s '%s' and the %s '%s'; put a pipe between them", node_id,
                         END_NAMES[end], id, END_NAMES[other_end], model->links[other].id);
            break;
        }
    }
    if (seen[node][end] == 0)
        seen[node][end] = valve + 1;
}

void cg_inp_check_valves(cg_inp *in)
{
    const cg_model *model = in->model;
    first_valves *seen =
        in->line_counts[CG_INP_VALVES] > 0 ? cg_inp_allocate(in, model->junction_count, sizeof *seen) : NULL;
    for (int i = 0; seen && i < model->link_count; i++) {
        const cg_link *link = &model->links[i];
        if (link->type != CG_PRV && link->type != CG_PSV && link->type != CG_FCV)
            continue;
        const int inlet = link->type == CG_FCV ? FCV_INLET : 2 * (link->type - CG_PRV);
        in->line = in->link_lines[i];
        check_end(in, i, inlet, link->from, seen);
        check_end(in, i, inlet + 1, link->to, seen);
    }
    free(seen);
}

// Bad lines often leave a junction unlinked, and are then the fault to report.
static bool mark_linked(const cg_inp *in, bool *linked)
{
    const cg_model *model = in->model;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        if (link->from == CG_NONE || link->to == CG_NONE || link->from == link->to)
            return false;
        linked[link->from] = linked[link->to] = true;
    }
    const int *lines = in->line_counts;
    const bool all_read =
        model->link_count > 0 && model->link_count == lines[CG_INP_PIPES] + lines[CG_INP_PUMPS] + lines[CG_INP_VALVES];
    return all_read || in->errors->total == 0;
}

void cg_inp_check_connections(cg_inp *in)
{
    const cg_model *model = in->model;
    in->line = 0;
    if (in->line_counts[CG_INP_RESERVOIRS] + in->line_counts[CG_INP_TANKS] == 0)
        cg_inp_fault(in, "the network has no tank or reservoir");
    else if (model->link_count == 0 && in->errors->total == 0)
        cg_inp_fault(in, "the network has no pipes, pumps or valves");
    bool *linked = cg_inp_allocate(in, model->node_count, sizeof *linked);
    if (linked && mark_linked(in, linked)) {
        for (int i = 0; i < model->junction_count; i++) {
            in->line = in->node_lines[i];
            if (!linked[i])
                cg_inp_fault(in, "junction '%s' is not connected to any link", model->nodes[i].id);
        }
    }
    free(linked);
}

static bool warn_if_guessed(cg_inp *in, const char *text, int line)
{
    const char *at = text;
    while (*at && (unsigned char)*at < 0x80)
        at++;
    in->line = line;
    if (*at)
        cg_inp_notice(in, "encoding",
                      "the file is not UTF-8, so names such as '%.*s' were read as Windows-1252; if they look wrong, "
                      "save it as UTF-8",
                      CG_INP_SHOW(((cg_span){text, strlen(text)})));
    return *at != '\0';
}

// Legacy bytes in comments are common and harmless: the guess matters only where it shows.
void cg_inp_check_encoding(cg_inp *in)
{
    const cg_model *model = in->model;
    bool done = in->text.encoding != CG_WINDOWS_1252;
    for (int i = 0; !done && i < model->node_count; i++)
        done = warn_if_guessed(in, model->nodes[i].id, in->node_lines[i]);
    for (int i = 0; !done && i < model->link_count; i++)
        done = warn_if_guessed(in, model->links[i].id, in->link_lines[i]);
    for (int i = 0; !done && i < in->title_count; i++)
        done = warn_if_guessed(in, model->title[i], 0);
}
