// A row for each feature in each frame.
#include "client/formats/csv.h"
#include "client/formats/formats.h"
#include "client/formats/tracks/tracks.h"

cg_status cg_tracks_write_csv(const cg_tracks *tracks, FILE *stream, cg_error *err)
{
    (void)err;
    if (tracks->frame_number == 0)
        fputs("frame,id,x,y,dx,dy\n", stream);
    for (size_t row = 0; row < tracks->row_count; row++)
        for (int column = 0; column < CG_TRACK_COLUMNS; column++) {
            cg_csv_write_number(stream, tracks->rows[row].columns[column]);
            fputc(column + 1 < CG_TRACK_COLUMNS ? ',' : '\n', stream);
        }
    return CG_OK;
}
