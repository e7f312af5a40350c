#include "client/formats/input/scenarios/quality_units.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool cg_is_quantity_of_quality(cg_property_quantity quantity)
{
    return quantity == CG_QUANTITY_QUALITY || quantity == CG_QUANTITY_SOURCE || quantity == CG_QUANTITY_BULK_RATE ||
           quantity == CG_QUANTITY_WALL_RATE;
}

cg_quality_unit cg_quality_unit_wanted(const cJSON *description, cg_property_quantity quantity, const char *type)
{
    const cJSON *units = cg_json_at(description, "units"), *options = cg_json_at(description, "options");
    const bool is_chemical = strcmp(cg_member_string(options, "quality"), "chemical") == 0;
    const char *concentration = is_chemical ? cg_member_string(units, "quality") : "mg/L";
    const char *length = cg_member_string(units, "head");
    const int mass_bytes = (int)strcspn(concentration, "/");
    const double bulk_order = cg_member_number(options, "bulk_order");
    cg_quality_unit unit;
    if (quantity == CG_QUANTITY_WALL_RATE && cg_member_number(options, "wall_order") == 0)
        snprintf(unit.text, sizeof unit.text, "%.*s/%s2/day", mass_bytes, concentration, length);
    else if (quantity == CG_QUANTITY_WALL_RATE)
        snprintf(unit.text, sizeof unit.text, "%s/day", length);
    else if (quantity == CG_QUANTITY_BULK_RATE && bulk_order == 2)
        snprintf(unit.text, sizeof unit.text, "L/%.*s/day", mass_bytes, concentration);
    else if (quantity == CG_QUANTITY_BULK_RATE && (bulk_order == 1 || bulk_order <= 0)) // below 0, Michaelis-Menten
        snprintf(unit.text, sizeof unit.text, "%s/day", bulk_order == 1 ? "1" : concentration);
    else if (quantity == CG_QUANTITY_BULK_RATE)
        snprintf(unit.text, sizeof unit.text, "(%s)^%g/day", concentration, 1 - bulk_order);
    else if (strcmp(type, "mass") == 0)
        snprintf(unit.text, sizeof unit.text, "%.*s/min", mass_bytes, concentration);
    else
        snprintf(unit.text, sizeof unit.text, "%s",
                 strcmp(type, "age") == 0     ? "hours"
                 : strcmp(type, "trace") == 0 ? "%"
                                              : concentration);
    return unit;
}

// A product of powers of milligrams, feet, litres and seconds.
enum { MASS, LENGTH, VOLUME, TIME, BASE_COUNT };
typedef struct product {
    double size;
    int powers[BASE_COUNT];
} product;

static bool find_word(const char *word, product *out)
{
    static const struct {
        const char *spellings;
        product unit;
    } words[] = {{"1", {1, {0}}},
                 {"ng", {1e-6, {[MASS] = 1}}},
                 {"ug µg μg", {1e-3, {[MASS] = 1}}},
                 {"mg", {1, {[MASS] = 1}}},
                 {"g", {1e3, {[MASS] = 1}}},
                 {"kg", {1e6, {[MASS] = 1}}},
                 {"lb lbs", {453592.37, {[MASS] = 1}}},
                 {"l litre liter", {1, {[VOLUME] = 1}}},
                 {"m3 m³", {1e3, {[VOLUME] = 1}}},
                 {"m2 m²", {1 / (0.3048 * 0.3048), {[LENGTH] = 2}}},
                 {"ft2 ft² sqft", {1, {[LENGTH] = 2}}},
                 {"ppm", {1, {[MASS] = 1, [VOLUME] = -1}}},
                 {"ppb", {1e-3, {[MASS] = 1, [VOLUME] = -1}}},
                 {"d1 day1 d⁻¹ day⁻¹", {1.0 / 86400, {[TIME] = -1}}}}; // d-1 and d^-1
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        *out = words[i].unit;
        if (cg_is_word_among(word, words[i].spellings))
            return true;
    }
    cg_unit unit;
    if (!cg_unit_find(word, &unit) || (unit.dimension != CG_LENGTH && unit.dimension != CG_TIME))
        return false;
    *out = (product){.size = 1 / unit.per_base};
    out->powers[unit.dimension == CG_LENGTH ? LENGTH : TIME] = 1;
    return true;
}

// Multiplies by the unit to the power `sign`. All that follows a slash or "per" divides.
static bool multiply(product *p, const char *text, int sign)
{
    int power = sign;
    for (const char *at = text; *at;) {
        const size_t length = strcspn(at, "/ ");
        char word[32];
        product unit;
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        if (*at == '/' || strcasecmp(word, "per") == 0) {
            power = -sign;
        } else if (length > 0) {
            if (!find_word(word, &unit))
                return false;
            p->size = power > 0 ? p->size * unit.size : p->size / unit.size;
            for (int base = 0; base < BASE_COUNT; base++)
                p->powers[base] += power * unit.powers[base];
        }
        at += length > 0 ? length : 1;
    }
    return true;
}

double cg_quality_unit_factor(const char *given, const char *wanted)
{
    product ratio = {.size = 1};
    if (strcasecmp(given, wanted) == 0)
        return 1;
    if (!multiply(&ratio, given, 1) || !multiply(&ratio, wanted, -1))
        return NAN;
    for (int base = 0; base < BASE_COUNT; base++)
        if (ratio.powers[base] != 0)
            return NAN;
    return fabs(ratio.size - 1) < 1e-12 ? 1 : ratio.size; // the network's own unit leaves every bit as it is
}
