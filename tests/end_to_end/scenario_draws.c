#include "tests/end_to_end/scenario_draws.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct drawing {
    const cg_model *model;
    const char *inp;
    unsigned short random[3];
} drawing;

// Three significant digits, so that "%g" loses nothing.
static double between(drawing *d, double least, double most)
{
    return strtod(test_format("%.3g", least + (most - least) * erand48(d->random)), NULL);
}

static int choose(drawing *d, int count, bool (*fits)(const cg_model *, int))
{
    for (int i = 0, first = (int)(erand48(d->random) * count); i < count; i++)
        if (fits(d->model, (first + i) % count))
            return (first + i) % count;
    return CG_NONE;
}

enum { DROP = -1, EXTEND = -2 };

// In the section's lines whose word `key` is `id`, puts `text` in place of a word, drops the line or extends it.
static void edit(drawing *d, const char *section, int key, const char *id, int word, const char *text)
{
    char *edited = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&edited, &size);
    bool is_inside = false;
    for (const char *line = d->inp, *next; *line; line = next) {
        const char *starts[8], *at = line;
        next = line + strcspn(line, "\n") + (line[strcspn(line, "\n")] != '\0');
        for (int i = 0; i < 8; i++, at += strcspn(at, " \t\r\n;"))
            starts[i] = at += strspn(at, " \t");
        if (*starts[0] == '[')
            is_inside = strncasecmp(starts[0], section, strlen(section)) == 0;
        bool matches =
            is_inside && strcspn(starts[key], " \t\r\n;") == strlen(id) && strncmp(starts[key], id, strlen(id)) == 0;
        const char *from = word >= 0 ? starts[word] : line + strcspn(line, "\r\n;");
        const char *rest = from + strcspn(from, " \t\r\n;");
        if (!matches)
            fwrite(line, 1, (size_t)(next - line), out);
        else if (word != DROP)
            fprintf(out, "%.*s %s %.*s", (int)(from - line), line, text, (int)(next - rest), rest);
    }
    fclose(out);
    d->inp = test_format("%s", edited);
    free(edited);
}

static void append(drawing *d, const char *lines)
{
    const char *end = strcasestr(d->inp, "\n[END]");
    d->inp = test_format("%.*s\n%s\n", (int)(end ? (size_t)(end - d->inp) : strlen(d->inp)), d->inp, lines);
}

static const char *at_node(const drawing *d, int node, const char *changes)
{
    return test_format("\"nodes\":{%s:{%s}}", test_quote(d->model->nodes[node].id), changes);
}

static const char *at_link(const drawing *d, int link, const char *changes)
{
    return test_format("\"links\":{%s:{%s}}", test_quote(d->model->links[link].id), changes);
}

static bool is_customer(const cg_model *model, int node)
{
    return node < model->junction_count && model->demands[model->nodes[node].first_demand].base_cfs > 0;
}

static bool is_tank(const cg_model *model, int node)
{
    return node >= model->junction_count && model->tanks[node - model->junction_count].area_ft2 > 0;
}

static bool is_reservoir(const cg_model *model, int node)
{
    return node >= model->junction_count && !is_tank(model, node);
}

static bool is_ruled(const cg_model *model, int link)
{
    for (int i = 0; i < model->action_count; i++)
        if (model->actions[i].link == link)
            return true;
    return false;
}

static bool is_controlled(const cg_model *model, int link)
{
    for (int i = 0; i < model->control_count; i++)
        if (model->controls[i].link == link)
            return !is_ruled(model, link);
    return false;
}

static bool is_plain_pipe(const cg_model *model, int link)
{
    return model->links[link].type == CG_PIPE && model->links[link].state == CG_OPEN && !is_ruled(model, link) &&
           !is_controlled(model, link);
}

static bool is_pump(const cg_model *model, int link)
{
    return model->links[link].type == CG_PUMP;
}

static bool is_set_valve(const cg_model *model, int link)
{
    return model->links[link].type > CG_PUMP && model->links[link].type != CG_GPV && model->links[link].setting > 0;
}

static bool is_positive_pattern(const cg_model *model, int pattern)
{
    for (int t = 0; t < model->tank_count; t++)
        if (model->tanks[t].head_pattern == pattern)
            return false;
    return model->factors[model->patterns[pattern].first] > 0;
}

static double typical_demand(const cg_model *model)
{
    double total_cfs = 0;
    for (int i = 0; i < model->demand_count; i++)
        total_cfs += fabs(model->demands[i].base_cfs);
    return total_cfs * model->units.flow_per_cfs / model->junction_count;
}

// Writes the junction's demands anew: the first as `first` unless that is NaN, the others scaled.
static void write_demands(drawing *d, int j, double first, double scale, const char *pattern)
{
    const cg_node *node = &d->model->nodes[j];
    edit(d, "[DEMANDS]", 0, node->id, DROP, NULL);
    for (int i = 0; i < node->demand_count; i++) {
        const cg_demand *demand = &d->model->demands[node->first_demand + i];
        double base = i == 0 && !isnan(first) ? first : scale * demand->base_cfs * d->model->units.flow_per_cfs;
        const char *own = demand->pattern == CG_NONE ? "" : d->model->patterns[demand->pattern].id;
        append(d, test_format("[DEMANDS]\n%s %.17g %s", node->id, base, pattern ? pattern : own));
    }
}

static const char *multiplier(drawing *d, int unused)
{
    (void)unused;
    double x = between(d, 0.6, 1.3);
    append(d, test_format("[OPTIONS]\nDEMAND MULTIPLIER %.17g", x * d->model->options.demand_multiplier));
    return test_format("\"demand_multiplier\":%g", x);
}

static const char *pressure_driven(drawing *d, int unused)
{
    (void)unused;
    double required = between(d, 100, 160) * d->model->units.pressure_per_ft;
    append(d, test_format("[OPTIONS]\nDEMAND MODEL PDA\nMINIMUM PRESSURE 0.25\nREQUIRED PRESSURE %.17g\n"
                          "PRESSURE EXPONENT 0.6",
                          required));
    return test_format("\"demand_model\":\"pda\",\"minimum_pressure\":0.25,\"required_pressure\":%.17g,"
                       "\"pressure_exponent\":0.6",
                       required);
}

static const char *extra_demand(drawing *d, int j, const char *factors, const char *times)
{
    double flow = between(d, 1, 3) * typical_demand(d->model);
    write_demands(d, j, NAN, 1, NULL);
    append(d, test_format("[DEMANDS]\n%s %.17g drawn\n[PATTERNS]\ndrawn %s", d->model->nodes[j].id,
                          flow / d->model->options.demand_multiplier, factors));
    return at_node(d, j, test_format("\"add_demand\":%.17g%s", flow, times));
}

static const char *add_demand(drawing *d, int j)
{
    return extra_demand(d, j, "1", "");
}

static const char *timed_demand(drawing *d, int j)
{
    const cg_times *times = &d->model->times;
    const char *factors = "0 1";
    for (int period = 2; period <= 24 * 3600 / times->pattern_step_s; period++)
        factors = test_format("%s%s", factors, period % 16 ? " 0" : "\ndrawn 0");
    const char *span = test_format(",\"start\":%d,\"end\":%d", times->pattern_step_s, 2 * times->pattern_step_s);
    return times->pattern_start_s == 0 ? extra_demand(d, j, factors, span) : NULL;
}

static const char *set_demand(drawing *d, int j)
{
    double flow = between(d, 0, 2) * typical_demand(d->model);
    write_demands(d, j, flow, 0, NULL);
    return at_node(d, j, test_format("\"demand\":%.17g", flow));
}

static const char *scale_demand(drawing *d, int j)
{
    double x = between(d, 0, 2);
    write_demands(d, j, NAN, x, NULL);
    return at_node(d, j, test_format("\"demand_scale\":%g", x));
}

static const char *demand_pattern(drawing *d, int j)
{
    double x = between(d, 1.2, 2);
    write_demands(d, j, NAN, 1, "drawn");
    append(d, test_format("[PATTERNS]\ndrawn %g 0.2 1", x));
    return at_node(d, j, test_format("\"pattern\":[%g,0.2,1]", x));
}

static const char *factors(drawing *d, int pattern)
{
    const char *id = d->model->patterns[pattern].id;
    double x = d->model->factors[d->model->patterns[pattern].first], y = x * between(d, 0.85, 0.95);
    edit(d, "[PATTERNS]", 0, id, DROP, NULL);
    append(d, test_format("[PATTERNS]\n%s %.17g %.17g", id, y, x));
    return test_format("\"patterns\":{%s:[%.17g,%.17g]}", test_quote(id), y, x);
}

static const char *emitter(drawing *d, int j)
{
    double x = between(d, 0.1, 0.3) * typical_demand(d->model);
    append(d, test_format("[EMITTERS]\n%s %.17g", d->model->nodes[j].id, x));
    return at_node(d, j, test_format("\"emitter\":%.17g", x));
}

static const char *level(drawing *d, int node)
{
    const cg_tank *tank = &d->model->tanks[node - d->model->junction_count];
    double head_ft = tank->min_head_ft + between(d, 0.3, 0.8) * (tank->max_head_ft - tank->min_head_ft);
    const char *x =
        test_format("%.17g", (head_ft - d->model->nodes[node].elevation_ft) * d->model->units.length_per_ft);
    edit(d, "[TANKS]", 0, d->model->nodes[node].id, 2, x);
    return at_node(d, node, test_format("\"level\":%s", x));
}

static const char *head(drawing *d, int node)
{
    double head_ft = d->model->tanks[node - d->model->junction_count].initial_head_ft + between(d, 1, 5);
    const char *x = test_format("%.17g", head_ft * d->model->units.length_per_ft), *before = d->inp;
    edit(d, "[RESERVOIRS]", 0, d->model->nodes[node].id, 1, x);
    return strcmp(before, d->inp) == 0 ? NULL : at_node(d, node, test_format("\"head\":%s", x));
}

static const char *leak(drawing *d, int k)
{
    double area = between(d, 1, 5), expansion = between(d, 0.01, 0.05);
    append(d, test_format("[LEAKAGE]\n%s %g %g", d->model->links[k].id, area, expansion));
    return at_link(d, k, test_format("\"leak_area\":%g,\"leak_expansion\":%g", area, expansion));
}

static const char *dimensions(drawing *d, int k)
{
    const cg_link *link = &d->model->links[k];
    double x = between(d, 0.7, 1.3), diameter = between(d, 0.7, 1.5) * link->diameter_ft;
    diameter *= d->model->units.diameter_per_ft;
    edit(d, "[PIPES]", 0, link->id, 4, test_format("%.17g", diameter));
    edit(d, "[PIPES]", 0, link->id, 5,
         test_format("%.17g", x * link->roughness * d->model->units.roughness_per_internal));
    return at_link(d, k, test_format("\"roughness_scale\":%g,\"diameter\":%.17g", x, diameter));
}

static const char *roughness(drawing *d, int k)
{
    double x = between(d, 0.5, 0.9) * d->model->links[k].roughness * d->model->units.roughness_per_internal;
    edit(d, "[PIPES]", 0, d->model->links[k].id, 5, test_format("%.17g", x));
    return at_link(d, k, test_format("\"roughness\":%.17g", x));
}

static const char *minor_loss(drawing *d, int k)
{
    const bool is_valve = d->model->links[k].type > CG_PUMP;
    const char *id = d->model->links[k].id, *x = test_format("%g", between(d, 50, 500));
    edit(d, is_valve ? "[VALVES]" : "[PIPES]", 0, id, 6, x);
    if (is_valve) // whose minor loss counts while it is open
        append(d, test_format("[STATUS]\n%s OPEN", id));
    return at_link(d, k, test_format("\"minor_loss\":%s%s", x, is_valve ? ",\"status\":\"open\"" : ""));
}

static const char *length(drawing *d, int k)
{
    const cg_link *link = &d->model->links[k];
    const char *x = test_format("%.17g", between(d, 2, 5) * link->length_ft * d->model->units.length_per_ft);
    edit(d, "[PIPES]", 0, link->id, 3, x);
    return at_link(d, k, test_format("\"length\":%s", x));
}

static const char *leaky_length(drawing *d, int k)
{
    const cg_link *link = &d->model->links[k];
    const double x = between(d, 0.3, 3), area = between(d, 1, 5);
    edit(d, "[PIPES]", 0, link->id, 3, test_format("%.17g", x * link->length_ft * d->model->units.length_per_ft));
    append(d, test_format("[LEAKAGE]\n%s %g 0", link->id, area));
    return at_link(d, k, test_format("\"length_scale\":%g,\"leak_area\":%g,\"leak_expansion\":0", x, area));
}

static const char *closure(drawing *d, int k)
{
    append(d, test_format("[STATUS]\n%s CLOSED", d->model->links[k].id));
    return at_link(d, k, "\"status\":\"closed\"");
}

static const char *opening(drawing *d, int k)
{
    append(d, test_format("[STATUS]\n%s OPEN", d->model->links[k].id));
    return at_link(d, k, "\"status\":\"open\"");
}

static const char *timed_closure(drawing *d, int k)
{
    const char *id = d->model->links[k].id;
    append(d, test_format("[CONTROLS]\nLINK %s CLOSED AT TIME 0:45\nLINK %s OPEN AT TIME 2:00", id, id));
    return at_link(d, k, "\"status\":\"closed\",\"start\":\"0:45\",\"end\":7200");
}

static const char *held_closure(drawing *d, int k)
{
    const cg_link *link = &d->model->links[k];
    if (link->type == CG_PUMP && d->model->pumps[link->pump].speed_pattern != CG_NONE)
        return NULL;
    edit(d, "[CONTROLS]", 1, link->id, DROP, NULL);
    closure(d, k);
    return at_link(d, k, "\"status\":\"closed\",\"hold\":true");
}

static const char *setting(drawing *d, int k)
{
    const cg_link *link = &d->model->links[k];
    double x = between(d, 0.8, 0.95);
    x *= link->type == CG_PUMP ? 1.1 : link->setting * cg_model_setting_scale(d->model, link->type);
    append(d, test_format("[STATUS]\n%s %.17g", link->id, x));
    return at_link(d, k, test_format("\"%s\":%.17g", link->type == CG_PUMP ? "speed" : "setting", x));
}

static const char *schedule(drawing *d, int k)
{
    double x = between(d, 0.9, 1.1);
    edit(d, "[PUMPS]", 0, d->model->links[k].id, EXTEND, "PATTERN drawn");
    append(d, test_format("[PATTERNS]\ndrawn %g 1 1.05", x));
    return at_link(d, k, test_format("\"schedule\":[%g,1,1.05]", x));
}

static const struct {
    const char *(*make)(drawing *d, int element);
    cg_name_space space;
    bool (*fits)(const cg_model *model, int element);
} kinds[] = {
    {multiplier, CG_NODES, is_customer},
    {pressure_driven, CG_NODES, is_customer},
    {add_demand, CG_NODES, is_customer},
    {timed_demand, CG_NODES, is_customer},
    {set_demand, CG_NODES, is_customer},
    {scale_demand, CG_NODES, is_customer},
    {demand_pattern, CG_NODES, is_customer},
    {factors, CG_PATTERNS, is_positive_pattern},
    {emitter, CG_NODES, is_customer},
    {level, CG_NODES, is_tank},
    {head, CG_NODES, is_reservoir},
    {leak, CG_LINKS, is_plain_pipe},
    {dimensions, CG_LINKS, is_plain_pipe},
    {roughness, CG_LINKS, is_plain_pipe},
    {closure, CG_LINKS, is_plain_pipe},
    {closure, CG_LINKS, is_controlled},
    {opening, CG_LINKS, is_set_valve},
    {timed_closure, CG_LINKS, is_plain_pipe},
    {held_closure, CG_LINKS, is_controlled},
    {setting, CG_LINKS, is_set_valve},
    {setting, CG_LINKS, is_pump},
    {schedule, CG_LINKS, is_pump},
    {minor_loss, CG_LINKS, is_plain_pipe},
    {minor_loss, CG_LINKS, is_set_valve},
    {length, CG_LINKS, is_plain_pipe},
    {leaky_length, CG_LINKS, is_plain_pipe},
};

const int test_draw_kind_count = sizeof kinds / sizeof *kinds;

test_draw test_draw_scenario(const char *inp, const cg_model *model, int kind, uint64_t seed)
{
    drawing d = {model, inp, {1, (unsigned short)(seed * 40503), (unsigned short)(kind * 2731 + 1)}};
    const int counts[] = {model->node_count, model->link_count, model->pattern_count};
    int element = choose(&d, counts[kinds[kind].space], kinds[kind].fits);
    const char *changes = element == CG_NONE ? NULL : kinds[kind].make(&d, element);
    return (test_draw){changes ? test_format("{%s}", changes) : NULL, d.inp};
}
