// The engine's own function for a tank's volume, given the tables of a network of that one tank.
#include "water/model/model.h"
#include "water/model/scalar.h"
#include "water/model/tables.h"

typedef const cg_net *cg_lane;
#define NET(name) (s->name)
#define TABLE(name, i) (s->name[i])
#define VARIED(name, i) TABLE(name, i)
#define TANK(name, i) TABLE(name, i)
#define JOB(name) 0
#define STATE(name, i) ((void)s, (void)(i), 0.0)
#define INPUT(name, i) 0.0
#include "shaders/water/laws/curves.h"

#include "shaders/water/fields/volume.h"

double cg_model_tank_volume_ft3(const cg_model *model, int tank, double head_ft)
{
    cg_tank *vessel = &model->tanks[tank];
    const cg_curve *curve = vessel->volume_curve == CG_NONE ? NULL : &model->curves[vessel->volume_curve];
    const cg_net net = {.length_per_ft = model->units.length_per_ft,
                        .volume_per_ft3 = model->units.volume_per_ft3,
                        .elevation_ft = &model->nodes[model->junction_count + tank].elevation_ft,
                        .tank_area_ft2 = &vessel->area_ft2,
                        .tank_min_head_ft = &vessel->min_head_ft,
                        .tank_min_ft3 = &vessel->min_volume_ft3,
                        .point_count = curve ? curve->count : 0,
                        .tank_curve = (int[]){curve ? 0 : CG_NONE},
                        .point_first = (int[]){0, curve ? curve->count : 0},
                        .points = curve ? (double *)(model->curve_points + curve->first) : NULL};
    return cg_tank_volume_ft3(&net, 0, head_ft);
}
