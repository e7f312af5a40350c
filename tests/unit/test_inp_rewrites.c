// A generated town is the same model however its file is saved, and in any units.
#include "tests/support/support.h"
#include "tests/unit/inp_rewrite.h"
#include "tests/unit/inp_rig.h"
#include "water/model/units.h"

#include <math.h>
#include <string.h>

#define SAME(field) same(a->field, b->field, tolerance, #field)

static void same(double a, double b, double tolerance, const char *what)
{
    if (!(fabs(a - b) <= tolerance * fabs(a)))
        cr_assert_fail("%s is %.17g, not %.17g", what, b, a);
}

static void same_id(const char *a, const char *b)
{
    if (strcmp(a, b) != 0)
        cr_assert_fail("found %s in place of %s", b, a);
}

// Shuffling the sections renumbers tanks and links, so elements are paired by ID.
static void compare_node(const cg_model *a, const cg_model *b, int i, double tolerance)
{
    const cg_node *mine = &a->nodes[i], *other = inp_node(b, mine->id);
    same(mine->elevation_ft, other->elevation_ft, tolerance, mine->id);
    if (i < a->junction_count) {
        SAME(demands[i].base_cfs), SAME(demands[i].pattern);
        return;
    }
    const cg_tank *tank = &a->tanks[i - a->junction_count], *twin = &b->tanks[other - b->nodes - b->junction_count];
    same(tank->initial_head_ft, twin->initial_head_ft, tolerance, mine->id);
    same(tank->max_volume_ft3, twin->max_volume_ft3, tolerance, mine->id);
}

static void compare_link(const cg_link *a, const cg_link *b, double tolerance)
{
    SAME(type), SAME(state), SAME(setting), SAME(length_ft), SAME(diameter_ft), SAME(roughness);
}

static void compare_models(const cg_model *a, const cg_model *b, double tolerance)
{
    SAME(node_count), SAME(junction_count), SAME(link_count), SAME(control_count), SAME(factor_count), SAME(rule_count);
    SAME(times.duration_s), SAME(options.headloss), SAME(premises[0].value), SAME(actions[0].state);
    SAME(pumps[0].shutoff_ft), SAME(pumps[0].resistance), SAME(pumps[0].exponent);
    for (int i = 0; i < a->node_count; i++)
        compare_node(a, b, i, tolerance);
    for (const cg_link *link = a->links; link < a->links + a->link_count; link++) {
        const cg_link *twin = inp_link(b, link->id);
        compare_link(link, twin, tolerance);
        same_id(a->nodes[link->from].id, b->nodes[twin->from].id);
        same_id(a->nodes[link->to].id, b->nodes[twin->to].id);
    }
    for (int i = 0; i < a->factor_count; i++)
        SAME(factors[i]);
    for (int i = 0; i < a->control_count; i++) {
        SAME(controls[i].trigger), SAME(controls[i].state), SAME(controls[i].head_ft), SAME(controls[i].time_s);
        same_id(a->links[a->controls[i].link].id, b->links[b->controls[i].link].id);
    }
}

Test(inp_rewrites, any_way_of_saving_gives_the_same_model)
{
    for (uint64_t seed = 0; seed < 64; seed++) {
        const cg_generate_options options = inp_full_town(150, seed);
        const char *clean = inp_generate(&options);
        size_t size_bytes = 0;
        const char *bytes = inp_rewrite(clean, seed, &size_bytes);
        compare_models(inp_read(clean), inp_read_bytes(bytes, size_bytes), 0);
    }
}

Test(inp_rewrites, any_units_give_the_same_model)
{
    for (int headloss = CG_HAZEN_WILLIAMS; headloss <= CG_CHEZY_MANNING; headloss++) {
        cg_generate_options options = inp_full_town(300, 5);
        options.headloss = headloss;
        const cg_model *metric = inp_read(inp_generate(&options));
        for (options.flow_code = 0; options.flow_code < CG_FLOW_UNIT_COUNT; options.flow_code++)
            compare_models(metric, inp_read(inp_generate(&options)), 1e-10); // the file has 12 digits
    }
}

static int root(int *parents, int node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

Test(generate, towns_of_any_size_are_connected_and_looped)
{
    static int parents[6000];
    for (int size = 2; size < 5900; size += 1 + size / 3) {
        const cg_generate_options options = size % 2 ? inp_full_town(size, size) : cg_generate_defaults(size, size);
        const cg_model *model = inp_read(inp_generate(&options));
        cr_expect(model->junction_count == size && model->notice_count == 0);
        int parts = model->node_count;
        for (int i = 0; i < model->node_count; i++)
            parents[i] = i;
        for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
            const int from = root(parents, link->from), to = root(parents, link->to);
            parts -= from != to;
            parents[from] = to;
        }
        cr_expect_eq(parts, 1, "%d junctions", size);
        cr_expect_geq(model->link_count, model->node_count + size / 20);
    }
}

Test(generate, the_seed_decides_the_town)
{
    const cg_generate_options one = cg_generate_defaults(50, 1), two = cg_generate_defaults(50, 2);
    cr_expect_str_eq(inp_generate(&one), inp_generate(&one));
    cr_expect_str_neq(strstr(inp_generate(&one), "[PIPES]"), strstr(inp_generate(&two), "[PIPES]"));
}
