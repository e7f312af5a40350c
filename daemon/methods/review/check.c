// network.check.
#include "water/study/check/check.h"
#include "methods/network/describe.h"
#include "methods/network/params.h"
#include "methods/review/review.h"
#include "methods/scenario/no_effect_warnings.h"
#include "methods/table.h"
#include "proto/clock_time.h"
#include "water/document/inp.h"

#include <math.h>
#include <string.h>

static const char *const severities[] = {
    [CG_SEVERITY_ERROR] = "error", [CG_SEVERITY_WARNING] = "warning", [CG_SEVERITY_NOTE] = "note"};
static const char *const kinds[] = {
    [CG_NODES] = "node", [CG_LINKS] = "link", [CG_PATTERNS] = "pattern", [CG_CURVES] = "curve"};

static const char *id_of(const cg_model *model, cg_name_space space, int element)
{
    if (space == CG_PATTERNS || space == CG_CURVES)
        return space == CG_PATTERNS ? model->patterns[element].id : model->curves[element].id;
    return cg_element_id(model, space, element);
}

static cg_point place_of(const cg_model *model, const cg_check_finding *f)
{
    if (f->element_count == 0 || (f->space != CG_NODES && f->space != CG_LINKS))
        return (cg_point){NAN, NAN};
    if (f->space == CG_NODES)
        return model->nodes[*f->elements].position;
    const cg_link *link = &model->links[*f->elements];
    const cg_point a = model->nodes[link->from].position, b = model->nodes[link->to].position;
    return link->vertex_count > 0 ? model->vertices[link->first_vertex + link->vertex_count / 2]
                                  : (cg_point){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

static void write_finding(cg_writer *writer, const cg_model *model, const cg_check_finding *f)
{
    cg_write_object(writer, NULL);
    cg_write_string(writer, "severity", severities[f->severity]);
    cg_write_string(writer, "code", f->code);
    cg_write_string(writer, "kind", f->element_count > 0 ? kinds[f->space] : NULL);
    cg_write_list(writer, "ids");
    for (int i = 0; i < f->element_count; i++)
        cg_write_string(writer, NULL, id_of(model, f->space, f->elements[i]));
    cg_write_end(writer);
    cg_write_double(writer, "line", f->line > 0 ? (double)f->line : NAN);
    cg_write_string(writer, "message", f->message);
    cg_write_double(writer, "x", place_of(model, f).x);
    cg_write_double(writer, "y", place_of(model, f).y);
    cg_write_end(writer);
}

// Leaves "summary" open.
static void write_tally(cg_call *call, const int *counts, int omitted_count)
{
    cg_writer *writer = call->result;
    cg_call_write_verdict(call, true, NULL);
    cg_write_object(writer, "severities");
    for (int s = 0; s < CG_SEVERITY_COUNT; s++)
        cg_write_int(writer, severities[s], counts[s]);
    cg_write_end(writer);
    cg_write_list(writer, "summary");
    const int errors = counts[CG_SEVERITY_ERROR], warnings = counts[CG_SEVERITY_WARNING];
    cg_review_say(writer, "Findings", "%d error%s, %d warning%s and %d note%s", errors, cg_plural(errors), warnings,
                  cg_plural(warnings), counts[CG_SEVERITY_NOTE], cg_plural(counts[CG_SEVERITY_NOTE]));
    if (omitted_count > 0)
        cg_review_say(writer, "", "%d more of the same kinds are counted but not listed", omitted_count);
}

// A row for each element that has a finding, with its gravest.
static cg_status write_map_table(cg_call *call, cg_study *study, const cg_check *found, cg_name_space space,
                                 cg_error *err)
{
    const cg_model *model = cg_network_model(study->request.network);
    const int count = space == CG_NODES ? model->node_count : model->link_count;
    const cg_check_finding **gravest =
        (const cg_check_finding **)cg_study_alloc(study, (size_t)count, sizeof(void *), err);
    if (!gravest)
        return err->status;
    for (int s = CG_SEVERITY_COUNT; s-- > 0;)
        for (const cg_check_finding *f = found->first[s]; f; f = f->next)
            for (int i = 0; f->space == space && i < f->element_count; i++)
                if (!gravest[f->elements[i]] || gravest[f->elements[i]]->severity != f->severity)
                    gravest[f->elements[i]] = f;
    const char *const names[] = {kinds[space], "severity", "finding"};
    cg_write_object(call->result, space == CG_NODES ? "node_table" : "link_table");
    for (size_t column = 0; column < sizeof names / sizeof *names; column++) {
        cg_write_list(call->result, names[column]);
        for (int e = 0; e < count; e++) {
            const cg_check_finding *f = gravest[e];
            if (f)
                cg_write_string(call->result, NULL,
                                (const char *[]){id_of(model, space, e), severities[f->severity], f->code}[column]);
        }
        cg_write_end(call->result);
    }
    cg_write_end(call->result);
    return CG_OK;
}

// One stray node would shrink the rest of the map to a dot, so it is described as having no place.
static cg_status describe(cg_call *call, cg_study *study, const cg_check *found, int parts, cg_error *err)
{
    cg_model model = *cg_network_model(study->request.network);
    cg_node *nodes = cg_study_alloc(study, (size_t)model.node_count, sizeof *nodes, err);
    if (!nodes)
        return err->status;
    model.nodes = memcpy(nodes, model.nodes, (size_t)model.node_count * sizeof *nodes);
    for (const cg_check_finding *f = found->first[CG_SEVERITY_WARNING]; f; f = f->next)
        if (strcmp(f->code, "coordinates") == 0)
            nodes[*f->elements].position = (cg_point){NAN, NAN};
    return cg_network_describe(call, &model, parts, err);
}

static cg_status check(cg_call *call, cg_study *study, cg_error *err)
{
    cg_writer *writer = call->result;
    const cg_model *model = cg_network_model(study->request.network);
    cg_check found;
    int parts = 0;
    CG_TRY(cg_network_include_param(&call->params, &parts, err));
    CG_TRY(cg_params_whole(&call->params, "duration", &study->request.duration_s, err));
    cg_warn_of_bare_times(call, model);
    CG_TRY(cg_check_run(study, &found, err));
    cg_write_list(writer, "findings");
    for (int s = 0; s < CG_SEVERITY_COUNT; s++)
        for (const cg_check_finding *f = found.first[s]; f; f = f->next)
            write_finding(writer, model, f);
    cg_write_end(writer);
    write_tally(call, found.counts, found.omitted_count);
    if (found.simulated_s > 0)
        cg_review_say(writer, "Simulated", "%s", cg_clock_time(found.simulated_s).text);
    else
        cg_review_say(writer, "Simulated", "one instant, which shows nothing of how the tanks fare");
    cg_write_end(writer);
    cg_network_write_units(writer, model);
    if (parts == 0)
        return CG_OK;
    CG_TRY(write_map_table(call, study, &found, CG_NODES, err));
    CG_TRY(write_map_table(call, study, &found, CG_LINKS, err));
    return describe(call, study, &found, parts, err);
}

// The reader's faults are findings too. Any other failure stays as it is in `err`.
static cg_status report_unreadable(cg_call *call, cg_error *err)
{
    cg_file file;
    cg_error again;
    cg_inp_errors faults = {0};
    cg_model *model = NULL;
    if (err->status == CG_ERR_INPUT && cg_params_get(&call->params, "inp") &&
        cg_params_file(&call->params, "inp", &file, &again) == CG_OK &&
        cg_params_gunzip(&call->params, "inp", &file, &again) == CG_OK)
        cg_inp_read(file.data, file.size, &call->task, &model, &faults, &again);
    cg_model_destroy(model);
    if (faults.count == 0)
        return err->status;
    cg_write_list(call->result, "findings");
    for (const cg_error *fault = faults.list; fault < faults.list + faults.count; fault++)
        write_finding(call->result, NULL,
                      &(cg_check_finding){CG_SEVERITY_ERROR, "unreadable", fault->message, .line = fault->line});
    cg_write_end(call->result);
    write_tally(call, (int[CG_SEVERITY_COUNT]){[CG_SEVERITY_ERROR] = faults.total}, faults.total - faults.count);
    cg_review_say(call->result, "", "the file cannot be read, so nothing else was checked");
    cg_write_end(call->result);
    return CG_OK;
}

cg_status cg_method_network_check(cg_call *call, cg_error *err)
{
    cg_study study = {.request = {.duration_s = -1, .task = &call->task, .pool = call->pool}};
    CG_TRY(cg_review_refuse_gpu(call, err));
    if (cg_network_param(call, &study.request.network, err) != CG_OK)
        return report_unreadable(call, err);
    const cg_status status = check(call, &study, err);
    cg_study_release(&study);
    return status;
}
