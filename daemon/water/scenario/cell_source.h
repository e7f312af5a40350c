// Neighbouring columns of a table's cells that stay in their owner's array, on the host or on the card, until the
// engine needs them. The owner may change the array meanwhile, so whoever copies a value keeps it within its range.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// Where an array of doubles or floats lies, aligned for its type.
typedef struct cg_array_place {
    char *host;                 // or NULL, and then:
    struct cg_imported *device; // gpu/imported.h
    size_t offset_bytes;        // on the device
    bool is_single;
} cg_array_place;

static inline size_t cg_place_value_bytes(const cg_array_place *place)
{
    return place->is_single ? sizeof(float) : sizeof(double);
}

typedef struct cg_cell_source {
    cg_array_place place;
    int first_column, width;
    bool is_constant;   // it has one row, for all scenarios
    double least, most; // NaN is within any range
} cg_cell_source;

// For a source on the host: copies one row to cells[first_column ...]; and tells whether one is within the range.
void cg_cell_source_copy(const cg_cell_source *source, int row, double *cells);
bool cg_cell_source_is_within(const cg_cell_source *source, int row);
