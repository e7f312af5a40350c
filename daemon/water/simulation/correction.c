#include "water/simulation/correction.h"

#include "water/model/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Of one solve. Multigrid needs some tens, and the caller refines.
enum { MAX_ITERATIONS = 500 };

static void add_entry(cg_matrix *matrix, int row, int column, double value)
{
    int at = matrix->row_start[row]++;
    matrix->columns[at] = column;
    matrix->values[at] = value;
}

// Each junction has room for its diagonal and for all its links. Tidying drops what stays zero.
static void assemble(const cg_correction *c)
{
    const cg_net *net = &c->lane->net;
    int *start = memset(c->matrix->row_start, 0, ((size_t)c->count + 1) * sizeof *start);
    for (int j = 0; j < net->junction_count; j++)
        if (c->unknown[j] != CG_NONE)
            start[c->unknown[j] + 1] += net->incidence_first[j + 1] - net->incidence_first[j] + 1;
    cg_accumulate(start, c->count);
    for (int j = 0; j < net->junction_count; j++) {
        int row = c->unknown[j];
        if (row == CG_NONE)
            continue;
        double diagonal = cg_outflow_ground(c->lane, j);
        for (int i = net->incidence_first[j]; i < net->incidence_first[j + 1]; i++) {
            int k = net->incidence_link[i], node = cg_far_end(net, k, j);
            int column = node < net->junction_count ? c->unknown[node] : CG_NONE;
            double w = column == row ? 0.0 : c->lane->state.conductance[k];
            diagonal += w;
            add_entry(c->matrix, row, column == CG_NONE ? row : column, column == CG_NONE ? 0.0 : -w);
        }
        add_entry(c->matrix, row, row, diagonal * (1.0 + 1e-15)); // so that rounding leaves it dominant
    }
    cg_rewind(start, c->count);
}

cg_status cg_correction_prepare(cg_correction *correction, cg_error *err)
{
    cg_correction *c = correction;
    const cg_net *net = &c->lane->net;
    if (c->count == 0)
        return CG_OK;
    c->vectors = calloc(2 * (size_t)c->count, sizeof *c->vectors);
    if (!c->vectors)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    size_t room = (size_t)net->junction_count + (size_t)net->incidence_count;
    CG_TRY(cg_matrix_create_sparse((size_t)c->count, room, c->task, &c->matrix, err));
    assemble(c);
    CG_TRY(cg_matrix_tidy(c->matrix, c->task, err));
    cg_position fault;
    CG_TRY(cg_matrix_check(c->matrix, 0, c->task, &fault, err));
    c->options = cg_solve_defaults(c->matrix);
    c->options.max_iterations = MAX_ITERATIONS;
    c->options.from_zero = true;
    c->options.pool = c->pool;
    return cg_pcg_setup_provide(&c->setup, c->matrix, (cg_pcg_needs){.amg = true, .gpu = c->gpu}, c->task, &c->options,
                                err);
}

void cg_correction_release(cg_correction *correction)
{
    cg_pcg_setup_free(&correction->setup);
    cg_matrix_destroy(correction->matrix);
    free(correction->vectors);
    correction->matrix = NULL;
    correction->vectors = NULL;
}

cg_status cg_correction_apply(cg_correction *correction, const double *imbalance_cfs, double enough_cfs,
                              double *head_ft, cg_error *err)
{
    cg_correction *c = correction;
    const int junction_count = c->lane->net.junction_count;
    if (c->count == 0)
        return CG_OK;
    double *b = memset(c->vectors, 0, 2 * (size_t)c->count * sizeof *b), *x = b + c->count, squares = 0.0;
    for (int j = 0; j < junction_count; j++)
        if (c->unknown[j] != CG_NONE)
            b[c->unknown[j]] += imbalance_cfs[j];
    for (int i = 0; i < c->count; i++)
        squares += b[i] * b[i];
    if (sqrt(squares) <= enough_cfs)
        return CG_OK;
    c->options.tolerance = fmax(enough_cfs / sqrt(squares), 1e-10);
    cg_solution solution = {0};
    cg_status status = cg_solve(c->matrix, &c->options, b, x, &solution, c->task, err);
    c->iterations += (size_t)solution.history.count;
    cg_pcg_history_free(&solution.history);
    for (int j = 0; j < junction_count; j++)
        head_ft[j] += c->unknown[j] != CG_NONE ? x[c->unknown[j]] : 0.0;
    return status;
}
