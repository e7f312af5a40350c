#include "client/formats/input/readings/time_column.h"

#include "proto/options.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DAY_S = 86400, SERIAL_OF_1970 = 25569, SERIAL_OF_2100 = 73051 };

typedef enum form { DATE, TIME_OF_DAY, ELAPSED, BARE_NUMBER } form;

typedef struct row_time {
    form form;
    int line;
    cg_timestamp stamp; // of a DATE
    double value;       // in seconds, but for a BARE_NUMBER until it is settled
} row_time;

bool cg_time_column_find(cg_time_column *times, const cg_row *header)
{
    int count = 0;
    times->columns[0] = times->columns[1] = -1;
    for (size_t column = 0; column < header->cell_count && count < 2; column++)
        if ((times->units_s[count] = cg_time_heading_s(cg_row_cell(header, column))) != 0)
            times->columns[count++] = (int)column;
    for (int i = 0; i < count; i++) {
        cg_unit unit;
        if (cg_unit_find(cg_row_cell(&times->csv->units, (size_t)times->columns[i]), &unit) &&
            unit.dimension == CG_TIME)
            times->units_s[i] = 1 / unit.per_base;
    }
    return count > 0;
}

bool cg_time_column_has(const cg_time_column *times, size_t column)
{
    return times->columns[0] == (int)column || times->columns[1] == (int)column;
}

static bool is_serial(double days)
{
    return days >= SERIAL_OF_1970 && days < SERIAL_OF_2100;
}

static bool heads_days(const cg_time_column *times, int which)
{
    const cg_column_heading heading = cg_csv_heading(times->csv, (size_t)times->columns[which]);
    return cg_is_word_among(heading.name, "date datum fecha");
}

static bool read_cell(const cg_time_column *times, int which, row_time *out)
{
    const char *cell = cg_csv_cell(times->csv, (size_t)times->columns[which]);
    *out = (row_time){.form = DATE, .line = times->csv->line};
    if (cg_timestamp_parse(cell, &out->stamp))
        return true;
    if (cg_csv_number(times->csv, cell, &out->value)) {
        const bool has_unit = !isnan(times->units_s[which]);
        out->form = has_unit ? ELAPSED : BARE_NUMBER;
        out->value *= has_unit ? times->units_s[which] : 1;
        if (!has_unit && is_serial(out->value) && heads_days(times, which)) {
            const double time_s = round((out->value - SERIAL_OF_1970) * DAY_S);
            out->form = DATE;
            out->stamp = (cg_timestamp){{time_s, time_s, time_s}, NAN, out->value != floor(out->value)};
        }
        return out->value >= 0;
    }
    out->form = cg_twelve_hour_parse(cell, &out->value) ? TIME_OF_DAY : ELAPSED;
    return out->form == TIME_OF_DAY || cg_duration_parse(cell, &out->value) || cg_clock_parse(cell, &out->value);
}

// A date that says nothing of the time of day. Databases write one with a time of 0:00.
static bool is_day(const cg_time_column *times, int which, const row_time *time)
{
    const double *times_s = time->stamp.times_s;
    return time->form == DATE &&
           (!time->stamp.has_clock || (fmod(fmax(fmax(times_s[0], times_s[1]), times_s[2]), DAY_S) == 0 &&
                                       isnan(times->units_s[!which]) && heads_days(times, which)));
}

// Returns -1, or which column cannot be read.
static int read_row(const cg_time_column *times, row_time *out)
{
    row_time cells[2];
    if (!read_cell(times, 0, &cells[0]))
        return 0;
    *out = cells[0];
    if (times->columns[1] < 0)
        return -1;
    const int day = is_day(times, 0, &cells[0]) ? 0 : 1;
    if (!read_cell(times, 1, &cells[1]))
        return day == 0 ? 1 : -1;
    const row_time *clock = &cells[!day];
    if (!is_day(times, day, &cells[day]))
        return -1;
    *out = clock->form == DATE ? *clock : cells[day];
    if (clock->form == BARE_NUMBER && clock->value >= 1) // below 1, it is a spreadsheet's fraction of a day
        return !day;
    for (int order = 0; order < CG_DATE_ORDER_COUNT && clock->form != DATE; order++)
        out->stamp.times_s[order] += round(clock->value * (clock->form == BARE_NUMBER ? DAY_S : 1));
    return -1;
}

bool cg_time_column_is_readable(const cg_time_column *times)
{
    row_time time;
    return read_row(times, &time) < 0;
}

size_t cg_time_column_count(const cg_time_column *times)
{
    return times->rows.size / sizeof(row_time);
}

static row_time *all_rows(const cg_time_column *times)
{
    return (row_time *)times->rows.data;
}

static bool can_be_read_two_ways(const cg_timestamp *stamp)
{
    const double *times_s = stamp->times_s;
    return fmin(fmin(times_s[0], times_s[1]), times_s[2]) < fmax(fmax(times_s[0], times_s[1]), times_s[2]);
}

cg_status cg_time_column_add(cg_time_column *times, cg_error *err)
{
    const cg_csv_reader *csv = times->csv;
    row_time time;
    const int fault = read_row(times, &time);
    if (fault >= 0)
        return cg_fail_line(err, csv->line, "'%.40s' is not a time: write seconds, H:MM or YYYY-MM-DD HH:MM",
                            cg_csv_cell(csv, (size_t)times->columns[fault]));
    if (times->rows.size > 0 && (time.form == DATE) != (all_rows(times)->form == DATE))
        return cg_fail_line(err, csv->line, "either every time has a date, or none has");
    if (time.form == DATE && times->doubtful_line == 0 && can_be_read_two_ways(&time.stamp)) {
        const bool is_second = times->columns[1] >= 0 && heads_days(times, 1);
        snprintf(times->doubtful, sizeof times->doubtful, "%s", cg_csv_cell(csv, (size_t)times->columns[is_second]));
        times->doubtful_line = csv->line;
    }
    cg_bytes_append(&times->rows, &time, sizeof time);
    return times->rows.status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the readings");
}

// The first row that cannot be read in this order, or the count of them all.
static size_t first_misfit(const cg_time_column *times, int order, double *span_s)
{
    const row_time *rows = all_rows(times);
    double first_s = INFINITY, last_s = -INFINITY;
    size_t i = 0;
    for (; i < cg_time_column_count(times) && !isnan(rows[i].stamp.times_s[order]); i++) {
        first_s = fmin(first_s, rows[i].stamp.times_s[order]);
        last_s = fmax(last_s, rows[i].stamp.times_s[order]);
    }
    *span_s = last_s - first_s;
    return i;
}

// The study takes only the time of day and the time that passes, so within one day the order does not matter.
static bool orders_agree(const cg_time_column *times, int a, int b)
{
    const row_time *rows = all_rows(times);
    for (size_t i = 1; i < cg_time_column_count(times); i++)
        if (rows[i].stamp.times_s[a] - rows->stamp.times_s[a] != rows[i].stamp.times_s[b] - rows->stamp.times_s[b])
            return false;
    return true;
}

static cg_status choose_order(const cg_time_column *times, int *chosen, cg_error *err)
{
    static const char *const names[] = {[CG_DAY_FIRST] = "dmy", [CG_MONTH_FIRST] = "mdy", [CG_YEAR_FIRST] = "ymd"};
    const double most_of_a_year_s = 300.0 * DAY_S, count = (double)cg_time_column_count(times);
    double spans_s[CG_DATE_ORDER_COUNT], shortest_s = INFINITY;
    size_t furthest = 0;
    for (int order = 0; order < CG_DATE_ORDER_COUNT; order++) {
        const bool is_allowed = !times->date_order || strcmp(times->date_order, names[order]) == 0;
        const size_t misfit = is_allowed ? first_misfit(times, order, &spans_s[order]) : 0;
        furthest = misfit > furthest ? misfit : furthest;
        spans_s[order] = (double)misfit == count ? spans_s[order] : NAN;
        shortest_s = fmin(shortest_s, spans_s[order]);
    }
    if (isinf(shortest_s))
        return cg_fail_line(err, all_rows(times)[furthest].line, "this date does not have its day and month %s",
                            times->date_order ? "where --date-order says" : "in the same order as those above");
    *chosen = -1;
    for (int order = 0; order < CG_DATE_ORDER_COUNT; order++) {
        // An order that makes years of the days is no rival.
        if (isnan(spans_s[order]) || (spans_s[order] >= most_of_a_year_s && shortest_s < most_of_a_year_s))
            continue;
        if (*chosen >= 0 && !orders_agree(times, *chosen, order))
            return cg_fail_line(err, times->doubtful_line,
                                "the date '%s' may have its day or its month first; say which with --date-order dmy "
                                "or --date-order mdy",
                                times->doubtful);
        *chosen = *chosen >= 0 ? *chosen : order;
    }
    return CG_OK;
}

// Where the offset changes, as in spring and autumn, all times go by the clock of the earliest.
static cg_status settle_dates(cg_time_column *times, cg_error *err)
{
    int order = 0;
    CG_TRY(choose_order(times, &order, err));
    row_time *rows = all_rows(times);
    const row_time *earliest = rows;
    for (size_t i = 0; i < cg_time_column_count(times); i++)
        earliest = rows[i].stamp.times_s[order] < earliest->stamp.times_s[order] ? &rows[i] : earliest;
    for (size_t i = 0; i < cg_time_column_count(times); i++) {
        const double shift_s = earliest->stamp.offset_s - rows[i].stamp.offset_s;
        rows[i].value = rows[i].stamp.times_s[order] + (isnan(shift_s) ? 0 : shift_s);
    }
    times->has_dates = true;
    return CG_OK;
}

// Times of day that rise, fall back at midnight, and rise again at no wider a step.
static void pass_midnights(cg_time_column *times)
{
    row_time *rows = all_rows(times);
    double widest_s = 0, widest_at_midnight_s = 0;
    for (size_t i = 1; i < cg_time_column_count(times); i++) {
        const double step_s = rows[i].value - rows[i - 1].value;
        if (rows[i].value >= DAY_S || rows[i - 1].value >= DAY_S || rows[i].form == BARE_NUMBER)
            return;
        widest_s = fmax(widest_s, step_s);
        widest_at_midnight_s = fmax(widest_at_midnight_s, step_s < 0 ? step_s + DAY_S : 0);
    }
    if (widest_at_midnight_s == 0 || widest_at_midnight_s > widest_s || widest_s > DAY_S / 4.0)
        return;
    for (size_t i = 1; i < cg_time_column_count(times); i++) {
        const double day_s = floor(rows[i - 1].value / DAY_S) * DAY_S;
        rows[i].value += day_s;
        if (rows[i].value < rows[i - 1].value) {
            rows[i].value += DAY_S;
            cg_csv_note(times->csv, rows[i].line, "the times pass midnight here, and go on into the next day");
        }
    }
}

typedef struct number_range {
    double least, most, closest; // the last is the least step between rows, and 0 if all are alike
    bool are_bare, has_fraction;
} number_range;

static number_range survey_numbers(const cg_time_column *times)
{
    const row_time *rows = all_rows(times);
    number_range range = {.least = INFINITY, .are_bare = true};
    for (size_t i = 0; i < cg_time_column_count(times); i++) {
        const double step = i > 0 ? fabs(rows[i].value - rows[i - 1].value) : 0;
        range.least = fmin(range.least, rows[i].value);
        range.most = fmax(range.most, rows[i].value);
        range.closest = step > 0 && (range.closest == 0 || step < range.closest) ? step : range.closest;
        range.are_bare &= rows[i].form == BARE_NUMBER;
        range.has_fraction |= rows[i].value != floor(rows[i].value);
    }
    return range;
}

// Numbers are seconds of the simulation, unless their size shows them to be dates.
static cg_status settle_numbers(cg_time_column *times, cg_error *err)
{
    const double epoch_of_2000_s = 946684800, longest_week_h = 168;
    const number_range range = survey_numbers(times);
    row_time *rows = all_rows(times);
    double unit_s = 1;
    if (range.least >= epoch_of_2000_s) {
        while (range.least * unit_s >= 100 * epoch_of_2000_s) // milliseconds, or finer
            unit_s /= 1000;
        times->has_dates = true;
        cg_csv_note(times->csv, rows->line,
                    "the times count from 1970 in UTC; if the network keeps another clock, give the time of the first "
                    "reading with --at");
    } else if (range.are_bare && range.has_fraction && range.closest < 1) {
        if (!is_serial(range.least) || !is_serial(range.most))
            return cg_fail_line(err, rows->line,
                                "the times are less than 1 apart, so they are not seconds; head their column "
                                "'time (h)', 'time (min)' or 'time (d)'");
        unit_s = DAY_S;
        times->has_dates = true;
    } else if (range.are_bare && range.closest > 0 && range.most - range.least <= longest_week_h &&
               range.closest < 10) {
        cg_csv_note(times->csv, rows->line,
                    "the times are taken as seconds, and span only %g; for hours, head their column 'time (h)'",
                    range.most - range.least);
    }
    for (size_t i = 0; i < cg_time_column_count(times); i++) {
        rows[i].value = round(rows[i].value * unit_s);
        times->has_dates |= rows[i].form == TIME_OF_DAY;
    }
    if (times->has_row_for_each_time)
        pass_midnights(times);
    return CG_OK;
}

cg_status cg_time_column_settle(cg_time_column *times, cg_error *err)
{
    if (times->rows.size == 0)
        return CG_OK;
    return all_rows(times)->form == DATE ? settle_dates(times, err) : settle_numbers(times, err);
}

double cg_time_column_at_s(const cg_time_column *times, size_t row)
{
    return all_rows(times)[row].value;
}
