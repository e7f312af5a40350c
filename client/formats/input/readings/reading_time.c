#include "client/formats/input/readings/reading_time.h"

#include "client/formats/input/tables/headings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

static const char digits[] = "0123456789";

double cg_time_heading_s(const char *heading)
{
    static const char names[] = "time date datetime timestamp datetimestamp datestamp dateandtime timedate localtime "
                                "timeutc datetimeutc timestamputc utc utctime timelocal timeofday elapsed elapsedtime "
                                "epoch unixtime eventtime sampletime readingtime datum zeit uhrzeit zeitstempel "
                                "datumzeit heure fecha hora";
    const cg_column_heading parts = cg_column_heading_split(heading);
    cg_unit unit;
    if (cg_is_word_among(parts.name, names))
        return cg_unit_find(parts.unit, &unit) && unit.dimension == CG_TIME ? 1 / unit.per_base : NAN;
    if (cg_is_word_among(heading, "seconds times timesec timeseconds"))
        return 1;
    if (cg_is_word_among(heading, "minutes timemin timeminutes"))
        return 60;
    return cg_is_word_among(heading, "hour hours timeh timehr timehour timehours") ? 3600 : 0;
}

static const char *skip_spaces(const char *text)
{
    static const char narrow_space[] = "\u202f"; // which newer spreadsheets put before AM
    text += strspn(text, " ");
    return strncmp(text, narrow_space, strlen(narrow_space)) == 0 ? text + strlen(narrow_space) : text;
}

// Returns what follows, or NULL. Fractions of a second are dropped.
static const char *scan_clock(const char *text, double *time_s)
{
    struct tm clock = {0}, half = {0};
    const bool is_day_end = strncmp(text, "24:00", strlen("24:00")) == 0;
    const char *rest = is_day_end ? text + strlen("24:00") : strptime(text, "%H:%M", &clock);
    if (rest && *rest == ':')
        rest = strptime(rest + 1, "%S", &clock);
    else if (!rest && strspn(text, digits) >= 4)
        rest = strptime(text, strspn(text, digits) == 4 ? "%H%M" : "%H%M%S", &clock);
    if (!rest)
        return NULL;
    if (*rest == '.' || *rest == ',')
        rest += 1 + strspn(rest + 1, digits);
    const char *after_half = strptime(skip_spaces(rest), "%p", &half);
    if (after_half && clock.tm_hour <= 12)
        clock.tm_hour = clock.tm_hour % 12 + (tolower((unsigned char)*skip_spaces(rest)) == 'p' ? 12 : 0);
    *time_s = (is_day_end ? 24 : clock.tm_hour) * 3600 + clock.tm_min * 60 + clock.tm_sec;
    return after_half ? after_half : rest;
}

bool cg_clock_parse(const char *text, double *time_s)
{
    const char *rest = strchr(text, ':') ? scan_clock(text, time_s) : NULL;
    return rest && !*rest;
}

bool cg_twelve_hour_parse(const char *text, double *time_s)
{
    return cg_clock_parse(text, time_s) && isalpha((unsigned char)text[strlen(text) - 1]);
}

// An offset, or the name of a zone, which says only that the clock is the local one.
static bool read_zone(const char *text, double *offset_s)
{
    text = skip_spaces(text);
    const size_t letters = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const bool is_name = letters >= 3 && letters <= 4;
    const char *offset = skip_spaces(is_name ? text + letters : text);
    *offset_s = strcmp(text, "UTC") == 0 ? 0 : NAN;
    if (!*offset)
        return true;
    struct tm zone = {0};
    const char *rest = strptime(offset, "%z", &zone);
    *offset_s = (double)zone.tm_gmtoff;
    return rest && !*rest;
}

// NaN unless the text is a date in this format, with any time of day and zone after it.
static double read_in_format(const char *text, const char *format, cg_timestamp *out)
{
    struct tm date = {0};
    const char *rest = strptime(text, format, &date);
    const int day = date.tm_mday;
    if (!rest || date.tm_year < 0 || date.tm_year > 300) // %Y would take 24 as that year
        return NAN;
    const double midnight_s = (double)timegm(&date);
    const char *clock = rest + strspn(rest, " T,_");
    double clock_s = 0;
    if (date.tm_mday != day || (clock == rest && *rest && strcmp(format, "%Y%m%d") != 0))
        return NAN;
    rest = *clock ? scan_clock(clock, &clock_s) : clock;
    if (!rest || !read_zone(rest, &out->offset_s))
        return NAN;
    out->has_clock = *clock != '\0';
    return midnight_s + clock_s;
}

bool cg_timestamp_parse(const char *text, cg_timestamp *out)
{
    enum { ANY = CG_DATE_ORDER_COUNT };
    static const struct {
        const char *format;
        int order;
    } formats[] = {
        {"%Y-%m-%d", ANY},
        {"%Y/%m/%d", ANY},
        {"%Y.%m.%d", ANY},
        {"%Y%m%d", ANY},
        {"%d-%b-%Y", ANY},
        {"%d-%b-%y", ANY},
        {"%d %b %Y", ANY},
        {"%d %b %y", ANY},
        {"%d/%b/%Y", ANY},
        {"%b %d, %Y", ANY},
        {"%b %d %Y", ANY},
        {"%a, %d %b %Y", ANY},
        {"%a, %b %d, %Y", ANY},
        {"%d.%m.%Y", CG_DAY_FIRST},
        {"%d.%m.%y", CG_DAY_FIRST},
        {"%d/%m/%Y", CG_DAY_FIRST},
        {"%d/%m/%y", CG_DAY_FIRST},
        {"%d-%m-%Y", CG_DAY_FIRST},
        {"%d-%m-%y", CG_DAY_FIRST},
        {"%m/%d/%Y", CG_MONTH_FIRST},
        {"%m/%d/%y", CG_MONTH_FIRST},
        {"%m-%d-%Y", CG_MONTH_FIRST},
        {"%m-%d-%y", CG_MONTH_FIRST},
        {"%y-%m-%d", CG_YEAR_FIRST},
        {"%y/%m/%d", CG_YEAR_FIRST},
    };
    *out = (cg_timestamp){.times_s = {NAN, NAN, NAN}, .offset_s = NAN};
    // Without separators, a date is told from a count of seconds by its length, or by the time that follows it.
    const size_t run = strspn(text, digits);
    if (run > 4 && run != 12 && run != 14 && !(run == 8 && text[run] && text[run] != '.'))
        return false;
    bool is_date = false;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const bool is_compact = strcmp(formats[i].format, "%Y%m%d") == 0;
        const double time_s = is_compact == (run > 4) ? read_in_format(text, formats[i].format, out) : NAN;
        for (int order = 0; order < CG_DATE_ORDER_COUNT && !isnan(time_s); order++)
            if (formats[i].order == order || formats[i].order == ANY)
                out->times_s[order] = time_s;
        is_date |= !isnan(time_s);
        if (is_date && formats[i].order == ANY)
            break;
    }
    return is_date;
}
