// Piecewise linear curves, in the file's own units. `axis` is 0 to look up y by x, and 1 for the inverse.
#ifndef CG_WATER_CURVES_H
#define CG_WATER_CURVES_H

#define POINT(i, axis) cg_coordinate(s, 2 * (i) + (axis))

// The points that a scenario gives a curve lie in the job's series, and are numbered on from the network's.
CG_FN double cg_coordinate(cg_lane s, int i)
{
    return i < 2 * NET(point_count) ? TABLE(points, i) : INPUT(series, i - 2 * NET(point_count));
}

CG_FN bool cg_is_redrawn(cg_lane s, int curve)
{
    return JOB(varies_curves) != 0 && STATE(curve_length, curve) != 0.0;
}

CG_FN int cg_first_point(cg_lane s, int curve)
{
    return cg_is_redrawn(s, curve) ? NET(point_count) + cg_int(STATE(curve_at, curve)) : TABLE(point_first, curve);
}

CG_FN int cg_last_point(cg_lane s, int curve)
{
    if (cg_is_redrawn(s, curve))
        return cg_first_point(s, curve) + cg_int(STATE(curve_length, curve)) - 1;
    return TABLE(point_first, curve + 1) - 1;
}

// The point that ends the first segment reaching `value`, or the last segment. The curve has two points or more.
CG_FN int cg_segment_end(cg_lane s, int curve, int axis, double value)
{
    int low = cg_first_point(s, curve) + 1;
    int high = cg_last_point(s, curve);
    while (low < high) {
        int middle = (low + high) / 2;
        if (POINT(middle, axis) >= value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Constant beyond the ends.
CG_FN double cg_curve_at(cg_lane s, int curve, int axis, double value)
{
    int first = cg_first_point(s, curve);
    int last = cg_last_point(s, curve);
    if (first == last || value <= POINT(first, axis))
        return POINT(first, 1 - axis);
    if (value >= POINT(last, axis))
        return POINT(last, 1 - axis);
    int end = cg_segment_end(s, curve, axis, value);
    double rise = POINT(end, 1 - axis) - POINT(end - 1, 1 - axis);
    double run = POINT(end, axis) - POINT(end - 1, axis);
    return POINT(end, 1 - axis) - (POINT(end, axis) - value) * rise / run;
}

// Head against flow, as the straight line of one segment, in feet and cfs.
CG_STRUCT(cg_curve_piece)
{
    double intercept_ft, slope;
};

// The first and last segments go on beyond the ends. A single point stands for the line from the origin.
CG_FN cg_curve_piece cg_head_segment(cg_lane s, int curve, double flow_cfs)
{
    int end = cg_first_point(s, curve);
    double x = 0.0;
    double y = 0.0;
    if (cg_last_point(s, curve) > end) {
        end = cg_segment_end(s, curve, 0, flow_cfs * NET(flow_per_cfs));
        x = POINT(end - 1, 0);
        y = POINT(end - 1, 1);
    }
    double slope = POINT(end, 0) > x ? (POINT(end, 1) - y) / (POINT(end, 0) - x) : 0.0;
    cg_curve_piece segment;
    segment.intercept_ft = (y - slope * x) / NET(length_per_ft);
    segment.slope = slope * NET(flow_per_cfs) / NET(length_per_ft);
    return segment;
}

#endif
