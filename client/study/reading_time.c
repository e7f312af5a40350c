#include "client/study/reading_time.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

double cg_time_heading_s(const char *heading)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},         {"stamp", 1}, {"s", 1},     {"sec", 1},     {"seconds", 1}, {"min", 60},
                 {"minutes", 60}, {"h", 3600},  {"hr", 3600}, {"hour", 3600}, {"hours", 3600}};
    char letters[32] = "";
    for (size_t size = 0; *heading && size + 1 < sizeof letters; heading++)
        if (isalnum((unsigned char)*heading))
            letters[size++] = (char)tolower((unsigned char)*heading);
    const char *unit = after(after(letters, "date"), "time");
    if (unit == letters && strlen(unit) < strlen("hour")) // a sensor may well be called S
        return 0;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].name) == 0)
            return units[i].seconds;
    return 0;
}

bool cg_date_parse(const char *text, double *time_s)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && (*rest == ' ' || *rest == 'T'))
        rest = strptime(rest + 1, "%H:%M", &parts);
    if (rest && *rest == ':')
        rest = strptime(rest + 1, "%S", &parts);
    if (rest && *rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    *time_s = (double)timegm(&parts);
    return rest && *after(rest, "Z") == '\0';
}
