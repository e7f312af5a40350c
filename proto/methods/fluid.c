#include "fluid/scene.h"
#include "proto/methods/common.h"

// These keep every product of the scene's numbers well inside the range of a float.
#define LARGEST 1e9
#define SMALLEST 1e-9
#define SLIPS "no-slip free-slip"

static const cg_member coordinate = {.forms = CG_AS_NUMBER, CG_RANGE(-LARGEST, LARGEST)};
#define COORDINATES(count, form) CG_AS_LIST, form, CG_RANGE(count, count), .each = &coordinate

static const cg_member outline[] = {
    {"box", COORDINATES(4, "[left, bottom, right, top]")},
    {"circle", COORDINATES(3, "[x, y, radius]")},
    {"polygon", CG_AS_ARRAY, "Its corners in order, each [x, y]"},
    {"mask", CG_AS_ARRAY, "Rows from the top down, stretched over `box` or else the scene. The shape is what is not 0"},
    {"image", CG_AS_TEXT, "A file, whose dark pixels cgctl and Python send as `mask`"},
    {"invert", CG_AS_BOOL, "The shape is the rest of the mask or image"},
    {0},
};
static const cg_member liquid[] = {{"a shape", .shared = outline}, {"velocity", COORDINATES(2, "[u, v]")}, {0}};
static const cg_member obstacle[] = {{"a shape", .shared = outline}, {"wall", CG_AS_CHOICE, .choices = SLIPS}, {0}};

static const cg_member wall[] = {
    {"speed", CG_AS_NUMBER, "It slides along itself, towards +x or +y", CG_RANGE(-LARGEST, LARGEST)},
    {"inflow", CG_AS_NUMBER, "The mean speed of liquid into the box", CG_RANGE(SMALLEST, LARGEST)},
    {"profile", CG_AS_CHOICE, "Of an inflow", .choices = "uniform parabolic"},
    {"outflow", CG_AS_BOOL},
    {"span", COORDINATES(2, "[from, to] along the wall")},
    {"wall", CG_AS_CHOICE, "Outside the span", .choices = SLIPS},
    {0},
};
#define WALL CG_AS_CHOICE | CG_AS_OBJECT, .choices = SLIPS " outflow", .members = wall

static const cg_member extent[] = {
    {"cells", CG_AS_WHOLE, "Across the box", CG_RANGE(CG_FLUID_MIN_SIDE, CG_FLUID_MAX_SIDE)},
    {"duration", CG_AS_NUMBER, "Seconds", CG_RANGE(SMALLEST, LARGEST)},
    {"steady", CG_AS_BOOL | CG_AS_NUMBER, "Stop once the flow changes by less than this; true is 1e-5", CG_RANGE(0, 1)},
    {0},
};

static const cg_member scene[] = {
    {"size", COORDINATES(2, "[width, height]"), CG_REQUIRED},
    {"a scene's extent", .shared = extent},
    {"viscosity", CG_AS_NUMBER, "Kinematic", CG_RANGE(0, LARGEST), CG_DEFAULT(1e-6)},
    {"density", CG_AS_NUMBER, CG_RANGE(SMALLEST, LARGEST), CG_DEFAULT(1000)},
    {"gravity", COORDINATES(2, "[x, y], such as [0, -9.81]")},
    {"liquid", CG_AS_LIST, "Absent for a full box; empty for a dry one with an inflow",
     CG_RANGE(0, CG_FLUID_MAX_SHAPES), .each = CG_EACH (CG_AS_OBJECT, .members = liquid)},
    {"obstacles", CG_AS_LIST, CG_RANGE(0, CG_FLUID_MAX_SHAPES), .each = CG_EACH (CG_AS_OBJECT, .members = obstacle)},
    {"walls", CG_AS_CHOICE | CG_AS_OBJECT, .choices = SLIPS,
     .members = CG_MEMBERS({"left", WALL}, {"right", WALL}, {"bottom", WALL}, {"top", WALL})},
    {"markers", CG_AS_WHOLE, "Along each side of a cell", CG_RANGE(2, CG_FLUID_MAX_MARKER_ROWS), CG_DEFAULT(3)},
    {0},
};

static const cg_member params[] = {
    {"scene", CG_AS_CHOICE | CG_AS_OBJECT, "In SI units; `cells`, `duration` and `steady` beside it replace its own",
     .choices = "cavity dam-break cylinder", .members = scene, CG_REQUIRED},
    {"a scene's extent", .shared = extent},
    {"reynolds", CG_AS_NUMBER, "Of the cavity or the cylinder", CG_RANGE(1e-3, 1e6), CG_DEFAULT(100)},
    {"steps", CG_AS_WHOLE, "Stop after this many", CG_RANGE(1, INT32_MAX)},
    {"frames", CG_AS_WHOLE, "Equal intervals. There is also a frame at time 0, and one at an early end",
     CG_RANGE(1, 100000), CG_DEFAULT(100)},
    {"fields", CG_AS_LIST, "A stream has all by default. Without a stream, the result's `frame` is the last one",
     .each = CG_EACH (CG_AS_CHOICE, .choices = "u v pressure fill")},
    {"courant", CG_AS_NUMBER, "Cells crossed in a step", CG_RANGE(1e-3, 1), CG_DEFAULT(0.5)},
    {"time_step", CG_AS_NUMBER, "A fixed step, shortened only to meet a frame and for the first step",
     CG_RANGE(1e-15, 1e9)},
    {"tolerance", CG_AS_NUMBER, "Of each pressure solve: the 2-norm of the divergence left, over that before it",
     CG_RANGE(1e-12, 0.1), CG_DEFAULT(1e-4)},
    CG_SOLVE_PARAMS,
    {0},
};

static const cg_member frame[] = {
    {"time cell_size", CG_AS_NUMBER},
    {"step", CG_AS_WHOLE},
    {"speed_scale", CG_AS_NUMBER, "A typical top speed, the same in every frame"},
    {"open", CG_AS_BOOL, "The box has an inflow or an outflow"},
    {"u? v? pressure?", CG_AS_ARRAY, "[ny, nx], at the cells' centres, from the bottom row up"},
    {"fill?", CG_AS_ARRAY, "Percent of liquid; 255 in an obstacle"},
    {0},
};

static const cg_member force[] = {
    {"x y", CG_AS_ARRAY, "In N for each metre of depth, at each frame"},
    {"since", CG_AS_NUMBER, "The rest are of every step from this time on: the last third of the run"},
    {"mean least most", CG_AS_LIST, "[x, y]", .each = CG_EACH (CG_AS_NUMBER)},
    {"frequency", CG_AS_LIST, "[x, y], in Hz; null for a force that does not swing evenly",
     .each = CG_EACH (CG_AS_NUMBER)},
    {"drag? peak_drag? lift? peak_lift? strouhal?", CG_AS_NUMBER,
     "With one inflow: coefficients, from its mean speed and the obstacle's width across it"},
    {0},
};

static const cg_member result[] = {
    CG_WITH(cg_solve_result),
    {"iterations", CG_AS_OBJECT, "Of the last step", .members = cg_iterations_result},
    {"nx ny markers steps pressure_iterations", CG_AS_WHOLE},
    {"cell_size time tolerance", CG_AS_NUMBER},
    {"steady", CG_AS_BOOL},
    {"change", CG_AS_NUMBER, "In the last step, as steady measures it"},
    {"residual", CG_AS_NUMBER, "The largest that a pressure solve ended with"},
    {"stages", CG_AS_OBJECT, "Microseconds in all steps",
     .members = CG_MEMBERS({"advection divergence pressure velocity surface", CG_AS_NUMBER})},
    {"history", CG_AS_OBJECT, "A value for each frame",
     .members = CG_MEMBERS({"time area front height speed", CG_AS_ARRAY})},
    {"forces", CG_AS_LIST, "On each obstacle", .each = CG_EACH (CG_AS_OBJECT, .members = force)},
    {"centerline", CG_AS_OBJECT, "Up the middle of the box, at the end", .members = CG_MEMBERS({"y u", CG_AS_ARRAY})},
    {"midline", CG_AS_OBJECT, "Across the middle of the box, at the end", .members = CG_MEMBERS({"x v", CG_AS_ARRAY})},
    {"frame?", CG_AS_OBJECT, .members = frame},
    {0},
};

const cg_method_spec cg_fluid_simulate_spec = {
    "Simulates [incompressible flow](fluid.md) in two dimensions, with a free surface.",
    params,
    result,
    CG_MEMBERS(CG_WITH(cg_chunk_start), {"frame", CG_AS_OBJECT, .members = frame}),
};
