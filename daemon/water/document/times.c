// Time values, and [TIMES].
#include "proto/number.h"
#include "water/document/sections.h"

#include <math.h>
#include <string.h>

enum { HOUR_S = 3600, DAY_S = 86400 };
typedef enum time_unit { NO_UNIT, SECONDS, MINUTES, HOURS, DAYS, AM, PM, UNKNOWN_UNIT } time_unit;

static time_unit find_unit(cg_span word)
{
    static const struct {
        const char *word;
        time_unit unit;
    } UNITS[] = {{"SEC", SECONDS}, {"MIN", MINUTES}, {"HOU", HOURS}, {"HR", HOURS},  {"DAY", DAYS}, {"AM", AM},
                 {"A.M", AM},      {"PM", PM},       {"P.M", PM},    {"S", SECONDS}, {"H", HOURS},  {"D", DAYS}};
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++)
        if (cg_inp_starts_with(word, UNITS[i].word) && (word.length == 1 || UNITS[i].word[1]))
            return UNITS[i].unit;
    return word.length == 0 ? NO_UNIT : UNKNOWN_UNIT;
}

// Hours, minutes and seconds between colons. Returns how many parts there are, or 0, and leaves what follows them.
// Like EPANET it passes over empty parts and any after the third.
static int scan_parts(cg_span *text, double *hours)
{
    static const double PER_HOUR[] = {1, 60, 3600};
    const char *at = text->data, *end = at + text->length;
    int count = 0;
    *hours = 0;
    for (bool more = true; more; count++) {
        while (at < end && *at == ':')
            at++;
        double part = 0;
        const char *after = cg_number_scan(at, end, &part);
        if (!after)
            break;
        *hours += count < 3 ? part / PER_HOUR[count] : 0;
        at = after;
        more = at < end && *at == ':';
    }
    *text = (cg_span){at, (size_t)(end - at)};
    return count;
}

static bool parse_hours(cg_span value, cg_span unit_word, double *hours)
{
    const bool noon = cg_inp_starts_with(value, "NOON");
    if (noon || cg_inp_starts_with(value, "MIDNIGHT")) {
        *hours = noon ? 12 : 0;
        return unit_word.length == 0;
    }
    const int parts = scan_parts(&value, hours);
    const time_unit unit = find_unit(value.length > 0 ? value : unit_word);
    if (parts == 0 || unit == UNKNOWN_UNIT || (value.length > 0 && unit_word.length > 0))
        return false;
    for (size_t i = 0; i < value.length; i++) // 1hr30 is not one hour
        if (value.data[i] >= '0' && value.data[i] <= '9')
            return false;
    if (unit == AM || unit == PM) {
        if (*hours >= (unit == AM ? 13 : 24) || *hours < 0) // 15:00 PM has only one reading
            return false;
        if ((*hours >= 12) == (unit == AM))
            *hours += unit == AM ? -12 : 12;
    } else if (unit == SECONDS || unit == MINUTES) {
        *hours /= unit == SECONDS ? 3600 : 60;
    } else if (unit == DAYS) {
        *hours *= 24;
    }
    return parts == 1 || (unit != SECONDS && unit != MINUTES && unit != DAYS);
}

static bool read_seconds(cg_inp *in, int first, int end, bool may_be_negative, double *seconds)
{
    const cg_span value = in->fields[first], unit = first + 1 < end ? in->fields[first + 1] : (cg_span){"", 0};
    double hours = 0;
    const char *why = NULL;
    if (!parse_hours(value, unit, &hours))
        why = "is not a time; write it as 1.5, 1:30, 90 MINUTES or 1:30 PM";
    else if (hours < 0 && !may_be_negative)
        why = "is a negative time";
    else if (HOUR_S * hours > CG_MAX_TIME_S)
        why = "is too long: a time may be at most 1e9 seconds, about 31 years";
    if (why)
        return cg_inp_fault(in, "'%.*s%s%.*s' %s", CG_INP_SHOW(value), unit.length > 0 ? " " : "", CG_INP_SHOW(unit),
                            why);
    *seconds = HOUR_S * fmax(hours, 0);
    return true;
}

bool cg_inp_time(cg_inp *in, int first, int end, double *seconds)
{
    return read_seconds(in, first, end, false, seconds);
}

// The value is the last field, or the last two.
static void read_value(cg_inp *in, int *time_s)
{
    const cg_times *times = &in->model->times;
    const int last = in->field_count - 1;
    cg_span before = in->fields[last - 1];
    double hours = 0, seconds = 0;
    const bool follows_number = scan_parts(&before, &hours) > 0;
    const bool has_unit = follows_number && !parse_hours(in->fields[last], (cg_span){"", 0}, &hours);
    const int first = has_unit ? last - 1 : last;
    for (int i = 1; i < first; i++)
        if (cg_inp_parse(in->fields[i], &hours))
            cg_inp_notice(in, "ignored_input",
                          "only the last value on this line counts, as in EPANET: '%.*s' is ignored",
                          CG_INP_SHOW(in->fields[i]));
    const bool has_default = time_s == &times->hydraulic_step_s || time_s == &times->pattern_step_s;
    if (read_seconds(in, first, last + 1, has_default, &seconds))
        *time_s = (int)floor(seconds + 0.5);
}

void cg_inp_read_time(cg_inp *in)
{
    static const char *const WORDS[] = {"DURAtion", "HYDRaulic", "QUALity",   "RULE",    "STARt",
                                        "PATTern",  "REPOrt",    "STATistic", "MINImum", NULL};
    static const char *const STATISTICS[] = {"NOne", "AVERAGE", "MINIMUM", "MAXIMUM", "RANGE", NULL};
    static const char *const SHORT_STATISTICS[] = {"NOne", "AVG", "MIN", "MAX", NULL};
    enum { PATTERN = 5, REPORT, STATISTIC };
    cg_times *times = &in->model->times;
    int *const values[] = {&times->duration_s,    &times->hydraulic_step_s, &times->quality_step_s, &times->rule_step_s,
                           &times->start_clock_s, &times->pattern_step_s,   &times->report_step_s};
    const int word =
        cg_inp_needs(in, 2, "keyword value") ? cg_inp_choose(in, 0, WORDS, "a keyword of [TIMES]") : CG_NONE;
    if (word == STATISTIC) {
        const int statistic = cg_inp_choose_among(in, in->field_count - 1, STATISTICS, SHORT_STATISTICS, "a statistic");
        times->statistic = statistic == CG_NONE ? CG_SERIES : (cg_statistic)statistic;
    } else if (word == PATTERN || word == REPORT) {
        int *start_s = word == PATTERN ? &times->pattern_start_s : &times->report_start_s;
        const int part =
            cg_inp_choose(in, 1, (const char *const[]){"TIMEstep", "STARt", NULL}, "a time of patterns or reports");
        if (part != CG_NONE)
            read_value(in, part == 0 ? values[word] : start_s);
    } else if (word != CG_NONE && word < PATTERN) {
        read_value(in, values[word]);
    }
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int or_else(int step_s, int default_s)
{
    return step_s > 0 ? step_s : default_s;
}

void cg_inp_finish_times(cg_inp *in)
{
    cg_times *times = &in->model->times;
    times->start_clock_s %= DAY_S;
    times->pattern_step_s = or_else(times->pattern_step_s, HOUR_S);
    times->report_step_s = or_else(times->report_step_s, times->pattern_step_s);
    times->hydraulic_step_s =
        smaller(or_else(times->hydraulic_step_s, HOUR_S), smaller(times->pattern_step_s, times->report_step_s));
    const int tenth_s = or_else(times->hydraulic_step_s / 10, 1);
    times->quality_step_s = smaller(or_else(times->quality_step_s, tenth_s), times->hydraulic_step_s);
    times->rule_step_s = smaller(or_else(times->rule_step_s, tenth_s), times->hydraulic_step_s);
}
