#include "water/scenario/cell_source.h"

#include <string.h>

static const void *row_of(const cg_cell_source *source, int row)
{
    const size_t row_bytes = (size_t)source->width * cg_place_value_bytes(&source->place);
    return source->place.host + (source->is_constant ? 0 : (size_t)row * row_bytes);
}

void cg_cell_source_copy(const cg_cell_source *source, int row, double *cells)
{
    const double least = source->least, most = source->most;
    const int width = source->width;
    const float *singles = row_of(source, row);
    cells += source->first_column;
    if (!source->place.is_single)
        memcpy(cells, row_of(source, row), (size_t)width * sizeof *cells);
    for (int i = 0; source->place.is_single && i < width; i++)
        cells[i] = singles[i];
    __asm__ volatile("" ::: "memory"); // so that the copy is tested, and never the source a second time
    for (int i = 0; i < width; i++)
        if (cells[i] < least || cells[i] > most)
            cells[i] = cells[i] < least ? least : most;
}

bool cg_cell_source_is_within(const cg_cell_source *source, int row)
{
    const double least = source->least, most = source->most;
    const double *doubles = row_of(source, row);
    const float *singles = row_of(source, row);
    for (int i = 0; i < source->width; i++) {
        const double value = source->place.is_single ? singles[i] : doubles[i];
        if (value < least || value > most)
            return false;
    }
    return true;
}
