// The constants are EPANET's, rounding included.
#include "water/report/head_check.h"
#include "water/report/power_table.h"

#include <stdlib.h>

// A pipe loses friction * F(q) + minor * q^2, where F is q^1.852, q^2, or Darcy's f q^2.
typedef struct pipe_law {
    int link;
    double friction, minor;
} pipe_law;

typedef struct darcy_pipe {
    double reynolds_per_cfs, relative_roughness;
} darcy_pipe;

struct cg_head_check {
    const cg_model *model;
    int pipe_count, device_count; // 0 until the first instant
    pipe_law *pipes;
    darcy_pipe *darcy; // beside `pipes`, under that formula
    int *devices;      // the links that are pumps or valves
    cg_power_table flow_power, diameter_power;
};

typedef struct dimensions {
    double length_ft, diameter_ft, roughness, minor_loss;
} dimensions;

typedef struct worst {
    double error_ft;
    int link;
} worst;

cg_head_check *cg_head_check_create(const cg_model *model)
{
    cg_head_check *check = calloc(1, sizeof *check);
    if (!check)
        return NULL;
    const size_t room = (size_t)model->link_count + 1;
    const bool is_darcy = model->options.headloss == CG_DARCY_WEISBACH;
    check->model = model;
    check->pipes = malloc(room * sizeof *check->pipes);
    check->darcy = malloc((is_darcy ? room : 1) * sizeof *check->darcy);
    check->devices = malloc(room * sizeof *check->devices);
    if (!check->pipes || !check->darcy || !check->devices) {
        cg_head_check_destroy(check);
        return NULL;
    }
    cg_power_table_fill(&check->flow_power, is_darcy ? -0.9 : 1.852);
    cg_power_table_fill(&check->diameter_power, model->options.headloss == CG_HAZEN_WILLIAMS ? 4.871 : 1.333);
    return check;
}

void cg_head_check_destroy(cg_head_check *check)
{
    if (!check)
        return;
    free(check->pipes);
    free(check->darcy);
    free(check->devices);
    free(check);
}

static dimensions dimensions_of(const cg_model *model, const cg_instant *instant, int link)
{
    const cg_link *l = &model->links[link];
    if (!instant->diameter_ft)
        return (dimensions){l->length_ft, l->diameter_ft, l->roughness, l->minor_loss};
    return (dimensions){instant->length_ft[link], instant->diameter_ft[link], instant->roughness[link],
                        instant->minor_loss[link]};
}

// K v^2 / 2g, per flow squared.
static double minor_factor(double coefficient, double diameter_ft)
{
    return 0.02517 * coefficient / (diameter_ft * diameter_ft * diameter_ft * diameter_ft);
}

static double friction_coefficient(const cg_head_check *check, dimensions pipe)
{
    const double d = pipe.diameter_ft, area_ft2 = M_PI / 4 * d * d;
    switch (check->model->options.headloss) {
    case CG_HAZEN_WILLIAMS:
        return 4.727 * pipe.length_ft /
               (cg_power_of(&check->flow_power, pipe.roughness) * cg_power_of(&check->diameter_power, d));
    case CG_DARCY_WEISBACH:
        return pipe.length_ft / (2 * 32.2 * d * area_ft2 * area_ft2);
    default: // Manning's v = 1.49 / n R^(2/3) S^(1/2), with the hydraulic radius R = d / 4
        return pipe.length_ft * pipe.roughness * pipe.roughness /
               (1.49 * 1.49 * area_ft2 * area_ft2 * cg_power_of(&check->diameter_power, d / 4));
    }
}

static void measure_links(cg_head_check *check, const cg_instant *instant)
{
    const cg_model *model = check->model;
    check->pipe_count = check->device_count = 0;
    for (int i = 0; i < model->link_count; i++) {
        if (model->links[i].type > CG_PIPE) {
            check->devices[check->device_count++] = i;
            continue;
        }
        const dimensions pipe = dimensions_of(model, instant, i);
        if (model->options.headloss == CG_DARCY_WEISBACH)
            check->darcy[check->pipe_count] = (darcy_pipe){
                4 / (M_PI * pipe.diameter_ft * model->options.viscosity_ft2_per_s), pipe.roughness / pipe.diameter_ft};
        check->pipes[check->pipe_count++] =
            (pipe_law){i, friction_coefficient(check, pipe), minor_factor(pipe.minor_loss, pipe.diameter_ft)};
    }
}

// 64 / Re up to Re 2000, and Swamee and Jain's formula from 4000. Between lies the cubic that meets both in value and
// slope, here in Hermite's form over t = Re / 2000 - 1.
static double darcy_factor(const cg_head_check *check, double reynolds, double relative_roughness)
{
    if (reynolds <= 2000)
        return 64 / reynolds;
    const double viscous = 5.74 * cg_power_of(&check->flow_power, reynolds < 4000 ? 4000 : reynolds);
    const double sum = relative_roughness / 3.7 + viscous, logarithm = log(sum);
    const double f = M_LN10 * M_LN10 / (4 * logarithm * logarithm);
    if (reynolds >= 4000)
        return f;
    const double t = reynolds / 2000 - 1, laminar = 64.0 / 2000, slope = 0.9 * f * viscous / (sum * logarithm);
    return (1 - t) * (1 - t) * laminar * (1 + t) + t * t * (f * (3 - 2 * t) - slope * (1 - t));
}

static inline double pipe_loss_ft(const cg_head_check *check, int formula, int pipe, double flow_cfs)
{
    const double q = fabs(flow_cfs);
    double friction = q * q;
    if (formula == CG_HAZEN_WILLIAMS)
        friction = cg_power_of(&check->flow_power, q);
    else if (formula == CG_DARCY_WEISBACH && friction > 0)
        friction *= darcy_factor(check, q * check->darcy[pipe].reynolds_per_cfs, check->darcy[pipe].relative_roughness);
    return copysign(check->pipes[pipe].friction * friction + check->pipes[pipe].minor * q * q, flow_cfs);
}

// The straight piece of a curve of head against flow on which a flow lies.
typedef struct piece {
    double at_zero_ft, ft_per_cfs;
} piece;

// The first and last pieces go on without end. A single point stands for the line to it from the origin.
static piece piece_at(const cg_model *model, int curve, double flow_cfs)
{
    const cg_units *units = &model->units;
    const cg_point *points = model->curve_points + model->curves[curve].first;
    const int count = model->curves[curve].count;
    int left = 0, right = count - 1;
    while (right - left > 1) {
        const int middle = (left + right) / 2;
        if (points[middle].x >= flow_cfs * units->flow_per_cfs)
            right = middle;
        else
            left = middle;
    }
    const cg_point a = count > 1 ? points[left] : (cg_point){0, 0}, b = points[right];
    const double slope = b.x > a.x ? (b.y - a.y) / (b.x - a.x) : 0;
    return (piece){(a.y - slope * a.x) / units->length_per_ft, slope * units->flow_per_cfs / units->length_per_ft};
}

// By the affinity laws, flow goes with the speed, head with its square and power with its cube.
static double pump_error_ft(const cg_model *model, const cg_pump *pump, double speed, double flow_cfs, double lift_ft)
{
    if (speed <= 0)
        return 0;
    const double q = flow_cfs / speed;
    double gain_ft = 0;
    if (pump->law == CG_PUMP_CONSTANT_POWER) {
        gain_ft = 8.814 * pump->power_hp / q;
        if (speed * gain_ft / q > 1e8) // next to no flow, where the law has no bound and EPANET shuts the pump
            return 0;
    } else if (pump->law == CG_PUMP_POWER_LAW) {
        gain_ft = pump->shutoff_ft - copysign(pump->resistance * pow(fabs(q), pump->exponent), q);
    } else {
        const piece line = piece_at(model, pump->curve, fabs(q));
        gain_ft = line.at_zero_ft + line.ft_per_cfs * q;
    }
    return fabs(lift_ft - speed * speed * gain_ft);
}

// The percentage of its full flow coefficient that a PCV has. Past its curve's last point that should head for
// (100, 100), and in EPANET heads for (1, 1).
static double pcv_percent(const cg_model *model, int curve, double percent_open)
{
    if (curve == CG_NONE)
        return percent_open;
    const cg_point *point = model->curve_points + model->curves[curve].first;
    const cg_point *end = point + model->curves[curve].count;
    const double full = model->options.corrected ? 100 : 1;
    cg_point a = {0, 0};
    for (; point < end && point->x < percent_open; point++)
        a = *point;
    const cg_point b = point < end ? *point : (cg_point){full, full};
    return a.y + (percent_open - a.x) * (b.y - a.y) / (b.x - a.x);
}

static double pcv_minor_factor(const cg_model *model, int curve, double percent_open, double open_factor)
{
    const double shut_factor = 1e8;
    if (percent_open == CG_NO_SETTING || percent_open >= 100)
        return open_factor;
    if (percent_open <= 0)
        return shut_factor;
    const double share = fmin(fmax(pcv_percent(model, curve, percent_open) / 100, 1e-6), 1);
    return fmin(open_factor / (share * share), shut_factor);
}

// The loss should oppose the flow. EPANET keeps it forwards under a flow backwards, and so does a run that is not
// corrected, unless it finds no solution that way.
static double pbv_error_ft(const cg_options *options, double setting_ft, double flow_cfs, double drop_ft)
{
    if (flow_cfs > options->flow_tolerance_cfs)
        return fabs(drop_ft - setting_ft);
    if (flow_cfs < -options->flow_tolerance_cfs && options->corrected)
        return fabs(drop_ft + setting_ft);
    return fabs(fabs(drop_ft) - setting_ft);
}

static double valve_error_ft(const cg_model *model, const cg_instant *instant, const cg_switch *valve, double drop_ft)
{
    const cg_link *link = &model->links[valve->link];
    const dimensions size = dimensions_of(model, instant, valve->link);
    const double flow_cfs = instant->flow_cfs[valve->link], q = fabs(flow_cfs);
    const bool is_set = valve->setting != CG_NO_SETTING;
    double minor = minor_factor(is_set && link->type == CG_TCV ? valve->setting : size.minor_loss, size.diameter_ft);
    if (link->type == CG_GPV) {
        const piece line = piece_at(model, link->curve, q);
        const double loss_ft = line.at_zero_ft + fmax(line.ft_per_cfs, 0) * q; // EPANET lets no piece fall
        return fabs(drop_ft - (flow_cfs < 0 ? -loss_ft : loss_ft));
    }
    if (link->type == CG_PBV && valve->setting > 0 && minor * q * q <= valve->setting)
        return pbv_error_ft(&model->options, valve->setting, flow_cfs, drop_ft);
    if (link->type == CG_PCV && is_set)
        minor = pcv_minor_factor(model, link->curve, valve->opening, minor);
    return fabs(drop_ft - minor * q * flow_cfs);
}

static double drop_ft(const cg_model *model, const cg_instant *instant, int link)
{
    const int *ends = model->link_ends + 2 * (size_t)link;
    return instant->head_ft[ends[0]] - instant->head_ft[ends[1]];
}

static inline void keep_worst(worst *so_far, const cg_model *model, const cg_instant *instant, int link,
                              double error_ft)
{
    if (error_ft <= so_far->error_ft || so_far->error_ft == INFINITY)
        return;
    const bool is_cut_off = instant->cut_off_count > 0 && isnan(drop_ft(model, instant, link));
    if (!is_cut_off)
        *so_far = (worst){isnan(error_ft) ? INFINITY : error_ft, link};
}

static worst check_pipes(const cg_head_check *check, const cg_instant *instant)
{
    const cg_model *model = check->model;
    worst found = {-1, CG_NONE};
    for (int pipe = 0; pipe < check->pipe_count; pipe++) {
        const int link = check->pipes[pipe].link;
        if (instant->state[link] <= CG_CLOSED)
            continue;
        const double loss_ft = pipe_loss_ft(check, model->options.headloss, pipe, instant->flow_cfs[link]);
        keep_worst(&found, model, instant, link, fabs(drop_ft(model, instant, link) - loss_ft));
    }
    return found;
}

static worst check_devices(const cg_head_check *check, const cg_instant *instant, worst found)
{
    const cg_model *model = check->model;
    const cg_switch *next = instant->switches, *end = next + instant->switch_count;
    for (int device = 0; device < check->device_count; device++) {
        const int i = check->devices[device];
        const cg_link *link = &model->links[i];
        while (next < end && next->link < i)
            next++;
        const cg_switch fixed = {.link = i, .setting = link->setting, .opening = link->setting};
        const cg_switch *now = next < end && next->link == i ? next : &fixed;
        const bool regulates = (link->type == CG_PRV || link->type == CG_PSV || link->type == CG_FCV) &&
                               instant->state[i] == CG_ACTIVE && now->setting != CG_NO_SETTING;
        if (instant->state[i] <= CG_CLOSED || regulates)
            continue;
        const double drop = drop_ft(model, instant, i);
        keep_worst(&found, model, instant, i,
                   link->type == CG_PUMP
                       ? pump_error_ft(model, &model->pumps[link->pump], now->setting, instant->flow_cfs[i], -drop)
                       : valve_error_ft(model, instant, now, drop));
    }
    return found;
}

double cg_head_check_error_ft(cg_head_check *check, const cg_instant *instant, int *link)
{
    if (check->pipe_count + check->device_count == 0 || instant->diameter_ft)
        measure_links(check, instant);
    const worst found = check_devices(check, instant, check_pipes(check, instant));
    *link = found.link;
    return fmax(found.error_ft, 0);
}
