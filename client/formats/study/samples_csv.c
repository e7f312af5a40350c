// Kept samples as CSV, a row for each.
#include "client/formats/csv.h"
#include "client/formats/formats.h"
#include "client/formats/study/samples.h"

static void write_header(FILE *stream, const cJSON *columns)
{
    fputs("sample", stream);
    for (const cJSON *name = columns->child; cJSON_IsString(name); name = name->next) {
        fputc(',', stream);
        cg_csv_write_text(stream, name->valuestring);
    }
    fputc('\n', stream);
}

cg_status cg_sample_chunk_write_csv(const cg_sample_chunk *samples, FILE *stream, cg_error *err)
{
    (void)err;
    if (samples->columns)
        write_header(stream, samples->columns);
    for (size_t row = 0; row < samples->row_count; row++) {
        fprintf(stream, "%lld", samples->first_sample + (long long)row);
        for (size_t column = 0; column < samples->column_count; column++) {
            fputc(',', stream);
            cg_csv_write_number(stream, samples->values[row * samples->column_count + column]);
        }
        fputc('\n', stream);
    }
    return CG_OK;
}
