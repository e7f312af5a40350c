#include "client/formats/tracks/points.h"

#include "client/formats/input/tables/listing.h"

static cg_status take_row(void *points, cg_csv_reader *csv, const char *x, const char *y, cg_error *err)
{
    double point[2];
    if (!cg_csv_number(csv, x, &point[0]) || !cg_csv_number(csv, y, &point[1]))
        return cg_fail(err, CG_ERR_INPUT, "x and y must be numbers of pixels, not '%.40s' and '%.40s'", x, y);
    cg_bytes_append(points, point, sizeof point);
    return ((cg_bytes *)points)->status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the points");
}

cg_status cg_points_read(cg_client *client, cg_bytes *points)
{
    const char *path = cg_option_text(&client->arguments, "points");
    const cg_listing listing = {.headings = {"x column col", "y row"}, .take = take_row, .context = points};
    return path ? cg_listing_read(client, path, &listing) : CG_OK;
}
