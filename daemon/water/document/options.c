// [TITLE] and [OPTIONS].
#include "water/document/sections.h"
#include "water/model/names.h"
#include "water/model/units.h"

#include <math.h>
#include <string.h>

enum { TITLE_LINES = 3, TITLE_BYTES = 79, MOST_TRIALS = 100000000 };
static const double LEAST_PRESSURE_SPAN = 0.1; // in the file's units

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The first words of the options, in step with OPTION_WORDS.
enum {
    UNITS,
    PRESSURE,
    HEADLOSS,
    QUALITY,
    UNBALANCED,
    PATTERN,
    DEMAND,
    BACKFLOW,
    HYDRAULICS,
    VISCOSITY,
    DIFFUSIVITY,
    GRAVITY,
    TRIALS,
    ACCURACY,
    HEAD_ERROR,
    FLOW_CHANGE,
    CHECK_FREQUENCY,
    MAX_CHECK,
    DAMP_LIMIT,
    HTOL,
    QTOL,
    RQTOL,
    MINIMUM,
    REQUIRED,
    EMITTER,
    TOLERANCE
};
static const char *const OPTION_WORDS[] = {"UNITs",       "PRESSURE",  "HEADLoss", "QUALity",    "UNBAlanced",
                                           "PATTern",     "DEMAND",    "BACKflow", "HYDRaulics", "VISCosity",
                                           "DIFFusivity", "SPECific",  "TRIALs",   "ACCUracy",   "HEADERROR",
                                           "FLOWCHANGE",  "CHECKFREQ", "MAXCHECK", "DAMPLIMIT",  "HTOL",
                                           "QTOL",        "RQTOL",     "MINImum",  "REQuired",   "EMITter",
                                           "TOLERance",   "MAP",       "VERIfy",   "SEGMents",   "PRECision",
                                           NULL}; // the last four have no effect

void cg_inp_start_options(cg_inp *in)
{
    cg_model *model = in->model;
    model->title[0] = model->title[1] = model->title[2] = "";
    model->options = (cg_options){.headloss = CG_HAZEN_WILLIAMS,
                                  .trials = 200,
                                  .check_frequency = 2,
                                  .max_check = 10,
                                  .extra_trials = -1,
                                  .accuracy = 0.001,
                                  .head_tolerance_ft = 0.0005,
                                  .flow_tolerance_cfs = 0.0001,
                                  .gradient_floor_ft_per_cfs = 1e-7,
                                  .specific_gravity = 1,
                                  .demand_multiplier = 1,
                                  .pressure_exponent = 0.5,
                                  .emitter_exponent = 0.5,
                                  .emitter_backflow = true};
    model->times = (cg_times){.report_step_s = 3600};
    model->quality = (cg_quality_options){.name = "Chemical",
                                          .unit = "",
                                          .trace_node = CG_NONE,
                                          .tolerance = 0.01,
                                          .bulk_order = 1,
                                          .tank_order = 1,
                                          .wall_order = 1};
    model->pump_efficiency_percent = 75;
    in->price_pattern = CG_NONE;
    in->written = (cg_inp_written){.flow_code = CG_GPM,
                                   .pressure_code = CG_NONE,
                                   .viscosity = 1,
                                   .diffusivity = 1,
                                   .required_pressure = LEAST_PRESSURE_SPAN,
                                   .default_pattern = {"1", 1}};
}

void cg_inp_read_title(cg_inp *in)
{
    if (in->title_count == TITLE_LINES)
        return;
    cg_span line = cg_inp_trim(in->whole);
    if (line.length > TITLE_BYTES)
        for (line.length = TITLE_BYTES; (line.data[line.length] & 0xC0) == 0x80;)
            line.length--;
    in->model->title[in->title_count++] = cg_inp_keep(in, line);
}

static void read_choice(cg_inp *in, int field, const char *const *keywords, const char *const *spellings,
                        const char *what, int *choice)
{
    const int found = cg_inp_choose_among(in, field, keywords, spellings, what);
    if (found != CG_NONE)
        *choice = found;
}

static void skip_incomplete(cg_inp *in)
{
    cg_inp_notice(in, "ignored_input", "'%.*s' lacks a word or its value, and is ignored as in EPANET",
                  CG_INP_SHOW(cg_inp_trim(in->whole)));
}

static void read_switch(cg_inp *in, int field, const char *const *keywords, const char *const *spellings,
                        const char *what, bool *value)
{
    int choice = *value;
    if (field < in->field_count)
        read_choice(in, field, keywords, spellings, what, &choice);
    else
        skip_incomplete(in);
    *value = choice;
}

// BACKFLOW ALLOWED, which other programs call EMITTER BACKFLOW.
static void read_backflow(cg_inp *in)
{
    read_switch(in, cg_inp_is(in, 2, "ALLOWed") ? 3 : 2, WORDS("NO", "YES"), WORDS("0", "1"),
                "a choice for emitter backflow", &in->model->options.emitter_backflow);
}

static void read_count(cg_inp *in, int field, cg_inp_bound bound, const char *what, int *count)
{
    double value = *count;
    cg_inp_number(in, field, bound, what, &value);
    *count = (int)fmax(fmin(value, MOST_TRIALS), -1);
}

static void read_quality_mode(cg_inp *in)
{
    cg_quality_options *quality = &in->model->quality;
    if (cg_inp_is(in, 1, "NONE")) {
        quality->mode = CG_QUALITY_NONE;
        quality->unit = "";
    } else if (cg_inp_is(in, 1, "AGE")) {
        quality->mode = CG_QUALITY_AGE;
        quality->name = "AGE";
        quality->unit = "hrs";
    } else if (!cg_inp_is(in, 1, "TRACE")) {
        const bool named = !cg_inp_is(in, 1, "CHEMical");
        quality->mode = CG_QUALITY_CHEMICAL;
        quality->name = named ? cg_inp_keep(in, in->fields[1]) : "Chemical";
        quality->unit = named && in->field_count > 2 ? cg_inp_keep(in, in->fields[2]) : "mg/L";
    } else if (cg_inp_needs(in, 3, "QUALITY TRACE node")) {
        quality->mode = CG_QUALITY_TRACE;
        quality->name = quality->unit = "% from";
        in->written.trace_node = in->fields[2];
        in->written.trace_line = in->line;
    }
}

static void read_unbalanced(cg_inp *in)
{
    int *extra_trials = &in->model->options.extra_trials;
    const int choice = cg_inp_choose(in, 1, WORDS("STOP", "CONTinue"), "a choice for UNBALANCED");
    double count = 0;
    *extra_trials = choice == 1 ? 0 : -1;
    if (choice == 1 && in->field_count > 2 && cg_inp_parse(in->fields[2], &count))
        read_count(in, 2, CG_INP_FINITE, "number of extra trials", extra_trials);
}

static void read_pressure_limit(cg_inp *in, bool is_minimum)
{
    cg_inp_written *written = &in->written;
    double *limit = is_minimum ? &written->min_pressure : &written->required_pressure;
    if (in->field_count < 3 || !cg_inp_number(in, 2, CG_INP_NOT_NEGATIVE, "pressure", limit))
        return;
    const double rounding = 1e-9;
    if (is_minimum && written->required_pressure == LEAST_PRESSURE_SPAN)
        written->required_pressure = written->min_pressure + LEAST_PRESSURE_SPAN;
    else if (written->required_pressure - written->min_pressure < LEAST_PRESSURE_SPAN - rounding)
        cg_inp_fault(in, "the required pressure (%g) must be at least 0.1 above the minimum pressure (%g)",
                     written->required_pressure, written->min_pressure);
}

static void read_number_option(cg_inp *in, int option)
{
    cg_options *options = &in->model->options;
    const struct {
        double *value;
        int field;
        cg_inp_bound bound;
        const char *what;
    } numbers[sizeof OPTION_WORDS / sizeof *OPTION_WORDS] = {
        [PRESSURE] = {&options->pressure_exponent, 2, CG_INP_NOT_NEGATIVE, "pressure exponent"},
        [DEMAND] = {&options->demand_multiplier, 2, CG_INP_POSITIVE, "demand multiplier"},
        [VISCOSITY] = {&in->written.viscosity, 1, CG_INP_POSITIVE, "viscosity"},
        [DIFFUSIVITY] = {&in->written.diffusivity, 1, CG_INP_NOT_NEGATIVE, "diffusivity"},
        [GRAVITY] = {&options->specific_gravity, 2, CG_INP_POSITIVE, "specific gravity"},
        [ACCURACY] = {&options->accuracy, 1, CG_INP_NOT_NEGATIVE, "accuracy"},
        [HEAD_ERROR] = {&in->written.head_error, 1, CG_INP_NOT_NEGATIVE, "head error"},
        [FLOW_CHANGE] = {&in->written.flow_change, 1, CG_INP_NOT_NEGATIVE, "flow change"},
        [DAMP_LIMIT] = {&options->damp_limit, 1, CG_INP_FINITE, "damping limit"},
        [HTOL] = {&options->head_tolerance_ft, 1, CG_INP_NOT_NEGATIVE, "head tolerance"},
        [QTOL] = {&options->flow_tolerance_cfs, 1, CG_INP_NOT_NEGATIVE, "flow tolerance"},
        [RQTOL] = {&options->gradient_floor_ft_per_cfs, 1, CG_INP_NOT_NEGATIVE, "RQTOL"},
        [EMITTER] = {&options->emitter_exponent, 2, CG_INP_POSITIVE, "emitter exponent"},
        [TOLERANCE] = {&in->model->quality.tolerance, 1, CG_INP_NOT_NEGATIVE, "quality tolerance"},
    };
    if (!numbers[option].value)
        return;
    if (in->field_count <= numbers[option].field)
        skip_incomplete(in);
    const double gravity = options->specific_gravity;
    cg_inp_number(in, numbers[option].field, numbers[option].bound, numbers[option].what, numbers[option].value);
    if (options->specific_gravity != gravity && cg_inp_is(in, 1, "VISCosity"))
        cg_inp_notice(in, "ignored_input",
                      "as in EPANET, SPECIFIC VISCOSITY sets the specific gravity; write VISCOSITY");
    if (option == DEMAND)
        in->written.multiplier_line = in->line;
    if (option == PRESSURE)
        in->written.exponent_line = in->line;
    if (option == RQTOL && !(*numbers[option].value >= 1e-30 && *numbers[option].value < 1))
        cg_inp_fault(in, "RQTOL must lie between 1e-30 and 1");
}

// EPANET's own editor writes some options with no value. Any other lone word may be a slip such as UNITS=LPS.
static void skip_lone_word(cg_inp *in)
{
    if (cg_inp_match(in, 0, WORDS("PATTern", "MAP", "VERIfy", "HYDRaulics")) == CG_NONE)
        cg_inp_notice(in, "ignored_input", "the option '%.*s' has no value after a space, and is ignored as in EPANET",
                      CG_INP_SHOW(in->fields[0]));
}

void cg_inp_read_option(cg_inp *in)
{
    cg_options *options = &in->model->options;
    const int option = in->field_count > 1 ? cg_inp_choose(in, 0, OPTION_WORDS, "an option") : CG_NONE;
    if (in->field_count == 1)
        skip_lone_word(in);
    else if (option == UNITS && cg_inp_is(in, 1, "SI"))
        in->written.flow_code = CG_LPS;
    else if (option == UNITS)
        read_choice(in, 1, CG_FLOW_UNIT_WORDS, (const char *const[]){NULL}, "a flow unit", &in->written.flow_code);
    else if (option == PRESSURE && !cg_inp_is(in, 1, "EXPonent"))
        read_choice(in, 1, CG_PRESSURE_UNIT_WORDS, WORDS("PSI", "KPA", "M", "BAR", "FT"), "a pressure unit",
                    &in->written.pressure_code);
    else if (option == HEADLOSS)
        read_choice(in, 1, WORDS("H-W", "D-W", "C-M"), WORDS("HW", "DW", "CM"), "a head-loss formula",
                    &options->headloss);
    else if (option == QUALITY)
        read_quality_mode(in);
    else if (option == UNBALANCED)
        read_unbalanced(in);
    else if (option == PATTERN)
        in->written.default_pattern = in->fields[1];
    else if (option == DEMAND && cg_inp_is(in, 1, "MODEL"))
        read_switch(in, 2, WORDS("DDA", "PDA"), WORDS("DD", "PDD"), "a demand model", &options->pressure_driven);
    else if (option == BACKFLOW || (option == EMITTER && cg_inp_is(in, 1, "BACKflow")))
        read_backflow(in);
    else if (option == HYDRAULICS)
        cg_inp_notice(in, "ignored_input",
                      "the HYDRAULICS option is ignored: cgd always solves the hydraulics, and keeps no file of them");
    else if (option == TRIALS)
        read_count(in, 1, CG_INP_POSITIVE, "number of trials", &options->trials);
    else if (option == CHECK_FREQUENCY)
        read_count(in, 1, CG_INP_POSITIVE, "check frequency", &options->check_frequency);
    else if (option == MAX_CHECK)
        read_count(in, 1, CG_INP_POSITIVE, "last trial to check", &options->max_check);
    else if (option == MINIMUM || option == REQUIRED)
        read_pressure_limit(in, option == MINIMUM);
    else if (option != CG_NONE)
        read_number_option(in, option);
}

void cg_inp_finish_options(cg_inp *in)
{
    cg_model *model = in->model;
    cg_options *options = &model->options;
    const cg_inp_written *written = &in->written;
    const cg_units units =
        cg_units_make(written->flow_code, written->pressure_code, options->headloss, options->specific_gravity);
    model->units = units;
    options->trials = options->trials > 0 ? options->trials : 1;
    options->accuracy = fmin(fmax(options->accuracy, 1e-5), 0.1);
    options->head_error_ft = written->head_error / units.length_per_ft;
    options->flow_change_cfs = written->flow_change / units.flow_per_cfs;
    options->min_pressure_ft = written->min_pressure / units.pressure_per_ft;
    options->required_pressure_ft = written->required_pressure / units.pressure_per_ft;
    model->default_pattern_id = cg_inp_keep(in, written->default_pattern);
    options->default_pattern = cg_names_find(model->names, CG_PATTERNS, written->default_pattern);

    // A large value is relative to water, or to chlorine in water; a small one is the quantity itself.
    const double area_per_ft2 = units.length_per_ft * units.length_per_ft;
    options->viscosity_ft2_per_s =
        written->viscosity > 1e-3 ? written->viscosity * 1.1e-5 : written->viscosity / area_per_ft2;
    model->quality.diffusivity_ft2_per_s =
        written->diffusivity > 1e-4 ? written->diffusivity * 1.3e-8 : written->diffusivity / area_per_ft2;

    in->line = written->exponent_line;
    if (options->pressure_driven && options->pressure_exponent < 0.001)
        cg_inp_fault(in, "pressure-driven demand needs a pressure exponent of at least 0.001");
}
