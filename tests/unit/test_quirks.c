// Each of EPANET's hydraulic faults: kept and noted by default, and gone when corrected. Files are in cfs and feet.
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"
#include "water/report/quirks.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A pipe of 1,000 ft and 12 inches with C = 100 loses R q^1.852.
#define R (4.727 * 1000 / pow(100, 1.852))
#define LOSS(q) (R * pow(q, 1.852))
#define MAIN " 1000 12 100\n"
#define VALVED(valve) \
    "[JUNCTIONS]\nJ 0 2\nA 0 0\n[RESERVOIRS]\nS 100\n[PIPES]\nP S A" MAIN "[VALVES]\nV A J 12 " valve "\n"
#define TWINS "[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J" MAIN "Q S J" MAIN
#define RULE(premise, action) "[RULES]\nRULE R\nIF " premise "\nTHEN " action "\n"
#define HOURS(count) "[TIMES]\nDURATION " #count "\n"
// J can be fed from the pump, which gives 100 ft at its demand, and through a check valve from 20 ft.
#define PUMPED                                                                                          \
    "[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 0\nL 20\n[PIPES]\nP L J 1000 12 100 0 CV\n[CURVES]\nC 2 100\n" \
    "[PUMPS]\nU S J HEAD C PATTERN W\n"

typedef struct example {
    const char *name, *inp;
    int quirk;                     // or CG_NONE
    double plain_ft, corrected_ft; // at the first junction, at the end
} example;

static void check_head(const example *e, const char *how, double head_ft, double expected_ft)
{
    const double tolerance_ft = 2e-3; // what an ACCURACY of 1e-5 and HTOL leave
    cr_expect(isnan(expected_ft) ? isnan(head_ft) : fabs(head_ft - expected_ft) < tolerance_ft,
              "%s, %s: %.5f, not %.5f", e->name, how, head_ft, expected_ft);
}

static void check(const example *e, cg_gpu *gpu, bool is_corrected)
{
    char inp[1024];
    snprintf(inp, sizeof inp, "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\nACCURACY 1e-5\n%s", e->inp);
    cg_network *network = water_network(inp);
    const cg_edit correction = cg_edit_of(CG_EDIT_PARAMETER, CG_CORRECTED, CG_SET, 1);
    const cg_scenarios scenario = {.count = 1, .shared_count = is_corrected, .shared = &correction};
    const int quirks = is_corrected || e->quirk == CG_NONE ? 0 : 1 << e->quirk;
    const double expected_ft = is_corrected ? e->corrected_ft : e->plain_ft;

    cg_run_options options = cg_run_defaults(network, -1);
    options.gpu = gpu;
    options.scenarios = &scenario;
    water_answer answer = water_run(network, options);
    cr_expect(answer.converged, "%s", e->name);
    cr_expect_eq(answer.quirks, quirks, "%s: quirks %d", e->name, answer.quirks);
    check_head(e, is_corrected ? "corrected" : "plain", answer.values[0], expected_ft);

    cg_batch_options batch_options = cg_batch_defaults(network, -1);
    batch_options.gpu = gpu;
    water_batch batch = water_run_batch(network, &scenario, batch_options);
    cr_expect_eq(batch.outcomes->quirks, quirks, "%s: a batch's quirks %d", e->name, batch.outcomes->quirks);
    check_head(e, "in a batch", batch.values[0], expected_ft);
    water_batch_free(&batch);
    free(answer.values);
    cg_network_destroy(network);
}

static void check_all(cg_gpu *gpu)
{
    const double fed = 100 - LOSS(2), shared = 100 - LOSS(1), low = 20 - LOSS(2), open_loss = 0.2517 * 4;
    const double slowed = (0.9 * 0.9 * 4 - 1) * 100 / 3; // the pump at speed 0.9
    const example examples[] = {
        {"ACTIVE", VALVED("PRV 40") "[STATUS]\nV OPEN\n" RULE("SYSTEM TIME >= 1", "VALVE V STATUS IS ACTIVE") HOURS(2),
         CG_QUIRK_RULE_ACTIVE, fed, 40},
        {"ACTIVE for a valve that is", VALVED("PRV 40") RULE("SYSTEM TIME >= 1", "VALVE V STATUS IS ACTIVE") HOURS(2),
         CG_NONE, 40, 40},
        {"OPEN", VALVED("PRV 40") RULE("SYSTEM TIME >= 1", "VALVE V STATUS IS OPEN") HOURS(2), CG_QUIRK_RULE_OPEN, 40,
         fed},
        {"OPEN for a valve that never throttles",
         VALVED("PRV 200") RULE("SYSTEM TIME >= 1", "VALVE V STATUS IS OPEN") HOURS(2), CG_NONE, fed, fed},
        {"a rule closes a PRV that back pressure has shut",
         VALVED("PRV 40") "[RESERVOIRS]\nB 20 H\n[PATTERNS]\nH 3 3 1\n[PIPES]\nQ B J 1000 12 100 0 CV\n" RULE(
             "SYSTEM TIME = 1", "VALVE V STATUS IS CLOSED") HOURS(2),
         CG_QUIRK_CLOSURE_FORGOTTEN, 40, low},
        {"a control closes a pipe that a full tank has shut",
         "[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 20 H\n[PATTERNS]\nH 5 5 1\n[TANKS]\nT 50 5 0 5 1e4 0\n[PIPES]\n"
         "P S J 1000 12 100 0 CV\nQ J T" MAIN "[CONTROLS]\nLINK Q CLOSED AT TIME 1\n" HOURS(2),
         CG_QUIRK_CLOSURE_FORGOTTEN, 55 - LOSS(2), low},
        {">= at equality",
         TWINS RULE("JUNCTION J DEMAND >= 2\nAND SYSTEM TIME > 0", "PIPE Q STATUS IS CLOSED") HOURS(1),
         CG_QUIRK_RULE_EQUALITY, shared, fed},
        {"< at equality", TWINS RULE("JUNCTION J DEMAND < 2", "PIPE Q STATUS IS CLOSED") HOURS(1),
         CG_QUIRK_RULE_EQUALITY, fed, shared},
        {"a rule at time 0", TWINS RULE("JUNCTION J DEMAND > 1", "PIPE Q STATUS IS CLOSED"), CG_QUIRK_RULES_AT_START,
         shared, fed},
        {"a rule at time 0 that EPANET would drop later too",
         VALVED("PRV 40") RULE("JUNCTION J DEMAND > 1", "VALVE V STATUS IS OPEN"), CG_QUIRK_RULES_AT_START, 40, fed},
        {"a full tank is above its top",
         TWINS "[TANKS]\nT 0 5 0 5 10 0\n[PIPES]\nF S T" MAIN RULE("TANK T LEVEL ABOVE 5\nAND SYSTEM TIME > 0",
                                                                   "PIPE Q STATUS IS CLOSED") HOURS(1),
         CG_NONE, fed, fed},
        {"a pressure control opens a pipe that an empty tank has shut",
         "[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 20\n[TANKS]\nT 50 0 0 5 10 0\n[PIPES]\nP S J" MAIN "Q T J" MAIN
         "[CONTROLS]\nLINK Q OPEN IF NODE J BELOW 999\n",
         CG_NONE, low, low},
        {"a speed pattern undoes a speed of 1", PUMPED "[PATTERNS]\nW 0.9\n[CONTROLS]\nLINK U 1 AT TIME 1\n" HOURS(2),
         CG_QUIRK_SPEED_PATTERN, slowed, 100},
        {"OPEN leaves the speed to the pattern",
         PUMPED "[PATTERNS]\nW 0.9\n[CONTROLS]\nLINK U OPEN AT TIME 1\n" HOURS(2), CG_NONE, slowed, slowed},
        {"a speed pattern restarts a pump", PUMPED "[PATTERNS]\nW 1\n[CONTROLS]\nLINK U CLOSED AT TIME 1\n" HOURS(2),
         CG_QUIRK_SPEED_PATTERN, 100, low},
        {"a speed pattern starts a pump afresh",
         PUMPED "[PATTERNS]\nW 1 0 1\n[CONTROLS]\nLINK U CLOSED AT TIME 0.5\n" HOURS(2), CG_NONE, 100, 100},
        {"a reservoir's level", TWINS "[CONTROLS]\nLINK Q CLOSED IF NODE S ABOVE 999\n", CG_QUIRK_RESERVOIR_CONTROL,
         fed, shared},
        {"a reservoir's level that is met", TWINS "[CONTROLS]\nLINK Q CLOSED IF NODE S BELOW 999\n", CG_NONE, fed, fed},
        {"a pressure control of a GPV",
         VALVED("GPV C") "[CURVES]\nC 0 0\nC 4 10\n[CONTROLS]\nLINK V CLOSED IF NODE A ABOVE 10\n",
         CG_QUIRK_GPV_CONTROL, fed - 5, NAN},
        {"a GPV into a full tank",
         "[JUNCTIONS]\nJ 0 0\n[RESERVOIRS]\nS 100\n[TANKS]\nT 50 5 0 5 10 0\n[PIPES]\nP S J 1e-3 12 100\n"
         "[VALVES]\nV J T 12 GPV C\n[CURVES]\nC 0 0\nC 1 45\n",
         CG_QUIRK_GPV_AT_TANK, 100, 100},
        {"a PBV drawn backwards",
         "[JUNCTIONS]\nJ 0 2\nA 0 0\n[RESERVOIRS]\nS 100\n[PIPES]\nP S A" MAIN "[VALVES]\nV J A 12 PBV 15\n",
         CG_QUIRK_PBV_BACKWARDS, fed + 15, fed - 15},
        {"a PBV drawn backwards to a dead end",
         "[JUNCTIONS]\nJ 0 0\nA 0 2\n[RESERVOIRS]\nS 100\n[PIPES]\nP S A" MAIN "[VALVES]\nV J A 12 PBV 15\n",
         CG_QUIRK_PBV_BACKWARDS, fed + 15, fed - 15},
        {"a PBV with too little head for its loss",
         "[JUNCTIONS]\nJ 0 0\nA 0 0\n[RESERVOIRS]\nS 100\nT 95\n[PIPES]\nP S J" MAIN "Q A T" MAIN
         "[VALVES]\nV J A 12 PBV 15\n",
         CG_QUIRK_PBV_BACKWARDS, 105, 100},
        {"a PCV beyond its curve", VALVED("PCV 75 10 C") "[CURVES]\nC 0 0\nC 50 25\n", CG_QUIRK_PCV_CURVE,
         fed - open_loss / pow(0.25 + 0.25 * 24 / 49, 2), fed - open_loss / (0.625 * 0.625)},
        {"a pressure control of a PCV", VALVED("PCV 50 10") "[CONTROLS]\nLINK V 25 IF NODE A ABOVE 10\n",
         CG_QUIRK_PCV_CONTROL, fed - 4 * open_loss, fed - 16 * open_loss},
        {"a tank that is a moment from full",
         "[JUNCTIONS]\nJ 0 0\n[RESERVOIRS]\nS 100\n[TANKS]\nT 50 4.999 0 5 10 0\n[PIPES]\nP S J" MAIN
         "Q J T" MAIN HOURS(1),
         CG_QUIRK_TANK_OVERRUN, 100, 100},
    };
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        check(&examples[i], gpu, false);
        check(&examples[i], gpu, true);
    }
}

Test(quirks, are_kept_and_noted_or_else_corrected)
{
    check_all(NULL);
}

Test(quirks, the_shaders_do_the_same)
{
    check_all(rig_gpu());
}

Test(quirks, each_hydraulic_one_has_its_text)
{
    for (int bit = 0; bit < CG_HYDRAULIC_QUIRKS; bit++)
        cr_expect_not_null(cg_quirk_kind_of(bit)->text, "bit %d", bit);
}
