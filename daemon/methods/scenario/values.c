// The properties that a scenario can change: their names, their values, and the elements that have them.
#include "methods/network/describe.h"
#include "methods/network/params.h"
#include "methods/scenario/editor.h"
#include "proto/number.h"
#include "water/model/names.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define MOST 1e12
#define LEAST_POSITIVE 1e-12

static const struct {
    const char *name, *scale_name;
    double least, most;
    const char *choices; // of one that takes whole numbers: what to say of any other value
    const char *words[3];
} properties[CG_PROPERTY_COUNT] = {
    [CG_PROPERTY_DEMAND] = {"demand", "demand_scale", -MOST, .most = MOST},
    [CG_PROPERTY_ADD_DEMAND] = {"add_demand", NULL, -MOST, .most = MOST},
    [CG_PROPERTY_EMITTER] = {"emitter", "emitter_scale", 0, .most = MOST},
    [CG_PROPERTY_PATTERN] = {"pattern", .choices = "a pattern's ID or a list of factors"},
    [CG_PROPERTY_LEVEL] = {"level", "level_scale", 0, .most = MOST},
    [CG_PROPERTY_HEAD] = {"head", "head_scale", -MOST, .most = MOST},
    [CG_PROPERTY_ROUGHNESS] = {"roughness", "roughness_scale", LEAST_POSITIVE, .most = MOST},
    [CG_PROPERTY_DIAMETER] = {"diameter", "diameter_scale", LEAST_POSITIVE, .most = MOST},
    [CG_PROPERTY_STATUS] = {"status", NULL, 0, 2, "closed (0), open (1) or active (2)", {"closed", "open", "active"}},
    [CG_PROPERTY_SETTING] = {"setting", "setting_scale", 0, .most = MOST},
    [CG_PROPERTY_SPEED] = {"speed", "speed_scale", 0, .most = MOST},
    [CG_PROPERTY_SCHEDULE] = {"schedule", .choices = "a pattern's ID or a list of speeds"},
    [CG_PROPERTY_LEAK_AREA] = {"leak_area", "leak_area_scale", 0, .most = MOST},
    [CG_PROPERTY_LEAK_EXPANSION] = {"leak_expansion", "leak_expansion_scale", 0, .most = MOST},
    [CG_PROPERTY_HOLD] = {"hold", NULL, 0, 1, "true or false", {"false", "true"}},
    [CG_PROPERTY_START] = {"start", NULL, 0, CG_MAX_TIME_S, .choices = "whole seconds or \"H:MM\""},
    [CG_PROPERTY_END] = {"end", NULL, 0, CG_MAX_TIME_S, .choices = "whole seconds or \"H:MM\""},
    [CG_PROPERTY_MULTIPLIER] = {"demand_multiplier", NULL, 0, .most = MOST},
    [CG_PROPERTY_DEMAND_MODEL] = {"demand_model", NULL, 0, 1, "dda (0) or pda (1)", {"dda", "pda"}},
    [CG_PROPERTY_MIN_PRESSURE] = {"minimum_pressure", NULL, 0, .most = MOST},
    [CG_PROPERTY_REQUIRED_PRESSURE] = {"required_pressure", NULL, 0, .most = MOST},
    [CG_PROPERTY_PRESSURE_EXPONENT] = {"pressure_exponent", NULL, 0.01, .most = 100},
};

const char *cg_property_name(cg_property property)
{
    return properties[property].name;
}

bool cg_aspect_find(const char *name, unsigned among, cg_aspect *out)
{
    for (; among; among &= among - 1) {
        cg_property p = (cg_property)__builtin_ctz(among);
        if (name[0] != properties[p].name[0])
            continue;
        bool sets = strcmp(name, properties[p].name) == 0;
        if (sets || (properties[p].scale_name && strcmp(name, properties[p].scale_name) == 0)) {
            *out = (cg_aspect){p, !sets};
            return true;
        }
    }
    return false;
}

cg_status cg_aspect_refuse(const char *name, unsigned among, cg_error *err)
{
    cg_guess guess = {.wanted = {name, strlen(name)}};
    char known[400] = "";
    size_t size = 0;
    for (cg_property p = 0; p < CG_PROPERTY_COUNT; p++) {
        if (!(among & CG_BIT(p)))
            continue;
        cg_guess_offer(&guess, properties[p].name);
        if (properties[p].scale_name)
            cg_guess_offer(&guess, properties[p].scale_name);
        size += (size_t)snprintf(known + size, sizeof known - size, "%s%s", size ? ", " : "", properties[p].name);
    }
    if (guess.best)
        return cg_fail(err, CG_ERR_INPUT, "'%.60s' is an unknown field; did you mean '%s'?", name, guess.best);
    return cg_fail(err, CG_ERR_INPUT, "'%.60s' is an unknown field; the fields are %s", name, known);
}

static const char *aspect_name(cg_aspect aspect)
{
    return aspect.scales ? properties[aspect.property].scale_name : properties[aspect.property].name;
}

void cg_aspect_range(cg_aspect aspect, double *least, double *most)
{
    *least = properties[aspect.property].least;
    *most = properties[aspect.property].most;
}

cg_status cg_aspect_check(cg_aspect aspect, double value, cg_error *err)
{
    const char *choices = properties[aspect.property].choices, *name = aspect_name(aspect);
    double least = properties[aspect.property].least, most = properties[aspect.property].most;
    if (value >= least && value <= most && (!choices || value == (int)value))
        return CG_OK;
    if (choices)
        return cg_fail(err, CG_ERR_INPUT, "%s must be %s, not %.15g", name, choices, value);
    if (value <= 0 && least == LEAST_POSITIVE)
        return cg_fail(err, CG_ERR_INPUT, "%s must be above 0, not %.15g", name, value);
    return cg_fail(err, CG_ERR_INPUT, "%s must be at %s %g, not %.15g", name, value < least ? "least" : "most",
                   value < least ? least : most, value);
}

bool cg_time_from_json(const cJSON *json, int *time_s)
{
    double seconds = cJSON_GetNumberValue(json);
    if (cJSON_IsString(json)) {
        const char *at = json->valuestring, *end = at + strlen(at);
        int parts = 0;
        for (seconds = 0; parts < 3 && (parts == 0 || *at == ':'); parts++) {
            double part = 0;
            at = cg_number_scan(at + (parts > 0), end, &part);
            if (!at || signbit(part) || (parts > 0 && part >= 60))
                return false;
            seconds = 60 * seconds + part;
        }
        if (at != end || parts == 1)
            return false;
        seconds *= parts == 2 ? 60 : 1;
    }
    if (!(seconds >= 0 && seconds <= CG_MAX_TIME_S) || seconds != floor(seconds))
        return false;
    *time_s = (int)seconds;
    return true;
}

static cg_status read_word(const cg_model *model, cg_aspect aspect, const cJSON *json, int *out, cg_error *err)
{
    const char *word = cJSON_GetStringValue(json), *choices = properties[aspect.property].choices;
    if (word && (CG_BIT(aspect.property) & CG_OF_SERIES))
        return cg_element_find(model, CG_PATTERNS, word, out, err);
    if ((CG_BIT(aspect.property) & CG_OF_TIME) && cg_time_from_json(json, out))
        return CG_OK;
    if (cJSON_IsBool(json))
        word = cJSON_IsTrue(json) ? "true" : "false";
    const char *const *words = properties[aspect.property].words;
    for (*out = 0; word && *out < 3 && words[*out]; ++*out)
        if (strcasecmp(word, words[*out]) == 0)
            return CG_OK;
    if (word)
        return cg_fail(err, CG_ERR_INPUT, "%s must be %s, not '%.40s'", aspect_name(aspect),
                       choices ? choices : "a number", word);
    return cg_fail(err, CG_ERR_INPUT, "%s must be %s", aspect_name(aspect), choices ? choices : "a number");
}

cg_status cg_aspect_read(const cg_model *model, cg_aspect aspect, const cJSON *json, double *out, cg_error *err)
{
    *out = NAN;
    if (cJSON_IsNull(json))
        return CG_OK;
    if (cJSON_IsNumber(json) && !(CG_BIT(aspect.property) & CG_OF_SERIES)) {
        *out = json->valuedouble;
        return cg_aspect_check(aspect, *out, err);
    }
    int code = 0;
    CG_TRY(read_word(model, aspect, json, &code, err));
    *out = code;
    return CG_OK;
}

cg_status cg_element_find(const cg_model *model, cg_name_space space, const char *id, int *out, cg_error *err)
{
    *out = cg_model_find(model, space, id);
    if (*out != CG_NONE)
        return CG_OK;
    cg_status status = cg_network_find(&(cg_params){0}, "it", model, space, id, out, err);
    err->field[0] = '\0';
    return status;
}

unsigned cg_element_properties(const cg_model *model, cg_name_space space, int element)
{
    if (space == CG_NODES && element < model->junction_count)
        return CG_OF_TIME | (CG_BIT(CG_PROPERTY_LEVEL) - 1);
    if (space == CG_NODES && model->tanks[element - model->junction_count].area_ft2 > 0)
        return CG_BIT(CG_PROPERTY_LEVEL) | CG_BIT(CG_PROPERTY_START);
    if (space == CG_NODES)
        return CG_OF_TIME | CG_BIT(CG_PROPERTY_HEAD) | CG_BIT(CG_PROPERTY_PATTERN);
    unsigned common = CG_OF_TIME | CG_BIT(CG_PROPERTY_STATUS) | CG_BIT(CG_PROPERTY_HOLD);
    int type = model->links[element].type;
    if (type == CG_PUMP)
        return common | CG_BIT(CG_PROPERTY_SETTING) | CG_BIT(CG_PROPERTY_SPEED) | CG_BIT(CG_PROPERTY_SCHEDULE);
    common |= CG_BIT(CG_PROPERTY_DIAMETER);
    if (type > CG_PIPE)
        return common | (type == CG_GPV ? 0 : CG_BIT(CG_PROPERTY_SETTING));
    return common | CG_BIT(CG_PROPERTY_ROUGHNESS) | CG_BIT(CG_PROPERTY_LEAK_AREA) | CG_BIT(CG_PROPERTY_LEAK_EXPANSION);
}

cg_status cg_element_refuse(const cg_model *model, cg_name_space space, int element, unsigned lacking, cg_error *err)
{
    const char *noun = "junction";
    if (space == CG_LINKS) {
        int type = model->links[element].type;
        noun = type <= CG_PIPE ? "pipe" : type == CG_PUMP ? "pump" : type == CG_GPV ? "GPV" : "valve";
    } else if (element >= model->junction_count) {
        noun = model->tanks[element - model->junction_count].area_ft2 > 0 ? "tank" : "reservoir";
    }
    return cg_fail(err, CG_ERR_INPUT, "'%.100s' is a %s, which takes no %s", cg_element_id(model, space, element), noun,
                   properties[__builtin_ctz(lacking)].name);
}

cg_status cg_fail_within(cg_error *err, const char *format, ...)
{
    if (err->status != CG_ERR_INPUT)
        return err->status;
    char place[200];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(place, sizeof place, format, args);
    va_end(args);
    const cg_error inner = *err;
    return cg_fail_field(err, inner.field, "%s: %s", place, inner.message);
}

cg_status cg_fail_in_scenario(cg_error *err, const char *list, int number, const cJSON *id)
{
    if (err->status != CG_ERR_INPUT)
        return err->status;
    snprintf(err->field, sizeof err->field, "%s[%d]", list, number);
    if (cJSON_IsString(id))
        return cg_fail_within(err, "scenario '%.100s'", id->valuestring);
    if (cJSON_IsNumber(id))
        return cg_fail_within(err, "scenario '%.15g'", id->valuedouble);
    return cg_fail_within(err, "scenario %d", number);
}
