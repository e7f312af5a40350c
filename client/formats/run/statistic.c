// EPANET's STATISTIC option: one row in place of the series, every report time weighing the same.
#include "client/formats/run/results.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CLOSED_STATE = 2 }; // the last of the closed states; the next is open

typedef struct tally {
    double sum, least, most;
} tally;

// Flows count as magnitudes, and a status as 0 for closed or 1.
static cg_status gather(cg_run_column *column, tally *tallies, cg_error *err)
{
    bool is_flow = strcmp(column->name, "flow") == 0;
    double last_closed = strcmp(column->name, "state") == 0 ? CLOSED_STATE : 0;
    for (size_t row = 0; row < column->row_count; row++) {
        CG_TRY(cg_run_column_read_row(column, err));
        for (size_t i = 0; i < column->width; i++) {
            double value = is_flow ? fabs(column->row[i]) : column->row[i];
            if (column->dtype == CG_U8)
                value = value > last_closed;
            tally *t = &tallies[i];
            *t = row == 0 ? (tally){value, value, value}
                          : (tally){t->sum + value, fmin(t->least, value), fmax(t->most, value)};
        }
    }
    return CG_OK;
}

// A junction that is cut off at any time has no statistic of its head.
static double reduced(tally t, size_t count, const char *statistic)
{
    if (isnan(t.sum) || strcmp(statistic, "average") == 0)
        return t.sum / (double)count;
    if (strcmp(statistic, "range") == 0)
        return t.most - t.least;
    return strcmp(statistic, "minimum") == 0 ? t.least : t.most;
}

static cg_status replace_rows(cg_run_column *column, const tally *tallies, const char *statistic, cg_error *err)
{
    double closed = strcmp(column->name, "state") == 0 ? CLOSED_STATE : 0;
    for (size_t i = 0; i < column->width; i++) {
        double value = reduced(tallies[i], column->row_count, statistic);
        column->row[i] = column->dtype == CG_U8 ? closed + (value >= 0.5) : value;
    }
    column->dtype = CG_F64;
    column->row_count = 1;
    if (fseek(column->spool, 0, SEEK_SET) != 0 ||
        fwrite(column->row, sizeof(double), column->width, column->spool) != column->width ||
        fflush(column->spool) != 0)
        return cg_fail(err, CG_ERR_SYSTEM, "cannot write to a temporary file: %s", strerror(errno));
    return CG_OK;
}

static cg_status reduce_column(cg_run_column *column, const char *statistic, cg_error *err)
{
    tally *tallies = calloc(column->width + 1, sizeof *tallies);
    if (!tallies)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the %s of the results", statistic);
    cg_status status = gather(column, tallies, err);
    if (status == CG_OK)
        status = replace_rows(column, tallies, statistic, err);
    free(tallies);
    return status;
}

cg_status cg_results_reduce(cg_results *results, cg_error *err)
{
    const char *statistic = cJSON_GetStringValue(cg_results_item(results, "network.options.statistic"));
    if (!statistic || strcmp(statistic, "none") == 0 || results->times.row_count == 0)
        return CG_OK;
    cg_results_rewind(results);
    for (size_t i = 0; i < results->column_count; i++)
        if (results->columns[i].group <= CG_RUN_LINKS)
            CG_TRY(reduce_column(&results->columns[i], statistic, err));
    results->times.row_count = 1;
    results->statistic = statistic;
    return CG_OK;
}
