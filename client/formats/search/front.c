// The front of cost against resilience, from the result of network.design.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/csv.h"
#include "client/formats/formats.h"
#include "client/formats/search/numbers.h"
#include "client/formats/search/page.h"

#include <stdlib.h>

typedef struct front {
    const cg_study_table *table;
    const cJSON *links;
    size_t link_count;
    cg_numbers costs, resiliences, diameters;
} front;

static cg_status write_with(const cg_study_table *table, void (*write)(const front *, FILE *), FILE *stream,
                            cg_error *err)
{
    const cg_reply *reply = table->reply;
    front f = {table, .links = cg_json_at(reply->json, "front.link")};
    f.link_count = (size_t)cJSON_GetArraySize(f.links);
    cg_status status = cg_numbers_read(reply, "front.cost", SIZE_MAX, &f.costs, err);
    if (status == CG_OK)
        status = cg_numbers_read(reply, "front.resilience", f.costs.count, &f.resiliences, err);
    if (status == CG_OK)
        status = cg_numbers_read(reply, "front.diameter", f.costs.count * f.link_count, &f.diameters, err);
    if (status == CG_OK)
        write(&f, stream);
    free(f.costs.values);
    free(f.resiliences.values);
    free(f.diameters.values);
    return status;
}

// The sizes are headed as in a table of scenarios.
static void write_csv(const front *f, FILE *stream)
{
    const cJSON *link = NULL;
    fputs("cost,resilience", stream);
    cJSON_ArrayForEach (link, f->links) {
        char name[320];
        snprintf(name, sizeof name, "links.%.300s.diameter", cJSON_IsString(link) ? link->valuestring : "");
        fputc(',', stream);
        cg_csv_write_text(stream, name);
    }
    for (size_t i = 0; i < f->costs.count; i++) {
        fputc('\n', stream);
        cg_csv_write_number(stream, f->costs.values[i]);
        fputc(',', stream);
        cg_csv_write_number(stream, f->resiliences.values[i]);
        for (size_t k = 0; k < f->link_count; k++) {
            fputc(',', stream);
            cg_csv_write_number(stream, f->diameters.values[i * f->link_count + k]);
        }
    }
    fputc('\n', stream);
}

static void plot(const front *f, FILE *stream)
{
    const double *costs = f->costs.values, *resiliences = f->resiliences.values;
    const size_t last = f->costs.count - 1;
    const cg_axis x = cg_value_axis(costs[0], costs[last], 50, 750),
                  y = cg_value_axis(resiliences[0], resiliences[last], 380, 22);
    cg_page_begin_plot(stream, &x, &y, "Resilience", "Todini's index", "cost");
    cg_page_grid(stream, &x, &y);
    fputs("<path class=\"line before\" d=\"", stream);
    for (size_t i = 0; i <= last; i++)
        fprintf(stream, i == 0 ? "M%.1f %.1f" : "H%.1fV%.1f", cg_axis_place(&x, costs[i]),
                cg_axis_place(&y, resiliences[i]));
    fputs("\"/>", stream);
    for (size_t i = 0; i <= last; i++)
        fprintf(stream, "<circle cx=%.1f cy=%.1f r=3.5 fill=#1f5fa8><title>%.4f for %s</title></circle>",
                cg_axis_place(&x, costs[i]), cg_axis_place(&y, resiliences[i]), resiliences[i],
                cg_count_text(costs[i]).text);
    fputs("</svg>\n", stream);
}

static void write_html(const front *f, FILE *stream)
{
    cg_page_begin(f->table, "", stream);
    fputs("<h2>Cost against resilience</h2>\n", stream);
    if (f->costs.count > 0)
        plot(f, stream);
    fputs("<table class=rows><tr><th class=n>cost<th class=n>resilience\n", stream);
    for (size_t i = 0; i < f->costs.count; i++)
        fprintf(stream, "<tr><td class=n>%s<td class=n>%.4f\n", cg_count_text(f->costs.values[i]).text,
                f->resiliences.values[i]);
    fputs("</table>\n", stream);
    cg_page_end(stream);
}

cg_status cg_front_write_csv(const cg_study_table *table, FILE *stream, cg_error *err)
{
    return write_with(table, write_csv, stream, err);
}

cg_status cg_front_write_html(const cg_study_table *table, FILE *stream, cg_error *err)
{
    return write_with(table, write_html, stream, err);
}
