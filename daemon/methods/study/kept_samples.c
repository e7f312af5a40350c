#include "methods/study/kept_samples.h"
#include "rpc/shared_arrays.h"

#include <stdio.h>

enum { CHUNK_VALUES = 1 << 16, TEXT_BYTES_PER_VALUE = 20 };

cg_status cg_kept_samples_start(cg_kept_samples *kept, cg_error *err)
{
    const cg_model *model = kept->model;
    const size_t factor_count = 1 + (size_t)model->junction_count + (size_t)model->link_count;
    kept->width = 1 + (size_t)kept->request->node_count + (kept->has_factors ? 1 + (size_t)model->junction_count : 0);
    for (int k = 0; k < model->link_count && kept->has_factors; k++)
        kept->width += model->links[k].type <= CG_PIPE;
    cg_call_prefer_whole(kept->call, (size_t)kept->request->sample_count * kept->width * sizeof(double));
    kept->capacity = kept->call->stream ? CHUNK_VALUES / kept->width + 1 : (size_t)kept->request->sample_count;
    const size_t value_bytes = kept->call->result->binary ? sizeof(double) : TEXT_BYTES_PER_VALUE;
    if (!kept->call->stream)
        CG_TRY(cg_call_expect_reply(kept->call, kept->capacity * kept->width * value_bytes, err));
    kept->factors = cg_call_alloc(kept->call, factor_count + kept->capacity * kept->width, sizeof(double), err);
    if (!kept->factors)
        return err->status;
    kept->values = kept->factors + factor_count;
    return CG_OK;
}

static void write_name(cg_writer *writer, const char *quantity, const char *id)
{
    char name[1024];
    snprintf(name, sizeof name, "%s:%s", quantity, id);
    cg_write_string(writer, NULL, name);
}

static void write_columns(const cg_kept_samples *kept, cg_writer *writer)
{
    const cg_model *model = kept->model;
    cg_write_list(writer, "columns");
    cg_write_string(writer, NULL, "converged");
    for (int i = 0; i < kept->request->node_count; i++)
        write_name(writer, "pressure", model->nodes[kept->request->nodes[i]].id);
    if (kept->has_factors)
        cg_write_string(writer, NULL, "system_factor");
    for (int j = 0; j < model->junction_count && kept->has_factors; j++)
        write_name(writer, "demand_factor", model->nodes[j].id);
    for (int k = 0; k < model->link_count && kept->has_factors; k++)
        if (model->links[k].type <= CG_PIPE)
            write_name(writer, "roughness_factor", model->links[k].id);
    cg_write_end(writer);
}

static void write_samples(const cg_kept_samples *kept, cg_writer *writer, bool has_columns, bool has_values)
{
    cg_write_object(writer, "samples");
    if (has_columns)
        write_columns(kept, writer);
    if (has_values)
        cg_write_array(writer, "values", CG_F64, kept->values, (cg_shape){2, {kept->count, kept->width}});
    cg_write_end(writer);
}

// The factors are drawn again, which costs less than fetching them.
static void add_factors(const cg_kept_samples *kept, const cg_variation *variation, int sample, double *out)
{
    const int first_link = 1 + kept->model->junction_count;
    cg_draws_fill(&variation->draws, sample, variation->column_count, kept->factors);
    for (int column = 0; column < variation->column_count; column++)
        if (column < first_link || kept->model->links[column - first_link].type <= CG_PIPE)
            *out++ = kept->factors[column];
}

cg_status cg_kept_samples_add(void *context, const cg_variation *variation, int sample, bool converged,
                              const double *pressure_ft, cg_error *err)
{
    cg_kept_samples *kept = context;
    double *row = kept->values + kept->count++ * kept->width;
    *row++ = converged;
    for (int i = 0; i < kept->request->node_count; i++)
        *row++ = pressure_ft[i] * kept->model->units.pressure_per_ft;
    if (kept->has_factors)
        add_factors(kept, variation, sample, row);
    if (!kept->call->stream || (kept->count < kept->capacity && sample + 1 < kept->request->sample_count))
        return CG_OK;
    write_samples(kept, cg_call_begin_chunk(kept->call, kept->sent_count), kept->sent_count == 0, true);
    kept->sent_count += kept->count;
    kept->count = 0;
    return cg_call_send_chunk(kept->call, err);
}

void cg_kept_samples_finish(const cg_kept_samples *kept)
{
    write_samples(kept, kept->call->result, true, !kept->call->stream);
}
