// [OPTIONS], and what the whole network shares in [ENERGY].
#include "water/document/writing/writing.h"

static void write_number(cg_writing *w, const char *const *keywords, double value)
{
    cg_write_setting(w, CG_INP_OPTIONS, keywords, CG_FIELDS(cg_draft_number(w->draft, value)));
}

static void write_multiplier(cg_writing *w)
{
    const double multiplier = w->now->options.demand_multiplier;
    if (multiplier == 0)
        cg_draft_refuse(w->draft, "a file cannot have a demand_multiplier of 0; give all nodes a demand of 0 instead");
    write_number(w, CG_FIELDS("DEMAND", "MULTiplier"), multiplier);
    CG_EACH_LINE(line, w->draft, CG_INP_DEMANDS)
    if (cg_draft_element(w->draft, line, 0, w->old, CG_NODES) == CG_NONE)
        cg_draft_set_number(w->draft, line, 1, multiplier);
}

// A leak opening becomes an emitter, which must then follow the same law. Sets the options that this takes.
static void make_room_for_openings(cg_writing *w, cg_options *options)
{
    const cg_node *leak = NULL, *emitter = NULL;
    for (const cg_node *node = w->now->nodes; node < w->now->nodes + w->now->junction_count; node++) {
        leak = node->leak_opening_ft2 > 0 ? node : leak;
        emitter = node->emitter_coefficient > 0 ? node : emitter;
    }
    if (leak && emitter && (options->emitter_exponent != 0.5 || options->emitter_backflow))
        cg_draft_refuse(w->draft,
                        "a file can give the leak_opening of '%.100s' only as an emitter with an exponent of 0.5 and "
                        "no emitter_backflow, which would change the emitter of '%.100s'",
                        leak->id, emitter->id);
    options->emitter_exponent = leak ? 0.5 : options->emitter_exponent;
    options->emitter_backflow &= !leak;
}

static void write_emitter_law(cg_writing *w)
{
    cg_options now = w->now->options;
    make_room_for_openings(w, &now);
    if (now.emitter_exponent != w->old->options.emitter_exponent)
        write_number(w, CG_FIELDS("EMITter", "EXPonent"), now.emitter_exponent);
    if (now.emitter_backflow == w->old->options.emitter_backflow)
        return;
    CG_EACH_LINE(line, w->draft, CG_INP_OPTIONS)
    { // as other programs spell it
        const cg_inp *in = cg_draft_split(w->draft, line);
        line->is_dropped |= cg_inp_is(in, 0, "EMITter") && cg_inp_is(in, 1, "BACKflow");
    }
    cg_write_setting(w, CG_INP_OPTIONS, CG_FIELDS("BACKflow", "allowed"),
                     CG_FIELDS(now.emitter_backflow ? "Yes" : "No"));
}

void cg_write_options(cg_writing *w)
{
    const cg_options *old = &w->old->options, *now = &w->now->options;
    const double per_ft = w->old->units.pressure_per_ft;
    if (now->corrected)
        cg_draft_refuse(w->draft, "a file cannot ask for corrected answers");
    if (cg_differs(old->demand_multiplier, now->demand_multiplier))
        write_multiplier(w);
    if (old->pressure_driven != now->pressure_driven)
        cg_write_setting(w, CG_INP_OPTIONS, CG_FIELDS("DEMAND", "MODEL"),
                         CG_FIELDS(now->pressure_driven ? "PDA" : "DDA"));
    if (cg_differs(old->min_pressure_ft, now->min_pressure_ft))
        write_number(w, CG_FIELDS("MINImum", "pressure"), now->min_pressure_ft * per_ft);
    // A required pressure that the file leaves out follows the minimum.
    if (cg_differs(old->min_pressure_ft, now->min_pressure_ft) ||
        cg_differs(old->required_pressure_ft, now->required_pressure_ft))
        write_number(w, CG_FIELDS("REQuired", "pressure"), now->required_pressure_ft * per_ft);
    if (cg_differs(old->pressure_exponent, now->pressure_exponent))
        write_number(w, CG_FIELDS("PRESSURE", "EXPonent"), now->pressure_exponent);
    if (cg_differs(old->accuracy, now->accuracy))
        write_number(w, CG_FIELDS("ACCUracy"), now->accuracy);
    write_emitter_law(w);
    if (cg_differs(w->old->price_per_kwh, w->now->price_per_kwh))
        cg_write_setting(w, CG_INP_ENERGY, CG_FIELDS("GLOBal", "PRICE"),
                         CG_FIELDS(cg_draft_number(w->draft, w->now->price_per_kwh)));
}
