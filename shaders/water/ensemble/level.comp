#version 450
// Runs one level of an ensemble's plan, whose operations do not depend on each other. An item is one operation for one
// block of events. A workgroup first sifts its items, one to an invocation, and then runs those that have work, each with a
// small team of invocations. layout.h lists what it binds.
#include "shaders/water/ensemble/layout.h"

#define INPUT(NAME, declaration) \
    layout(std430, binding = CG_ENSEMBLE_BIND_##NAME) restrict readonly buffer NAME##_block { declaration; }
#define OUTPUT(NAME, declaration) \
    layout(std430, binding = CG_ENSEMBLE_BIND_##NAME) restrict buffer NAME##_block { declaration; }

layout(local_size_x = CG_ENSEMBLE_GROUP_SIZE) in;
INPUT(OPERATIONS, cg_operation operations[]);
INPUT(TERM_SLOTS, int term_slots[]);
INPUT(WEIGHTS, double weights[]);
INPUT(STEPS, cg_quality_step steps[]);
INPUT(FLOWS, cg_node_flow flows[]);
INPUT(FACTORS, double factors[]);
INPUT(WATCH, cg_ensemble_watch watch);
INPUT(FIRST_DOSES, int first_doses[]);
INPUT(DOSES, cg_dose doses[]);
OUTPUT(FILLED, int filled[]);
OUTPUT(QUALITIES, double qualities[]);
OUTPUT(COUNTS, int counts[]);
OUTPUT(RESULTS, double results[]);
layout(location = 0) uniform int first_operation;
layout(location = 1) uniform int item_count;
layout(location = 2) uniform int block_count;
layout(location = 3) uniform int group_items;

shared int busy_count, busy[CG_ENSEMBLE_GROUP_SIZE];

#define OWN_LANES (CG_BLOCK_EVENTS / CG_ENSEMBLE_TEAM_SIZE)
#define FIRST_LANE (int(gl_LocalInvocationIndex) & (CG_ENSEMBLE_TEAM_SIZE - 1))
#define LANE (FIRST_LANE + own * CG_ENSEMBLE_TEAM_SIZE)
#define CG_FN
#define REAL(x) double(x)
#define WHOLE(x) int(x)
#define EVENTS int
#define CG_EACH_EVENT() for (int own = 0; own < OWN_LANES; own++)
#define NEW_LANES(name) double name[OWN_LANES]
#define LANES(name) double name[OWN_LANES]
#define MINE(name) name[own]
#define HAS_LANE(lane) (((lane) & (CG_ENSEMBLE_TEAM_SIZE - 1)) == FIRST_LANE)
#define FROM_LANE(name, lane) from_lane(name, (lane) / CG_ENSEMBLE_TEAM_SIZE)
#define TO_LANE(name, lane, value) CG_EACH_EVENT() name[own] = (lane) == LANE ? value : name[own]
#define OPERATION(index) operations[index]
#define TERM_SLOT(term) term_slots[term]
#define WEIGHT(term) weights[term]
#define STEP(index) steps[index]
#define FLOW(index) flows[index]
#define FACTOR(index) factors[index]
#define WATCH watch
#define FIRST_DOSE(node) first_doses[at * (watch.node_count + 1) + (node)]
#define DOSE(index) doses[index]
#define IS_FILLED(slot) (filled[(slot) * block_count + at] != 0)
#define SET_FILLED(slot, is_filled) filled[(slot) * block_count + at] = int(is_filled)
#define QUALITY(slot) qualities[((slot) * block_count + at) * CG_BLOCK_EVENTS + LANE]
#define QUALITY_OR_ZERO(slot) (IS_FILLED(slot) ? QUALITY(slot) : 0)
#define COUNT(row) counts[(at * watch.count_rows + (row)) * CG_BLOCK_EVENTS + LANE]
#define KEEP_FIRST(row, is_seen, reading) if (is_seen) atomicCompSwap(COUNT(row), 0, reading) // needs no wait
#define ADD_TO_COUNT(row, amount) if ((amount) != 0) atomicAdd(COUNT(row), amount)
#define RESULT(row) results[(at * watch.result_rows + (row)) * CG_BLOCK_EVENTS + LANE]

// An array with an index that varies would leave the registers.
double from_lane(LANES(values), int wanted)
{
    double value = 0;
    CG_EACH_EVENT() value = own == wanted ? values[own] : value;
    return value;
}

#include "shaders/water/ensemble/move.h"

void main()
{
    int place = int(gl_LocalInvocationIndex), item = int(gl_WorkGroupID.x) * group_items + place;
    if (place == 0)
        busy_count = 0;
    barrier(); // the list is empty before anyone adds to it
    if (place < group_items && item < item_count &&
        cg_operation_prepare(item % block_count, first_operation + item / block_count))
        busy[atomicAdd(busy_count, 1)] = item;
    barrier(); // and whole before anyone reads it
    for (int i = place / CG_ENSEMBLE_TEAM_SIZE; i < busy_count; i += CG_ENSEMBLE_GROUP_SIZE / CG_ENSEMBLE_TEAM_SIZE)
        cg_operation_run(busy[i] % block_count, first_operation + busy[i] / block_count);
}
