#include "client/formats/input/tables/headings.h"
#include "water/model/units.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool is_listed(const char *key, const char *words)
{
    const size_t length = strlen(key);
    for (const char *at = words; length > 0 && (at = strstr(at, key)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

// Leaves letters, digits, characters beyond ASCII and those in `marks`. A text that is too long gives "".
static void make_key(const char *text, const char *marks, char *key, size_t capacity)
{
    size_t size = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c && size < capacity; c++)
        if (isalnum(*c) || *c > 127 || strchr(marks, *c))
            key[size++] = (char)tolower(*c);
    key[size < capacity ? size : 0] = '\0';
}

bool cg_is_word_among(const char *text, const char *words)
{
    char key[32];
    make_key(text, "", key, sizeof key);
    return is_listed(key, words);
}

void cg_lower_words(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(strchr(" -\n", text[i]) ? '_' : tolower((unsigned char)text[i]));
}

static double flow_per_cfs(int code)
{
    return cg_units_make(code, CG_NONE, CG_HAZEN_WILLIAMS, 1).flow_per_cfs;
}

static double pressure_per_ft(int code)
{
    return cg_units_make(CG_CFS, code, CG_HAZEN_WILLIAMS, 1).pressure_per_ft;
}

bool cg_unit_find(const char *text, cg_unit *unit)
{
    const double m_per_ft = pressure_per_ft(CG_METERS);
    const struct {
        const char *spellings;
        cg_unit unit;
    } units[] = {
        {"cfs ft3/s ft³/s cuft/s", {CG_FLOW, flow_per_cfs(CG_CFS)}},
        {"gpm usgpm gal/min usgal/min", {CG_FLOW, flow_per_cfs(CG_GPM)}},
        {"gpd gal/d gal/day", {CG_FLOW, flow_per_cfs(CG_GPM) * 1440}},
        {"igpm", {CG_FLOW, flow_per_cfs(CG_IMGD) * 1e6 / 1440}},
        {"mgd mgal/d", {CG_FLOW, flow_per_cfs(CG_MGD)}},
        {"imgd", {CG_FLOW, flow_per_cfs(CG_IMGD)}},
        {"afd acft/d acreft/d", {CG_FLOW, flow_per_cfs(CG_AFD)}},
        {"lps l/s l/sec ls1 litres/s liters/s litres/second liters/second", {CG_FLOW, flow_per_cfs(CG_LPS)}},
        {"lpm l/min", {CG_FLOW, flow_per_cfs(CG_LPM)}},
        {"lph l/h l/hr", {CG_FLOW, flow_per_cfs(CG_CMH) * 1000}},
        {"mld ml/d ml/day", {CG_FLOW, flow_per_cfs(CG_MLD)}},
        {"cmh m3/h m³/h m3/hr m³/hr m3h", {CG_FLOW, flow_per_cfs(CG_CMH)}},
        {"cmd m3/d m³/d m3/day m³/day", {CG_FLOW, flow_per_cfs(CG_CMD)}},
        {"cms m3/s m³/s", {CG_FLOW, flow_per_cfs(CG_CMS)}},
        {"m meter meters metre metres mh2o mh₂o mwc mwk mws mca mce mhead", {CG_LENGTH, m_per_ft}},
        {"cm", {CG_LENGTH, m_per_ft * 100}},
        {"mm", {CG_LENGTH, m_per_ft * 1000}},
        {"km", {CG_LENGTH, m_per_ft / 1000}},
        {"mile miles", {CG_LENGTH, 1.0 / 5280}},
        {"ft feet foot lf fth2o", {CG_LENGTH, 1}},
        {"in inch inches", {CG_LENGTH, 12}},
        {"psi psig", {CG_PRESSURE, pressure_per_ft(CG_PSI)}},
        {"kpa kpag", {CG_PRESSURE, pressure_per_ft(CG_KPA)}},
        {"mpa", {CG_PRESSURE, pressure_per_ft(CG_KPA) / 1000}},
        {"bar bars barg", {CG_PRESSURE, pressure_per_ft(CG_BAR)}},
        {"mbar", {CG_PRESSURE, pressure_per_ft(CG_BAR) * 1000}},
        {"ms", {CG_TIME, 1000}},
        {"s sec secs second seconds", {CG_TIME, 1}},
        {"min mins minute minutes", {CG_TIME, 1.0 / 60}},
        {"h hr hrs hour hours", {CG_TIME, 1.0 / 3600}},
        {"d day days", {CG_TIME, 1.0 / 86400}},
        {"% percent", {CG_NO_DIMENSION, 100}},
        {"°c °f degc degf mg/l ntu m/s ft/s kw kwh mwh rpm hz m3 m³", {CG_OTHER_DIMENSION, 1}},
        {"ug/l µg/l μg/l g/l ug/min mg/min g/min 1/d 1/day m/day ft/day", {CG_OTHER_DIMENSION, 1}},
    };
    char key[32];
    make_key(text, "/%", key, sizeof key);
    *unit = (cg_unit){CG_NO_DIMENSION, 1};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (is_listed(key, units[i].spellings)) {
            *unit = units[i].unit;
            return true;
        }
    }
    return !text[strspn(text, "-[]() ")] || strcmp(text, "–") == 0;
}

const char *cg_price_basis(const char *unit)
{
    const char *slash = strrchr(unit, '/'), *per = strcasestr(unit, "per ");
    return slash ? slash + 1 : per ? per + strlen("per ") : "";
}

bool cg_is_price_unit(const char *text)
{
    cg_unit unit;
    if (cg_unit_find(cg_price_basis(text), &unit) &&
        (unit.dimension == CG_LENGTH || unit.dimension == CG_OTHER_DIMENSION))
        return !strpbrk(text, "0123456789");
    return is_listed(text, "$ € £ ¥ ₹ USD EUR GBP");
}

// Where the unit begins, with its bracket or separator; NULL if there is none.
static char *find_unit(char *name)
{
    const size_t length = strlen(name);
    if (length > 0 && strchr(")]", name[length - 1]))
        return strrchr(name, name[length - 1] == ')' ? '(' : '[');
    cg_unit unit;
    for (char *at = name + length; at > name + 1; at--)
        if (strchr(" _\n", at[-1]))
            return (cg_unit_find(at, &unit) && unit.dimension != CG_NO_DIMENSION) || cg_is_price_unit(at) ? at - 1
                                                                                                          : NULL;
    return NULL;
}

cg_column_heading cg_column_heading_split(const char *text)
{
    cg_column_heading heading = {0};
    snprintf(heading.name, sizeof heading.name, "%s", text);
    char *start = find_unit(heading.name);
    if (!start || start == heading.name)
        return heading;
    snprintf(heading.unit, sizeof heading.unit, "%.*s", (int)strcspn(start + 1, ")]"), start + 1);
    while (start > heading.name && strchr(" ,/\n", start[-1]))
        start--;
    *start = '\0';
    return heading;
}
