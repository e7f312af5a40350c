#include "tests/support/support.h"

#include "client/formats/image/image.h"

#include <gif_lib.h>
#include <math.h>
#include <unistd.h>

static const char *const backends[] = {"cpu", "gpu"};

static const cJSON *simulate(test_client *client, const char *backend, const char *params)
{
    const cJSON *result = test_call(client, "fluid.simulate", "{\"backend\":\"%s\",%s}", backend, params);
    cr_expect_str_eq(test_string(result, "status"), "solved", "%s", test_print(test_item(result, "warnings")));
    cr_expect_str_eq(test_string(result, "backend"), backend);
    cr_expect_leq(test_number(result, "residual"), test_number(result, "tolerance"));
    return result;
}

// The least of sign * value, at the bottom of the parabola through its neighbours.
static double extremum(const cJSON *list, double sign)
{
    const cJSON *least = list->child->next;
    for (const cJSON *item = least; item->next; item = item->next)
        least = sign * item->valuedouble < sign * least->valuedouble ? item : least;
    const double before = least->prev->valuedouble, after = least->next->valuedouble;
    return least->valuedouble - pow(after - before, 2) / (8 * (before - 2 * least->valuedouble + after));
}

// Against Botella and Peyret's extrema at Re 100.
static double cavity_error(test_client *client, const char *backend, int cells)
{
    const cJSON *result =
        simulate(client, backend, test_format("\"scene\":\"cavity\",\"cells\":%d,\"steady\":1e-3", cells));
    cr_expect(cJSON_IsTrue(test_item(result, "steady")));
    const cJSON *u = test_item(result, "centerline.u"), *v = test_item(result, "midline.v");
    return fmax(fabs(extremum(u, 1) / -0.2140424 - 1),
                fmax(fabs(extremum(v, -1) / 0.1795728 - 1), fabs(extremum(v, 1) / -0.2538030 - 1)));
}

static void expect_alike(const cJSON *first, const cJSON *second, const char *path, double tolerance)
{
    const cJSON *other = test_item(second, path)->child, *item;
    cJSON_ArrayForEach (item, test_item(first, path)) {
        cr_assert_float_eq(item->valuedouble, other->valuedouble, tolerance, "%s", path);
        other = other->next;
    }
}

static void check_cavity(test_client *client)
{
    const double coarse = cavity_error(client, "cpu", 16), fine = cavity_error(client, "cpu", 32);
    cr_expect_lt(fine, 0.04); // at second order, well under 1% by 128 cells
    cr_expect_gt(log2(coarse / fine), 1.7);
    cr_expect_float_eq(cavity_error(client, "gpu", 16), coarse, 1e-6);
}

// Points of Martin and Moyce's curves, with the front 0.2 of their time unit ahead, as in other simulations.
static void check_dam_break(test_client *client, const char *backend)
{
    const double width_m = 0.05715, unit_s = sqrt(width_m / 9.81);
    const cJSON *result = simulate(client, backend,
                                   test_format("\"scene\":\"dam-break\",\"cells\":96,\"frames\":2,\"duration\":%g",
                                               (2.83 - 0.2) / sqrt(2) * unit_s));
    cr_expect_float_eq(test_number(result, "history.front.2") / width_m, 3.44, 0.344);
    cr_expect_float_eq(test_number(result, "history.height.1") / (2 * width_m), 0.83, 0.05);
    cr_expect_float_eq(test_number(result, "history.height.2") / (2 * width_m), 0.56, 0.05);
    cr_expect_float_eq(test_number(result, "history.area.2") / (2 * width_m * width_m), 1, 0.02);
    cr_expect_lt(test_number(result, "pressure_iterations") / test_number(result, "steps"), 8);
}

static void check_tank_at_rest(test_client *client, const char *backend, double viscosity)
{
    const cJSON *result = simulate(
        client, backend,
        test_format("\"scene\":{\"size\":[1.9,1],\"cells\":19,\"duration\":0.5,\"viscosity\":%g,\"liquid\":[{\"box\":"
                    "[0,0,2,0.7]}],\"obstacles\":[{\"circle\":[1,0.3,0.2]}]},\"frames\":1,\"fields\":[\"pressure\"]",
                    viscosity));
    cr_expect_lt(test_number(result, "history.speed.1"), 1e-6); // what the pressure's tolerance leaves
    cr_expect_eq(test_number(result, "history.area.1"), test_number(result, "history.area.0"));
    cr_expect_float_eq(test_number(result, "frame.pressure.0.3") - test_number(result, "frame.pressure.5.3"),
                       1000 * 9.81 * 0.5, 0.1);
}

// Odd sides, every kind of wall and shape, and liquid that starts into a wall. The cycles differ in float rounding.
static void check_agreement(test_client *client)
{
    const char *params =
        "\"scene\":{\"size\":[3.7,2.1],\"cells\":37,\"duration\":0.15,\"viscosity\":0.05,\"gravity\":[2,-9],"
        "\"liquid\":[{\"box\":[0,0,2.6,1.23],\"velocity\":[-1,0]},{\"circle\":[3,1.5,0.3]}],\"obstacles\":"
        "[{\"circle\":[1,0.5,0.3]},{\"box\":[2.2,0,2.3,0.6],\"wall\":\"free-slip\"}],\"walls\":{\"left\":"
        "\"free-slip\",\"bottom\":{\"speed\":1}}},\"frames\":3,\"tolerance\":1e-9,\"fields\":[\"v\",\"fill\"]";
    const cJSON *cpu = simulate(client, "cpu", params), *gpu = simulate(client, "gpu", params);
    cr_expect_gt(fabs(test_number(cpu, "centerline.u.1")), 0.05);
    expect_alike(cpu, gpu, "centerline.u", 1e-6);
    expect_alike(cpu, gpu, "frame.v.8", 1e-6);
    expect_alike(cpu, gpu, "frame.fill.11", 0);

    const double allocations = test_number(test_call(client, "info", "{}"), "counters.gpu_allocations");
    expect_alike(gpu, simulate(client, "gpu", params), "centerline.u", 0);
    cr_expect_eq(test_number(test_call(client, "info", "{}"), "counters.gpu_allocations"), allocations);
}

// Markers come in on two sides and leave on the others, past a polygon and a mask.
static void check_open_agreement(test_client *client)
{
    const char *params =
        "\"scene\":{\"size\":[2.3,1.3],\"cells\":23,\"duration\":0.6,\"viscosity\":0.01,\"liquid\":[{\"box\":[0,0,2.3,"
        "0.4]}],"
        "\"obstacles\":[{\"polygon\":[[0.6,0],[1.2,0],[1,0.32]]},{\"mask\":[[0,1],[1,1]],\"box\":[1.5,0.1,1.9,0.5]}],"
        "\"walls\":{\"left\":{\"inflow\":1,\"span\":[0,0.4]},\"top\":{\"inflow\":2,\"span\":[1.2,1.5]},\"right\":"
        "\"outflow\",\"bottom\":{\"outflow\":true,\"span\":[1.3,1.5]}}},\"frames\":3,\"tolerance\":1e-9";
    const cJSON *cpu = simulate(client, "cpu", params), *gpu = simulate(client, "gpu", params);
    cr_expect_gt(fabs(test_number(cpu, "forces.1.x.3")), 10);
    expect_alike(cpu, gpu, "history.area", 0);
    expect_alike(cpu, gpu, "centerline.u", 1e-6);
    expect_alike(cpu, gpu, "forces.0.y", 1e-2); // of thousands of N/m
    expect_alike(cpu, gpu, "forces.1.x", 1e-2);
}

static void check_wake_agreement(test_client *client)
{
    const char *params = "\"scene\":\"cylinder\",\"cells\":55,\"duration\":0.2,\"frames\":2,\"tolerance\":1e-9";
    const cJSON *cpu = simulate(client, "cpu", params), *gpu = simulate(client, "gpu", params);
    expect_alike(cpu, gpu, "centerline.u", 1e-6);
    expect_alike(cpu, gpu, "forces.0.x", 1e-6);
}

// Several tiles on two levels above the bottom, and a surface that cuts coarse cells. Conjugate gradients would still
// converge with a faulty cycle, so this compares the residual of each iteration.
static void check_cycle(test_client *client)
{
    const char *params = "\"scene\":{\"size\":[1.51,1.13],\"cells\":151,\"duration\":1,\"liquid\":[{\"box\":[0,0,1.19,"
                         "0.97]}],\"obstacles\":[{\"circle\":[0.7,0.4,0.1]}]},\"steps\":2,\"frames\":1";
    const cJSON *cpu = simulate(client, "cpu", params), *gpu = simulate(client, "gpu", params);
    cr_expect_leq(test_number(cpu, "pressure_iterations"), 2 * 4); // a digit for each iteration
    cr_assert_eq(test_number(gpu, "pressure_iterations"), test_number(cpu, "pressure_iterations"));
    expect_alike(cpu, gpu, "iterations.residual", 1e-6); // float rounding, of a residual that starts at 1
}

static void check_blow_up(test_client *client, const char *backend)
{
    const cJSON *error = test_call_error(
        client, "fluid.simulate",
        "{\"scene\":\"cavity\",\"reynolds\":1000,\"cells\":16,\"time_step\":5,\"frames\":1,\"backend\":\"%s\"}",
        backend);
    test_expect_contains(test_string(error, "message"), "blew up in step");
    cr_expect_str_eq(test_string(error, "data.field"), "time_step");
}

// One daemon serves them all, since a software device compiles each kernel at its first use.
Test(fluid, both_backends_match_the_references_and_each_other)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    check_cavity(client);
    check_agreement(client);
    check_open_agreement(client);
    check_wake_agreement(client);
    check_cycle(client);
    for (int i = 0; i < 2; i++) {
        check_dam_break(client, backends[i]);
        check_tank_at_rest(client, backends[i], 1e-6);
        check_tank_at_rest(client, backends[i], 1);
        check_blow_up(client, backends[i]);
    }
    test_daemon_stop(daemon);
}

// The same flow, turned so that each wall in turn is the lid.
Test(fluid, every_wall_can_move)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *const lids[][3] = {
        {"top", "centerline.u.13"}, {"bottom", "centerline.u.4"}, {"right", "midline.v.13"}, {"left", "midline.v.4"}};
    double speeds[4];
    for (int i = 0; i < 4; i++) {
        const char *params = test_format("\"scene\":{\"size\":[1,1],\"cells\":16,\"viscosity\":0.01,\"duration\":2,"
                                         "\"walls\":{\"%s\":{\"speed\":1}}},\"tolerance\":1e-9",
                                         lids[i][0]);
        speeds[i] = test_number(simulate(client, "cpu", params), lids[i][1]);
        cr_expect_float_eq(speeds[i], speeds[0], 1e-7, "%s", lids[i][0]);
    }
    cr_expect_gt(fabs(speeds[0]), 0.01);
    test_daemon_stop(daemon);
}

Test(fluid, the_result_does_not_depend_on_the_threads)
{
    const cJSON *results[2];
    for (int i = 0; i < 2; i++) {
        test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", i ? "3" : "1");
        results[i] =
            simulate(test_connect(daemon), "cpu",
                     "\"scene\":{\"size\":[1,1],\"cells\":301,\"duration\":1,\"liquid\":[{\"box\":[0,0,0.6,0.5]}]},"
                     "\"steps\":4");
        test_daemon_stop(daemon);
    }
    expect_alike(results[0], results[1], "centerline.u", 0);
}

Test(fluid, an_impossible_scene_names_its_fault)
{
#define SCENE(fields) "\"scene\":{\"size\":[1,1],\"duration\":1," fields "}"
    const char *const cases[][2] = {
        {"\"scene\":\"lake\"", "cavity"},
        {"\"scene\":{\"size\":[1,1]}", "scene.duration"},
        {"\"scene\":{\"size\":[1,0],\"duration\":1}", "scene.size"},
        {"\"scene\":{\"size\":[1,1000],\"duration\":1}", "gives a grid of 128 x 128000"},
        {"\"scene\":\"dam-break\",\"reynolds\":5", "only to the built-in cavity"},
        {"\"scene\":\"cavity\",\"fields\":[\"heat\"]", "fields must be"},
        {SCENE("\"viscosity\":-1"), "scene.viscosity"},
        {SCENE("\"viscosity\":1e8"), "steps of"},
        {SCENE("\"gravity\":-9.81"), "scene.gravity must be [x, y]"},
        {SCENE("\"liquid\":[]"), "scene.liquid is empty"},
        {SCENE("\"liquid\":[{}]"), "scene.liquid[0] must have either"},
        {SCENE("\"liquid\":[{\"box\":[1,0,0,1]}]"), "left < right"},
        {SCENE("\"liquid\":[{\"box\":[2,2,3,3]}]"), "scene.liquid[0] covers no cell"},
        {SCENE("\"obstacles\":[{\"circle\":[0.5,0.5,0.001]}]"), "thinner than a cell"},
        {SCENE("\"obstacles\":[{\"box\":[0,0,1,1]}]"), "no room for liquid"},
        {SCENE("\"viscosity\":0,\"walls\":{\"top\":{\"speed\":1}}"), "cannot drag"},
#define LEFT(wall) SCENE("\"walls\":{\"right\":\"outflow\",\"left\":" wall "}")
#define OBSTACLE(fields) SCENE("\"obstacles\":[{" fields "}]")
        {LEFT("\"inflow\""), "scene.walls.left must be"},
        {LEFT("{\"inflow\":-1}"), "scene.walls.left.inflow"},
        {LEFT("{\"inflow\":1,\"speed\":1}"), "must have either a speed, an inflow"},
        {LEFT("{\"outflow\":true,\"profile\":\"uniform\"}"), "profile"},
        {LEFT("{\"inflow\":1,\"span\":[0.5,0.2]}"), "from < to"},
        {LEFT("{\"inflow\":1,\"span\":[2,3]}"), "scene.walls.left.span covers no cell"},
        {SCENE("\"walls\":{\"left\":{\"inflow\":1}}"), "no way out"},
        {SCENE("\"walls\":{\"left\":{\"inflow\":2}},\"liquid\":[]"), "nine tenths of its space in 0.45 s"},
        {SCENE("\"walls\":{\"left\":{\"inflow\":1},\"right\":\"outflow\"},\"obstacles\":[{\"box\":[0.5,0,0.6,1]}]"),
         "cuts it off"},
        {SCENE("\"walls\":{\"top\":\"outflow\"},\"obstacles\":[{\"box\":[0,0.9,1,1]}]"), "obstacles block all of it"},
        {OBSTACLE("\"polygon\":[[0,0],[1,1]]"), "scene.obstacles[0].polygon must be a list of 3 to"},
        {OBSTACLE("\"polygon\":[[0,0],[1,1],[1]]"), "scene.obstacles[0].polygon"},
        {OBSTACLE("\"polygon\":[[0,0],[1,1],[1,null]]"), "its corner 2"},
        {OBSTACLE("\"polygon\":[[0,0],[1,0],[2,0]]"), "covers no cell"},
        {OBSTACLE("\"mask\":[0,1]"), "must be rows of numbers"},
        {OBSTACLE("\"mask\":[[0,0]]"), "marks nothing"},
        {OBSTACLE("\"mask\":[[0,null]]"), "row 0, column 1"},
        {OBSTACLE("\"mask\":[[0,1]],\"circle\":[0,0,1]"), "must have either"},
        {OBSTACLE("\"image\":\"wing.png\""), "only cgctl and Python read"},
        {OBSTACLE("\"box\":[0,0,0.5,0.5],\"invert\":true"), "only to a mask"},
        {SCENE("\"walls\":{\"lid\":\"no-slip\"}"), "lid"},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        test_expect_contains(test_string(test_call_error(client, "fluid.simulate", "{%s}", cases[i][0]), "message"),
                             cases[i][1]);
    test_daemon_stop(daemon);
}

Test(fluid, cgctl_writes_pictures_vtk_files_and_json)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *movie = test_path("weir.gif"), *still = test_path("cavity.png");
    test_output run = test_cgctl(daemon, "fluid", test_source("docs/examples/weir.json"), "--size", "32", "--duration",
                                 "0.1", "--frames", "2", "--output", movie, "--vtk", test_path("vtk"), "--timings");
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    test_expect_contains(run.out, "divergence");
    GifFileType *gif = DGifOpenFileName(movie, NULL);
    cr_assert(gif && DGifSlurp(gif) == GIF_OK);
    cr_expect(gif->ImageCount == 3 && gif->SWidth == 512 && gif->SHeight == 256);
    DGifCloseFile(gif, NULL);
    test_expect_contains(test_read(test_path("vtk/flow.pvd"), NULL), "timestep=\"0.1\" file=\"frame-00002.vti\"");
    test_expect_contains(test_read(test_path("vtk/frame-00002.vti"), NULL), "WholeExtent=\"0 32 0 16 0 0\"");

    run = test_cgctl(daemon, "fluid", "cavity", "--re", "10", "--size", "16", "--json", "--output", still);
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    cr_expect_eq(test_number(test_parse(run.out), "centerline.y.17"), 1);
    cr_expect_eq(test_number(test_parse(run.out), "centerline.u.17"), 1);
    cg_image image;
    cr_assert_eq(cg_image_read(&image, still, &(cg_error){0}), CG_OK);
    cr_expect(image.width == 512 && image.height == 512);
    cg_image_release(&image);

    cr_expect_eq(test_cgctl(daemon, "fluid", "cavity", "--size", "16", "--duration", "0.1", "--no-files").exit_code, 1);
    run = test_cgctl(daemon, "fluid", test_write("bad.json", "{\n\"size\": [1, 1\n}"), "--vtk", test_path("none"));
    cr_expect_eq(run.exit_code, 2);
    test_expect_contains(run.err, "bad.json:3: the scene is not valid JSON");
    cr_expect_neq(access(test_path("none"), F_OK), 0);
    test_daemon_stop(daemon);
}
