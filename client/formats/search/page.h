// The reports of searches: one HTML page that needs nothing else, with plots in SVG and no script.
#pragma once
#include "client/formats/study/results.h"

// The heading, then the table's facts and the result's warnings. `style` is added to the page's own.
void cg_page_begin(const cg_study_table *table, const char *style, FILE *stream);
void cg_page_end(FILE *stream);

void cg_page_text(FILE *stream, const char *text); // so that it is never read as markup; NULL is empty
void cg_page_element(FILE *stream, const char *opening, const char *text, const char *closing);
void cg_page_rows(const cg_study_table *table, FILE *stream);

typedef struct cg_axis {
    double low, high, tick, first_px, last_px;
} cg_axis;

// Each has about five round ticks. The first leaves a margin around the values.
cg_axis cg_value_axis(double low, double high, double first_px, double last_px);
cg_axis cg_hour_axis(double low, double high, double first_px, double last_px);

static inline double cg_axis_place(const cg_axis *a, double value)
{
    return a->first_px + (a->last_px - a->first_px) * (value - a->low) / (a->high - a->low);
}

// Opens an <svg> with room for labels around the axes, for the caller to close. `unit` may be empty.
void cg_page_begin_plot(FILE *stream, const cg_axis *x, const cg_axis *y, const char *title, const char *unit,
                        const char *x_label);
void cg_page_grid(FILE *stream, const cg_axis *x, const cg_axis *y); // an axis without a tick has no lines
