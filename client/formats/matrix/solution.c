// The solution of a linear system, from the result of matrix.solve.
#include "client/cli/client.h"
#include "client/formats/formats.h"
#include "client/formats/npy.h"
#include "proto/array.h"
#include "proto/format.h"

#include <stdlib.h>

typedef enum form { COLUMN, MARKET, NPY } form;

static cg_status write_x(const cg_reply *reply, form as, FILE *stream, cg_error *err)
{
    cg_array array;
    CG_TRY(cg_array_open(cJSON_GetObjectItemCaseSensitive(reply->json, "x"), reply->payload, "x", &array, err));
    double *x = calloc(array.count + 1, sizeof *x);
    if (!x)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the solution");
    cg_status status = cg_array_to_doubles(&array, "x", x, err);
    if (as == NPY && status == CG_OK)
        cg_npy_write(stream, &(cg_array){array.shape, array.count, .data = (const char *)x, .dtype = CG_F64});
    if (as == MARKET)
        fprintf(stream, "%%%%MatrixMarket matrix array real general\n%zu 1\n", array.count);
    for (size_t i = 0; as != NPY && i < array.count && status == CG_OK; i++) {
        char text[CG_NUMBER_BYTES];
        cg_format_double(x[i], text);
        fprintf(stream, "%s\n", text);
    }
    free(x);
    return status;
}

cg_status cg_solution_write_market(const cg_reply *reply, FILE *stream, cg_error *err)
{
    return write_x(reply, MARKET, stream, err);
}

cg_status cg_solution_write_column(const cg_reply *reply, FILE *stream, cg_error *err)
{
    return write_x(reply, COLUMN, stream, err);
}

cg_status cg_solution_write_npy(const cg_reply *reply, FILE *stream, cg_error *err)
{
    return write_x(reply, NPY, stream, err);
}

cg_status cg_solution_write_json(const cg_reply *reply, FILE *stream, cg_error *err)
{
    (void)err;
    fwrite(reply->text, 1, reply->text_size, stream);
    fputc('\n', stream);
    return CG_OK;
}
