// [PUMPS] and [ENERGY].
#include "water/document/sections.h"
#include "water/model/pump_curves.h"

#include <math.h>

static const double KW_PER_HP = 0.7457;

static bool fit_curve(cg_inp *in, cg_pump *pump)
{
    const cg_point *points = in->model->curve_points + in->model->curves[pump->curve].first;
    const int count = in->model->curves[pump->curve].count;
    const bool is_new = !in->heads_checked[pump->curve];
    in->heads_checked[pump->curve] = true;
    // The bad lines of a curve without points have been reported.
    return count == 0 ||
           (cg_pump_fit(&in->model->units, points, count, pump) && (!is_new || cg_heads_fall(points, count)));
}

static void use_constant_power(cg_inp *in, const char *id, double power, cg_pump *pump)
{
    pump->law = CG_PUMP_CONSTANT_POWER;
    pump->power_hp = in->model->units.si ? power / KW_PER_HP : power;
    pump->design_flow_cfs = 1;
    pump->shutoff_ft = pump->max_flow_cfs = INFINITY;
    if (in->model->units.si)
        cg_inp_notice(in, "departure",
                      "pump '%s' gives the %g kW in the file, where EPANET 2.3 makes it 1.341 times as strong", id,
                      power);
}

static void check_speeds(cg_inp *in, const char *id, int index)
{
    const cg_pattern *pattern = &in->model->patterns[index];
    const bool is_new = !in->speeds_checked[index];
    in->speeds_checked[index] = true;
    for (int i = 0; is_new && i < pattern->count; i++) {
        if (in->model->factors[pattern->first + i] < 0) {
            cg_inp_fault(in, "pattern '%s' gives pump '%s' a negative speed", pattern->id, id);
            return;
        }
    }
}

// EPANET up to 2.2 also reads a pump's curve from bare numbers after its nodes. Returns how many there are.
static int read_numbers(cg_inp *in, const char *id, cg_pump *pump, double *power)
{
    enum { FIRST = 3, MOST = 6 };
    const int faults = in->errors->total;
    double x[CG_INP_MAX_FIELDS] = {0};
    int count = 0;
    for (; FIRST + count < in->field_count && cg_inp_parse(in->fields[FIRST + count], &x[count]); count++)
        cg_inp_number(in, FIRST + count, count == 0 ? CG_INP_POSITIVE : CG_INP_NOT_NEGATIVE, "pump value", &x[count]);
    if (count == 0 || in->errors->total > faults)
        return count;
    const cg_units *units = &in->model->units;
    if (count == 1)
        *power = x[0];
    else if (count == 3 || count == 4 || count > MOST)
        cg_inp_fault(in, "pump '%s' has %d numbers; give 'power', 'head flow' or 'shutoff head flow head flow'", id,
                     count);
    else if (count == 2 ? !cg_pump_fit(units, &(cg_point){x[1], x[0]}, 1, pump)
                        : !cg_pump_fit_power_law(units, x[0], (cg_point){x[2], x[1]}, (cg_point){x[4], x[3]}, pump))
        cg_inp_fault(in, "the head of pump '%s' must start above zero and fall steadily as the flow rises", id);
    else if (count == MOST)
        cg_inp_notice(in, "ignored_input", "as in EPANET 2, the curve of pump '%s' ignores its largest flow, %g", id,
                      x[MOST - 1]);
    return count;
}

void cg_inp_read_pump(cg_inp *in)
{
    static const char *const WORDS[] = {"HEAD", "POWER", "SPEEd", "PATTern", NULL};
    enum { HEAD, POWER, SPEED, PATTERN };
    cg_model *model = in->model;
    cg_link *link = cg_inp_add_link(in, CG_PUMP, 3);
    if (!link)
        return;
    link->pump = model->pump_count++;
    link->setting = 1;
    cg_pump *pump = &model->pumps[link->pump];
    *pump = (cg_pump){.link = model->link_count - 1,
                      .curve = CG_NONE,
                      .speed_pattern = CG_NONE,
                      .efficiency_curve = CG_NONE,
                      .price_pattern = CG_NONE};
    const int faults = in->errors->total;
    double power = 0;
    const int number_count = read_numbers(in, link->id, pump, &power);
    for (int field = 4 + number_count; field < in->field_count; field += 2) {
        const int word = cg_inp_choose(in, field - 1, WORDS, "a property of a pump");
        if (word == HEAD)
            pump->curve = cg_inp_lookup(in, field, CG_CURVES);
        else if (word == POWER)
            cg_inp_number(in, field, CG_INP_POSITIVE, "power", &power);
        else if (word == SPEED)
            cg_inp_number(in, field, CG_INP_ZERO_OR_POSITIVE, "speed", &link->setting);
        else if (word == PATTERN)
            pump->speed_pattern = cg_inp_lookup(in, field, CG_PATTERNS);
    }
    if (pump->speed_pattern != CG_NONE)
        check_speeds(in, link->id, pump->speed_pattern);
    if (pump->curve != CG_NONE) {
        if (!fit_curve(in, pump))
            cg_inp_fault(in,
                         "curve '%s' cannot be the head curve of pump '%s': the head must start above zero and fall "
                         "steadily as the flow rises",
                         model->curves[pump->curve].id, link->id);
    } else if (power > 0) {
        use_constant_power(in, link->id, power, pump);
    } else if (number_count == 0 && in->errors->total == faults) {
        cg_inp_fault(in, "pump '%s' needs 'HEAD curve' or 'POWER value'", link->id);
    }
}

static cg_pump *find_pump(cg_inp *in)
{
    const int index = cg_inp_needs(in, 4, "PUMP ID property value") ? cg_inp_lookup(in, 1, CG_LINKS) : CG_NONE;
    if (index == CG_NONE)
        return NULL;
    const cg_link *link = &in->model->links[index];
    if (link->type == CG_PUMP)
        return &in->model->pumps[link->pump];
    cg_inp_fault(in, "link '%s' is not a pump", link->id);
    return NULL;
}

void cg_inp_read_energy(cg_inp *in)
{
    static const char *const SUBJECTS[] = {"GLOBal", "PUMP", "DEMANd", NULL};
    static const char *const PROPERTIES[] = {"PRICE", "PATTern", "EFFIciency", NULL};
    enum { GLOBAL, PUMP, DEMAND_CHARGE };
    enum { PRICE, PATTERN, EFFICIENCY };
    const int last = in->field_count - 1;
    const int subject = cg_inp_needs(in, 3, "GLOBAL property value")
                            ? cg_inp_choose(in, 0, SUBJECTS, "a keyword of [ENERGY]")
                            : CG_NONE;
    if (subject == DEMAND_CHARGE)
        cg_inp_number(in, 2, CG_INP_SIGNED, "demand charge", &in->model->demand_charge_per_kw);
    cg_pump *pump = subject == PUMP ? find_pump(in) : NULL;
    if (subject != GLOBAL && !pump)
        return;
    const int property = cg_inp_choose(in, last - 1, PROPERTIES, "an energy property");
    if (property == PRICE)
        cg_inp_number(in, last, CG_INP_NOT_NEGATIVE, "price", pump ? &pump->price_per_kwh : &in->model->price_per_kwh);
    else if (property == PATTERN)
        *(pump ? &pump->price_pattern : &in->price_pattern) = cg_inp_lookup(in, last, CG_PATTERNS);
    else if (property == EFFICIENCY && pump)
        pump->efficiency_curve = cg_inp_lookup(in, last, CG_CURVES);
    else if (property == EFFICIENCY)
        cg_inp_number(in, last, CG_INP_POSITIVE, "efficiency", &in->model->pump_efficiency_percent);
}

void cg_inp_finish_energy(cg_inp *in)
{
    for (cg_pump *pump = in->model->pumps; pump < in->model->pumps + in->model->pump_count; pump++) {
        pump->has_own_price = pump->price_per_kwh > 0;
        if (!pump->has_own_price)
            pump->price_per_kwh = in->model->price_per_kwh;
        if (pump->price_pattern == CG_NONE)
            pump->price_pattern = in->price_pattern;
    }
}
