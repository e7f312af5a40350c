// The shared edits that give pipes their plain values, or demands their bases, at the start of the run. A wide table
// has thousands, so these are group functions (engine.h): they make the changes that edits.h would, in all lanes at
// once. They come first in the job's list, the pipes' and then the demands', each in the order of the file's elements.
#ifndef CG_WATER_BULK_EDITS_H
#define CG_WATER_BULK_EDITS_H

CG_FN void cg_change_lanes(cg_lane s, int place, cg_real value, cg_lanes chosen)
{
    PUT(head_ft, place, value, chosen);
    PUT(is_changed, (place - JOB(sparse_at)) / CG_SPARSE_BLOCK, cg_uniform(1.0), chosen);
}

// Returns 1 in the lanes whose cell is not empty, and 0 in the rest.
CG_FN cg_real cg_apply_bulk_edit(cg_lane s, int e, int place, cg_lanes chosen)
{
    int column = INPUT(edit_column, e);
    int operation = INPUT(edit_operation, e);
    cg_real cell = column != CG_NONE ? CG_PER_LANE(cg_cell(s, column)) : cg_uniform(0.0);
    cg_real before = LOAD(head_ft, place);
    cg_real operand = INPUT(edit_factor, e) * cell + INPUT(edit_offset, e);
    cg_change_lanes(s, place, cg_select(cg_is_number(cell), CG_EDITED(operation, before, operand), before), chosen);
    return cg_select(cg_is_number(cell), cg_uniform(1.0), 0.0);
}

#define CG_PLACE_OF_KIND(X, number, code, name) kind == (number) ? PLACE_OF(name):

// As cg_refit_link, in the lanes where `is_edited` is 1.
CG_FN void cg_refit_pipes(cg_lane s, int k, cg_real is_edited, cg_real is_fresh, cg_lanes chosen)
{
    cg_real diameter_ft = LOAD_VARIED(diameter_ft, k);
    cg_real resistance =
        cg_pipe_resistance(NET(headloss), LOAD_VARIED(length_ft, k), diameter_ft, LOAD_VARIED(roughness, k));
    cg_change_lanes(s, PLACE_OF(resistance) + k, cg_select(is_edited > 0.0, resistance, LOAD(resistance, k)), chosen);
    if (JOB(varies_minor_loss) != 0 || TABLE(minor_loss, k) != 0.0) {
        cg_real minor = CG_MINOR_FACTOR(LOAD_VARIED(minor_loss, k), diameter_ft);
        cg_change_lanes(s, PLACE_OF(minor) + k, cg_select(is_edited > 0.0, minor, LOAD(minor, k)), chosen);
    }
    cg_real flow_cfs = cg_select(LOAD(link_code, k) < cg_double(2 * CG_OPEN), CG_TINY, CG_AREA_FT2(diameter_ft));
    PUT(flow_cfs, k, cg_select(is_edited * is_fresh > 0.0, flow_cfs, LOAD(flow_cfs, k)), chosen);
}

// One thread takes all the edits of one element. Returns where those of edit e's end, or e if it is not their first.
CG_FN int cg_end_of_run(cg_lane s, int e, int first, int end)
{
    int index = INPUT(edit_index, e);
    int after = e;
    if (e == first || INPUT(edit_index, e - 1) != index)
        for (after = e + 1; after < end && INPUT(edit_index, after) == index;)
            after++;
    return after;
}

CG_FN void cg_apply_bulk_edits(cg_lane s)
{
    if (JOB(bulk_edit_count) == 0)
        return;
    cg_lanes due = CG_LANES_WHERE(OWN(phase) == CG_PHASE_START && OWN(edits_from_s) == CG_NONE);
    cg_real is_fresh = CG_PER_LANE(cg_is_fresh(s) ? 1.0 : 0.0);
    CG_EACH_OF (first, 0, JOB(bulk_pipe_edit_count), due) {
        int k = INPUT(edit_index, first);
        int end = cg_end_of_run(s, first, 0, JOB(bulk_pipe_edit_count));
        cg_real is_edited = cg_uniform(0.0);
        for (int e = first; e < end; e++) {
            int kind = INPUT(edit_kind, e);
            is_edited += cg_apply_bulk_edit(s, e, (CG_LINK_VALUES(CG_PLACE_OF_KIND, _) 0) + k, due);
        }
        if (end > first)
            cg_refit_pipes(s, k, is_edited, is_fresh, due);
    }
    CG_EACH_OF (first, JOB(bulk_pipe_edit_count), JOB(bulk_edit_count), due) {
        int end = cg_end_of_run(s, first, JOB(bulk_pipe_edit_count), JOB(bulk_edit_count));
        for (int e = first; e < end; e++)
            cg_apply_bulk_edit(s, e, PLACE_OF(base_demand_cfs) + INPUT(edit_index, e), due);
    }
    cg_barrier(); // before other edits build on these
}

#endif
