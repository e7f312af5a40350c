// An elimination order for a sparse symmetric pattern, in levels. A level holds the nodes of one height in the
// elimination tree, so that all of it can be eliminated at once; fill stays near that of minimum degree.
#pragma once
#include "base/task.h"

#include <stdbool.h>

typedef struct cg_levels {
    int node_count, level_count;
    int early_level_count; // the levels that hold the early nodes, and no others
    int *position;         // [node_count] of each node in the order; everything below is in that numbering
    int *level_first;      // [level_count + 1]
    int *column_first;     // [node_count + 1]
    int *rows;             // the later nodes that each touches when it is eliminated, ascending
    size_t pair_count;     // of rows within a column, over all columns: the products in a factorisation
} cg_levels;

// `ends` is [2 * edge_count], with no edge from a node to itself; an edge may repeat. The nodes that `is_early` marks
// are eliminated first; it may be NULL. Fails with CG_ERR_LIMIT once the products pass max_pairs. The caller releases
// the result with cg_levels_free, also on failure.
cg_status cg_levels_find(int node_count, int edge_count, const int *ends, const bool *is_early, size_t max_pairs,
                         cg_task *task, cg_levels *out, cg_error *err);
void cg_levels_free(cg_levels *levels);
