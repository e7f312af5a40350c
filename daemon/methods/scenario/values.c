// The names and values in a scenario, as JSON has them.
#include "methods/network/params.h"
#include "methods/scenario/reader.h"
#include "proto/number.h"
#include "water/model/names.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

cg_status cg_property_refuse(const char *name, cg_property_set among, cg_error *err)
{
    cg_guess guess = {.wanted = {name, strlen(name)}};
    for (cg_property p = 0; p < CG_PROPERTY_COUNT; p++) {
        if (!(among & CG_BIT(p)))
            continue;
        cg_guess_offer(&guess, cg_properties[p].name);
        if (cg_properties[p].scale_name)
            cg_guess_offer(&guess, cg_properties[p].scale_name);
    }
    if (guess.best)
        return cg_fail(err, CG_ERR_INPUT, "'%.60s' is an unknown field; did you mean '%s'?", name, guess.best);
    return cg_fail(err, CG_ERR_INPUT, "'%.60s' is an unknown field; the fields are %s", name,
                   cg_properties_listed(among, ", ").text);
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

static cg_status read_word(const cg_model *model, cg_property_form form, const cJSON *json, int *out, cg_error *err)
{
    const char *word = cJSON_GetStringValue(json), *choices = cg_properties[form.property].choices;
    if (word && (CG_BIT(form.property) & CG_SERIES_PROPERTIES))
        return cg_element_find(model, CG_PATTERNS, word, out, err);
    if (word && (cg_properties[form.property].traits & CG_IS_NODE))
        return cg_element_find(model, CG_NODES, word, out, err);
    if (word && (cg_properties[form.property].traits & CG_IS_CURVE))
        return cg_element_find(model, CG_CURVES, word, out, err);
    if ((cg_properties[form.property].traits & (CG_IS_TIME | CG_IS_MOMENT)) && cg_time_from_json(json, out))
        return CG_OK;
    if (cJSON_IsBool(json))
        word = cJSON_IsTrue(json) ? "true" : "false";
    const char *const *words = cg_properties[form.property].words;
    for (*out = 0; word && *out < CG_MAX_PROPERTY_WORDS && words[*out]; ++*out)
        if (strcasecmp(word, words[*out]) == 0)
            return CG_OK;
    if (word)
        return cg_fail(err, CG_ERR_INPUT, "%s must be %s, not '%.40s'", cg_property_form_name(form),
                       choices ? choices : "a number", word);
    return cg_fail(err, CG_ERR_INPUT, "%s must be %s", cg_property_form_name(form), choices ? choices : "a number");
}

cg_status cg_property_read(const cg_model *model, cg_property_form form, const cJSON *json, double *out, cg_error *err)
{
    *out = NAN;
    if (cJSON_IsNull(json))
        return CG_OK;
    if (cJSON_IsNumber(json) && !(cg_properties[form.property].traits & (CG_IS_SERIES | CG_IS_NODE | CG_IS_CURVE))) {
        *out = json->valuedouble;
        return cg_property_check(form, *out, err);
    }
    int code = 0;
    CG_TRY(read_word(model, form, json, &code, err));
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
