// Writing operations down, and queues of water whose qualities are known only by name.
#include "water/ensemble/sketch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 1 << 27 }; // so that the widest array, of operations, stays under 2 GiB

bool cg_sketch_grow(cg_sketch *sketch, void *array_pointer, int *room, size_t count, size_t element_bytes)
{
    if (sketch->failure.status != CG_OK)
        return false;
    if (count <= (size_t)*room)
        return true;
    if (count >= MOST_ELEMENTS) {
        cg_fail(&sketch->failure, CG_ERR_LIMIT,
                "following the water of %d nodes for so many quality steps takes over %d terms; shorten the duration "
                "or lengthen the quality step",
                sketch->model->node_count, MOST_ELEMENTS);
        return false;
    }
    size_t wanted = *room > 0 ? (size_t)*room : 4;
    while (wanted < count)
        wanted *= 2;
    if (cg_task_reserve(sketch->task, (wanted - (size_t)*room) * element_bytes, &sketch->failure) != CG_OK)
        return false;
    void *array = NULL;
    memcpy((void *)&array, array_pointer, sizeof array);
    array = realloc(array, wanted * element_bytes);
    if (!array) {
        cg_fail(&sketch->failure, CG_ERR_MEMORY, "no memory to follow the water");
        return false;
    }
    memcpy(array_pointer, (const void *)&array, sizeof array);
    *room = (int)wanted;
    return true;
}

void cg_sketch_add(cg_sketch *sketch, int made_by, double weight)
{
    cg_ensemble_plan *plan = sketch->plan;
    if (weight == 0)
        return;
    const size_t count = (size_t)plan->term_count + 1;
    if (plan->term_count == sketch->weight_room &&
        !(cg_sketch_grow(sketch, (void *)&plan->term_slots, &sketch->term_room, count, sizeof(int)) &&
          cg_sketch_grow(sketch, (void *)&plan->weights, &sketch->weight_room, count, sizeof(double))))
        return;
    plan->term_slots[plan->term_count] = made_by;
    plan->weights[plan->term_count++] = weight;
}

void cg_sketch_add_water(cg_sketch *sketch, const cg_vessel *vessel, const cg_water *water, double weight)
{
    if (sketch->is_age)
        cg_sketch_add(sketch, CG_MADE_ONE, weight * (vessel->history - water->mark));
    cg_sketch_add(sketch, water->made_by, sketch->is_age ? weight : weight * (vessel->history * water->mark));
}

int cg_sketch_close(cg_sketch *sketch, double total, int role, int node)
{
    cg_ensemble_plan *plan = sketch->plan;
    if (!cg_sketch_grow(sketch, (void *)&plan->operations, &sketch->operation_room, (size_t)plan->operation_count + 2,
                        sizeof(cg_operation)))
        return CG_MADE_ONE;
    for (int term = sketch->open_term; term < plan->term_count; term++)
        plan->weights[term] /= total;
    plan->operations[plan->operation_count] =
        (cg_operation){sketch->open_term, CG_NONE, node, (plan->step_count - 1) * CG_ROLE_COUNT + role};
    plan->operations[plan->operation_count + 1].first_term = sketch->open_term = plan->term_count;
    return plan->operation_count++;
}

void cg_sketch_close_result(cg_sketch *sketch, double total, int role, int node, int result)
{
    const int operation = cg_sketch_close(sketch, total, role, node);
    if (sketch->failure.status == CG_OK)
        sketch->plan->operations[operation].slot = result;
}

cg_water cg_vessel_fresh(const cg_sketch *sketch, const cg_vessel *vessel, int made_by, double volume_ft3)
{
    return (cg_water){volume_ft3, sketch->is_age ? vessel->history : 1 / vessel->history, made_by};
}

void cg_vessel_pour(cg_sketch *sketch, cg_vessel *vessel, int made_by, double volume_ft3)
{
    if (vessel->count == vessel->room) {
        if (!cg_sketch_grow(sketch, (void *)&vessel->ring, &vessel->room, (size_t)vessel->count + 1, sizeof(cg_water)))
            return;
        memcpy(vessel->ring + vessel->count, vessel->ring,
               (size_t)vessel->head * sizeof(cg_water)); // the part that wrapped
    }
    *cg_vessel_at(vessel, vessel->count++) = cg_vessel_fresh(sketch, vessel, made_by, volume_ft3);
}

double cg_vessel_draw(cg_sketch *sketch, cg_vessel *vessel, double volume_ft3)
{
    double drawn_ft3 = 0;
    while (volume_ft3 > 0 && vessel->count > 0) {
        cg_water *water = cg_vessel_at(vessel, 0);
        const double taken_ft3 = water->volume_ft3 < volume_ft3 ? water->volume_ft3 : volume_ft3;
        cg_sketch_add_water(sketch, vessel, water, taken_ft3);
        drawn_ft3 += taken_ft3;
        volume_ft3 -= taken_ft3;
        water->volume_ft3 -= taken_ft3;
        if (water->volume_ft3 <= 0)
            cg_vessel_drop_oldest(vessel);
    }
    return drawn_ft3;
}

double cg_vessel_add_all(cg_sketch *sketch, const cg_vessel *vessel)
{
    double volume_ft3 = 0;
    for (int i = 0; i < vessel->count; i++) {
        cg_sketch_add_water(sketch, vessel, cg_vessel_at(vessel, i), cg_vessel_at(vessel, i)->volume_ft3);
        volume_ft3 += cg_vessel_at(vessel, i)->volume_ft3;
    }
    return volume_ft3;
}

void cg_vessel_reverse(cg_vessel *vessel)
{
    for (int near = 0, far = vessel->count - 1; near < far; near++, far--) {
        const cg_water water = *cg_vessel_at(vessel, near);
        *cg_vessel_at(vessel, near) = *cg_vessel_at(vessel, far);
        *cg_vessel_at(vessel, far) = water;
    }
}

// As in EPANET, a reaction is one explicit Euler step.
void cg_vessel_react(const cg_sketch *sketch, cg_vessel *vessel, double step_s)
{
    const double range = 1e30; // of the history, and of runaway growth
    if (sketch->is_age) {
        vessel->history += vessel->rate_per_s * step_s;
        return;
    }
    vessel->history *= fmax(0, 1 + vessel->rate_per_s * step_s);
    if (vessel->history > 1 / range && vessel->history < range)
        return;
    for (int i = 0; i < vessel->count; i++)
        cg_vessel_at(vessel, i)->mark = fmin(cg_vessel_at(vessel, i)->mark * vessel->history, range);
    vessel->history = 1;
}
