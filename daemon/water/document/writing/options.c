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
}
