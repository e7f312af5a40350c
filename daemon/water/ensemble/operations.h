// shaders/water/ensemble/move.h as C, where the lanes of a block are a vector loop. Included once for each instruction
// set, with CG_RUN_OPERATIONS as the name to give it. All of them round alike.
#include "water/ensemble/backend.h"

static inline void set_filled(cg_block_state *at, int slot, bool is_filled)
{
    if (is_filled == (at->row_of[slot] != 0))
        return;
    if (is_filled) {
        at->row_of[slot] = at->spare_count > 0 ? at->spare_rows[--at->spare_count] : ++at->row_count;
    } else {
        at->spare_rows[at->spare_count++] = at->row_of[slot];
        at->row_of[slot] = 0;
    }
}

#define CG_FN static inline
#define REAL(x) ((double)(x))
#define WHOLE(x) ((int)(x))
#define EVENTS cg_block_state *restrict
#define CG_EACH_EVENT() _Pragma("omp simd simdlen(32)") for (size_t lane = 0; lane < CG_BLOCK_EVENTS; lane++)
#define NEW_LANES(name) double name[CG_BLOCK_EVENTS]
#define LANES(name) const double name[restrict CG_BLOCK_EVENTS]
#define MINE(name) name[lane]
#define HAS_LANE(lane) true
#define FROM_LANE(name, lane) name[lane]
#define TO_LANE(name, lane, value) name[lane] = (value)
#define OPERATION(index) at->plan->operations[index]
#define TERM_SLOT(term) at->plan->term_slots[term]
#define WEIGHT(term) at->plan->weights[term]
#define STEP(index) at->plan->steps[index]
#define FLOW(index) at->plan->flows[index]
#define FACTOR(index) at->factors[index]
#define WATCH at->watch
#define FIRST_DOSE(node) at->first_doses[node]
#define DOSE(index) at->doses[index]
#define IS_FILLED(slot) (at->row_of[slot] != 0)
#define SET_FILLED(slot, is_filled) set_filled(at, slot, is_filled)
#define QUALITY(slot) at->qualities[(size_t)at->row_of[slot] * CG_BLOCK_EVENTS + lane]
#define QUALITY_OR_ZERO(slot) QUALITY(slot)
#define COUNT(row) at->counts[(size_t)(row)*CG_BLOCK_EVENTS + lane]
#define KEEP_FIRST(row, is_seen, reading) COUNT(row) += -(COUNT(row) == 0) & -(is_seen) & (reading)
#define ADD_TO_COUNT(row, amount) COUNT(row) += (amount)
#define RESULT(row) at->results[(size_t)(row)*CG_BLOCK_EVENTS + lane]
#include "shaders/water/ensemble/move.h"

// Whether these operations would leave everything as it is. Without branches, it is far quicker than asking each.
static inline bool are_clean(const cg_block_state *at, int first, int end)
{
    const cg_operation *operations = at->plan->operations;
    int any = 0;
    for (int term = operations[first].first_term; term < operations[end].first_term; term++)
        any |= at->row_of[at->plan->term_slots[term]];
    if (any)
        return false;
    for (int i = first; i < end; i++) {
        const int role = cg_role_of(operations[i]), node = operations[i].node > 0 ? operations[i].node : 0;
        const int has_slot = (operations[i].slot >= 0) & (role != CG_ROLE_PICK) & (role != CG_ROLE_EXTREMES);
        any |= (at->row_of[operations[i].slot & -has_slot] & -has_slot) |
               (at->first_doses[node + 1] - at->first_doses[node]) | (role == CG_ROLE_ONE) | (role == CG_ROLE_EXTREMES);
    }
    return !any;
}

void CG_RUN_OPERATIONS(cg_block_state *at, int first, int end)
{
    enum { GROUP = 32 };
    for (; first < end; first += GROUP) {
        const int group_end = end - first < GROUP ? end : first + GROUP;
        if (are_clean(at, first, group_end))
            continue;
        for (int index = first; index < group_end; index++)
            if (cg_operation_prepare(at, index))
                cg_operation_run(at, index);
    }
}
