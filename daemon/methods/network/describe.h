// Writes what a model says about its network, in the file's units.
#pragma once
#include "rpc/call.h"
#include "water/report/fields.h"

// The parts that `include` can name, as bits.
enum {
    CG_INCLUDE_IDS = 1,
    CG_INCLUDE_TOPOLOGY = 2,
    CG_INCLUDE_COORDINATES = 4,
    CG_INCLUDE_VALUES = 8,
    CG_INCLUDE_PATTERNS = 16,
    CG_INCLUDE_CURVES = 32,
    CG_INCLUDE_CONTROLS = 64
};

// Adds the parts named in the field `include` to *parts. Every part brings the IDs with it.
cg_status cg_network_include_param(const cg_params *params, int *parts, cg_error *err);

// "title", "counts" and "options", then "nodes" and "links" with the parts, into the open object.
cg_status cg_network_describe(cg_call *call, const cg_model *model, int parts, cg_error *err);

// The parts of that from describe_operation.c: "patterns", "curves" and "controls"; and "curve", among the links.
cg_status cg_network_describe_operation(cg_call *call, const cg_model *model, int parts, cg_error *err);
void cg_network_write_link_curves(cg_writer *writer, const cg_model *model);

void cg_network_write_units(cg_writer *writer, const cg_model *model); // as "units"

const char *cg_element_id(const cg_model *model, cg_name_space space, int element); // of a node or a link

// As "id". NULL `elements` stands for all of them.
void cg_network_write_ids(cg_writer *writer, const cg_model *model, cg_name_space space, const cg_elements *elements);

// Link statuses of rank 1 or 2: bytes in a binary message, and otherwise words.
void cg_network_write_statuses(cg_writer *writer, const char *key, const uint8_t *statuses, cg_shape shape);
