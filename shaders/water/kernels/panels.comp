#version 450
// A workgroup eliminates one panel of a network's core, or finds its heads. The panel's own triangle is worked on in
// shared memory, since each of its columns waits for the last. bindings.h lists what it binds.
#define CG_GROUP_SIZE CG_PANEL_GROUP
#include "shaders/water/factor/panel_shape.h"

layout(location = CG_AT_STEP) uniform int chosen_step;

const int TEAM = CG_PANEL_GROUP / CG_PANEL_COLUMNS; // the invocations of one column
#define COLUMN (CG_THREAD / TEAM)
#define MEMBER (CG_THREAD % TEAM)

// After its rows in the panel, a column has its conductances to ground and to all the outer rows, and its inflow.
#define GROUND (panel.columns)
#define OUTER (panel.columns + 1)
#define INFLOW (panel.columns + 2)
shared double triangle[CG_PANEL_COLUMNS][CG_PANEL_COLUMNS + 3];
shared double parts[CG_PANEL_GROUP];
shared double inverses[CG_PANEL_COLUMNS];

cg_panel_shape panel;

double outer_term(int row, bool by_heads)
{
    int inside = min(row, panel.rows - 1);
    double term = CG_ENTRY(cg_entry_at(panel, inside, COLUMN));
    if (by_heads)
        term *= STATE(head_ft, TABLE(entry_node, cg_entry_at(panel, inside, 0)));
    return row < panel.rows ? term : 0.0LF;
}

// Copies the triangle. Returns, to a team's first member, the sum over its column's outer rows.
double load_panel(bool by_heads)
{
    double sum = 0.0;
    if (COLUMN < panel.columns) {
        for (int row = COLUMN + 1 + MEMBER; row < panel.columns; row += TEAM)
            triangle[COLUMN][row] = CG_ENTRY(cg_entry_at(panel, row, COLUMN));
        for (int row = panel.columns + MEMBER; row < panel.rows; row += 4 * TEAM)
            sum += (outer_term(row, by_heads) + outer_term(row + TEAM, by_heads)) +
                   (outer_term(row + 2 * TEAM, by_heads) + outer_term(row + 3 * TEAM, by_heads));
    }
    parts[CG_THREAD] = sum;
    barrier(); // every part is written
    for (int member = 1; MEMBER == 0 && member < TEAM; member++)
        sum += parts[CG_THREAD + member];
    return sum;
}

void eliminate_triangle()
{
    for (int k = 0; k < panel.columns; k++) {
        barrier(); // column k is complete
        if (COLUMN < k || COLUMN >= panel.columns)
            continue;
        double pivot = 0.0;
        for (int row = k + 1; row <= OUTER; row++)
            pivot += triangle[k][row];
        double inverse = pivot > 0.0 ? 1.0 / pivot : 0.0LF;
        if (COLUMN == k && MEMBER == 0)
            inverses[k] = inverse;
        for (int row = COLUMN + 1 + MEMBER; COLUMN > k && row <= INFLOW; row += TEAM)
            triangle[COLUMN][row] += triangle[k][COLUMN] * inverse * triangle[k][row];
    }
    barrier(); // every inverse is written
}

// Eight columns at a time are held in registers.
void eliminate_outer_row(int row)
{
    for (int first = 0; first < panel.columns; first += 8) {
        double w[8];
        for (int i = 0; i < 8; i++)
            w[i] = CG_ENTRY(cg_entry_at(panel, row, min(first + i, panel.columns - 1)));
        for (int k = 0; k < first; k++) {
            double share = CG_ENTRY(cg_entry_at(panel, row, k)) * inverses[k];
            for (int i = 0; i < 8; i++)
                w[i] += share * triangle[k][first + i];
        }
        for (int k = 0; k < 8; k++) {
            if (first + k < panel.columns) {
                CG_ENTRY(cg_entry_at(panel, row, first + k)) = w[k];
                for (int i = k + 1; i < 8; i++) // those past the panel are dropped
                    w[i] += w[k] * inverses[first + k] * triangle[first + k][first + i];
            }
        }
    }
}

void eliminate()
{
    int j = panel.first + COLUMN;
    bool leads = MEMBER == 0 && COLUMN < panel.columns;
    if (leads) {
        triangle[COLUMN][GROUND] = STATE(ground, j);
        triangle[COLUMN][INFLOW] = STATE(head_ft, j);
    }
    double outer = load_panel(false);
    if (leads)
        triangle[COLUMN][OUTER] = outer;
    eliminate_triangle();
    if (leads) {
        double inverse = inverses[COLUMN];
        STATE(inverse, j) = inverse;
        STATE(ground, j) = triangle[COLUMN][GROUND] * inverse;
        STATE(head_ft, j) = inverse > 0.0 ? triangle[COLUMN][INFLOW] * inverse : CG_DRAINED_FT;
    }
    for (int row = COLUMN + 1 + MEMBER; row < panel.columns; row += TEAM)
        CG_ENTRY(cg_entry_at(panel, row, COLUMN)) = triangle[COLUMN][row];
    for (int row = panel.columns + CG_THREAD; panel.columns > 1 && row < panel.rows; row += CG_PANEL_GROUP)
        eliminate_outer_row(row);
}

void substitute()
{
    int j = panel.first + min(COLUMN, panel.columns - 1);
    double inverse = STATE(inverse, j), head_ft = STATE(head_ft, j);
    head_ft += inverse * load_panel(true);
    for (int k = panel.columns - 1; k >= 0; k--) {
        if (COLUMN == k && MEMBER == 0)
            STATE(head_ft, j) = triangle[k][k] = head_ft;
        barrier(); // that head is written, in the column's one free place
        if (COLUMN < k)
            head_ft += inverse * triangle[COLUMN][k] * triangle[k][k];
    }
}

void main()
{
    panel = cg_shape_of(first_task + int(gl_WorkGroupID.x));
    if (chosen_step == CG_STEP_ELIMINATE_PANELS)
        eliminate();
    else
        substitute();
    if (cg_was_cut_short())
        was_cut_short = 1;
}
