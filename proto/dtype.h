// The element types of binary arrays. All are little-endian.
#pragma once
#include <stddef.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "payloads are used in place");

typedef enum cg_dtype { CG_F64, CG_F32, CG_I64, CG_I32, CG_U16, CG_U8, CG_DTYPE_COUNT } cg_dtype;

enum { CG_MAX_RANK = 4 };

// Row-major dimensions, such as (cg_shape){2, {rows, columns}}.
typedef struct cg_shape {
    int rank; // from 1
    size_t size[CG_MAX_RANK];
} cg_shape;

static inline const char *cg_dtype_name(cg_dtype dtype)
{
    static const char *const names[CG_DTYPE_COUNT] = {"f64", "f32", "i64", "i32", "u16", "u8"};
    return names[dtype];
}

static inline size_t cg_dtype_bytes(cg_dtype dtype)
{
    static const size_t sizes[CG_DTYPE_COUNT] = {8, 4, 8, 4, 2, 1};
    return sizes[dtype];
}

static inline size_t cg_shape_count(cg_shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= shape.size[axis];
    return count;
}
