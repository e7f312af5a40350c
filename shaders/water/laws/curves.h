// Piecewise linear curves, in the file's own units. `axis` is 0 to look up y by x, and 1 for the inverse.
#ifndef CG_WATER_CURVES_H
#define CG_WATER_CURVES_H

#define POINT(i, axis) TABLE(points, 2 * (i) + (axis))

// The point that ends the first segment reaching `value`, or the last segment. The curve has two points or more.
CG_FN int cg_segment_end(cg_lane s, int curve, int axis, double value)
{
    int low = TABLE(point_first, curve) + 1;
    int high = TABLE(point_first, curve + 1) - 1;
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
    int first = TABLE(point_first, curve);
    int last = TABLE(point_first, curve + 1) - 1;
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
    int end = TABLE(point_first, curve);
    double x = 0.0;
    double y = 0.0;
    if (TABLE(point_first, curve + 1) - end > 1) {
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
