// Each law and each piece of logic against a closed form, on the CPU and in the shaders. Files are in cfs and feet.
#include "tests/unit/instruction_sets.h"
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A pipe of 1,000 ft and 12 inches with C = 100 loses R q^1.852.
#define R (4.727 * 1000 / pow(100, 1.852))
#define LOSS(q) (R * pow(q, 1.852))
#define FLOW(loss) pow((loss) / R, 1 / 1.852)
#define MAIN " 1000 12 100\n"
#define FED(demand) "[JUNCTIONS]\nJ 0 " #demand "\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J" MAIN
#define VALVED(demand, valve) \
    "[JUNCTIONS]\nJ 0 " #demand "\nA 0 0\n[RESERVOIRS]\nS 100\n[PIPES]\nP S A" MAIN "[VALVES]\nV A J 12 " valve "\n"
// A valve between two pipes, from a reservoir at 100 ft to one at 20 ft.
#define SPAN(valve)                                                                                                  \
    "[JUNCTIONS]\nJ 0\nB 0\n[RESERVOIRS]\nS 100\nT 20\n[PIPES]\nP S J" MAIN "Q B T" MAIN "[VALVES]\nV J B 12 " valve \
    "\n"
#define PUMPED(demand, pump) "[JUNCTIONS]\nJ 0 " #demand "\n[RESERVOIRS]\nS 0\n[PUMPS]\nU S J " pump "\n"
#define TWINS FED(2) "Q S J" MAIN
// A tank of 10,000 square feet, at 55 ft.
#define TANKED(demand) "[JUNCTIONS]\nJ 0 " #demand "\n[TANKS]\nT 50 5 0 10 112.83791671 0\n[PIPES]\nP T J" MAIN

typedef struct example {
    const char *name, *inp;
    double head_ft; // of the first junction at the end; NaN if it is cut off
    int departures;
} example;

static double darcy_loss_ft(double q)
{
    double area = M_PI / 4, reynolds = q / (area * 1.1e-5);
    double f = reynolds < 2000 ? 64 / reynolds : 0.25 / pow(log10(0.001 / 3.7 + 5.74 / pow(reynolds, 0.9)), 2);
    return f * 1000 * q * q / (64.4 * area * area);
}

// The head at which the main's flow equals a h^0.5 + b h^1.5.
static double balance_ft(double a, double b)
{
    double low = 0, high = 100;
    for (int i = 0; i < 60; i++) {
        double h = (low + high) / 2;
        *(FLOW(100 - h) > (a + b * h) * sqrt(h) ? &low : &high) = h;
    }
    return low;
}

static void check(const example *e, cg_gpu *gpu)
{
    const double tolerance_ft = 2e-4; // what an ACCURACY of 1e-5 and a closed link's trickle leave
    char inp[1024];
    snprintf(inp, sizeof inp, "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\nACCURACY 1e-5\n%s", e->inp);
    cg_network *network = water_network(inp);
    cg_run_options options = cg_run_defaults(network, -1);
    options.gpu = gpu;
    water_answer answer = water_run(network, options);
    cr_expect(answer.converged, "%s", e->name);
    cr_expect(isnan(e->head_ft) ? isnan(answer.values[0]) : fabs(answer.values[0] - e->head_ft) < tolerance_ft,
              "%s: %.6f, not %.6f", e->name, answer.values[0], e->head_ft);
    cr_expect_eq(answer.departures, e->departures, "%s: departures %d", e->name, answer.departures);
    free(answer.values);
    cg_network_destroy(network);
}

static void check_laws(cg_gpu *gpu)
{
    const double manning = 1000 * pow(4 * 0.01 / (1.49 * M_PI), 2) * pow(0.25, -1.333);
    const double leak = 4.8149766e-6 * 10 / 0.3048;
    const example examples[] = {
        {"Hazen-Williams", FED(2), 100 - LOSS(2), 0},
        {"parallel pipes", TWINS, 100 - LOSS(1), 0},
        {"minor loss", "[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J 1000 12 100 10\n",
         100 - LOSS(2) - 0.2517 * 4, 0},
        {"Manning", "[OPTIONS]\nHEADLOSS C-M\n[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J 1000 12 0.01\n",
         100 - manning * 4, 0},
        {"turbulent", "[OPTIONS]\nHEADLOSS D-W\n[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J 1000 12 1\n",
         100 - darcy_loss_ft(2), 0},
        {"laminar", "[OPTIONS]\nHEADLOSS D-W\n[JUNCTIONS]\nJ 0 0.01\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J 1e7 12 1\n",
         100 - 1e4 * darcy_loss_ft(0.01), 0},
        {"pump of three points", PUMPED(3, "HEAD C\n[CURVES]\nC 0 100\nC 2 92\nC 4 68"), 100 - 2 * 9, 0},
        {"pump at half speed", PUMPED(1, "HEAD C SPEED 0.5\n[CURVES]\nC 0 100\nC 2 92\nC 4 68"), 25 - 2, 0},
        {"pump curve", PUMPED(3, "HEAD C\n[CURVES]\nC 1 100\nC 2 90\nC 4 50\nC 5 0"), 70, 0},
        {"constant power", PUMPED(2, "POWER 10"), 88.14 / 2, 0},
        {"PRV", VALVED(2, "PRV 40"), 40, 0},
        {"open PRV", VALVED(2, "PRV 200"), 100 - LOSS(2), 0},
        {"PBV", VALVED(2, "PBV 15"), 85 - LOSS(2), 0},
        {"TCV", VALVED(2, "TCV 100"), 100 - LOSS(2) - 2.517 * 4, 0},
        {"PCV", VALVED(2, "PCV 50 10"), 100 - LOSS(2) - 0.2517 * 4 * 4, 0},
        {"GPV", VALVED(2, "GPV C\n[CURVES]\nC 0 0\nC 4 10"), 95 - LOSS(2), 0},
        {"PSV", SPAN("PSV 80"), 80, 0},
        {"FCV", SPAN("FCV 3"), 100 - LOSS(3), 0},
        {"open FCV", SPAN("FCV 300"), 60, 0},
        {"check valve", FED(2) "Q T J 1000 12 100 0 CV\n[RESERVOIRS]\nT 20\n", 100 - LOSS(2), 0},
        {"emitter", FED(0) "[EMITTERS]\nJ 1\n", balance_ft(sqrt(0.4333), 0), 0},
        {"pressure-driven", FED(20) "[OPTIONS]\nDEMAND MODEL PDA\nREQUIRED PRESSURE 100\n", balance_ft(2, 0), 0},
        {"leakage", FED(0) "[LEAKAGE]\nP 500 5\n", balance_ft(500 * leak / 0.3048, 5 * leak), 0},
    };
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++)
        check(&examples[i], gpu);
}

static void check_logic(cg_gpu *gpu)
{
    const example examples[] = {
        {"pattern", FED(2) "[PATTERNS]\n1 1 2 3\n[TIMES]\nDURATION 4\n", 100 - LOSS(4), 0},
        {"tank", TANKED(2) "[TIMES]\nDURATION 2\n", 55 - 1.44 - LOSS(2), 0},
        {"volume curve",
         "[JUNCTIONS]\nJ 0 2\n[TANKS]\nT 50 5 0 10 1 0 C\n[PIPES]\nP T J" MAIN
         "[CURVES]\nC 0 0\nC 4 20000\nC 10 80000\n[TIMES]\nDURATION 2\n",
         50 + 15600 / 5000.0 - LOSS(2), 0},
        {"time control", TWINS "[CONTROLS]\nLINK Q CLOSED AT TIME 0.5\n[TIMES]\nDURATION 1\n", 100 - LOSS(2), 0},
        {"pressure control", TWINS "[CONTROLS]\nLINK Q CLOSED IF NODE J ABOVE 10\n", 100 - LOSS(2), 0},
        {"level control", TANKED(2) "Q T J" MAIN "[CONTROLS]\nLINK Q CLOSED IF NODE T BELOW 4.5\n[TIMES]\nDURATION 2\n",
         55 - 1.44 - LOSS(2), 0},
        {"rule priority",
         TWINS "[TIMES]\nDURATION 1\n[RULES]\nRULE 1\nIF SYSTEM TIME >= 0.5\nTHEN PIPE Q STATUS IS OPEN\nRULE 2\nIF "
               "SYSTEM DEMAND > 1\nTHEN PIPE Q STATUS IS CLOSED\nPRIORITY 1\n",
         100 - LOSS(2), 0},
        {"OR before AND",
         TWINS "[TIMES]\nDURATION 1\n[RULES]\nRULE 1\nIF NODE J HEAD > 0\nOR LINK P FLOW > 50\nAND NODE J DEMAND > "
               "50\nTHEN PIPE Q STATUS IS CLOSED\n",
         100 - LOSS(1), 0},
        {"closed pipe", FED(2) "[STATUS]\nP CLOSED\n", NAN, 0},
        {"closed pipe reopened", FED(2) "[STATUS]\nP CLOSED\n[CONTROLS]\nLINK P OPEN AT TIME 1\n[TIMES]\nDURATION 1\n",
         100 - LOSS(2), 0},
        {"pressure control in a part that is reconnected",
         "[JUNCTIONS]\nK 0 1\nJ 0 1\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J" MAIN "Q J K" MAIN "B S T" MAIN
         "[RESERVOIRS]\nT 0\n[CONTROLS]\nLINK P CLOSED AT TIME 1\nLINK P OPEN AT TIME 2\nLINK Q OPEN AT TIME 2\n"
         "LINK Q CLOSED IF NODE J BELOW 10\n[TIMES]\nDURATION 2\n",
         100 - LOSS(2) - LOSS(1), 0},
        {"well that is cut off and freed",
         "[JUNCTIONS]\nW 0 -2\nJ 0 0\n[RESERVOIRS]\nS 100\n[PIPES]\nP J S" MAIN "C W J 1000 12 100 0 CV\n"
         "[CONTROLS]\nLINK P CLOSED AT TIME 1\nLINK P OPEN AT TIME 2\n[TIMES]\nDURATION 2\n",
         100 + 2 * LOSS(2), 0},
        {"pump at speed 0", PUMPED(1, "HEAD C SPEED 0\n[CURVES]\nC 2 50"), NAN, 0},
        {"no source at all", "[JUNCTIONS]\nX 0\nY 0\n[PIPES]\nZ X Y" MAIN FED(2), NAN, 0},
        {"empty tank", TANKED(7) "[TIMES]\nDURATION 3\n", NAN, 0},
        {"nearly empty tank", TANKED(9.9999) "[TIMES]\nDURATION 1.5\nHYDRAULIC TIMESTEP 0.5\n", NAN,
         CG_DEPARTED_TANK_LIMIT},
        {"PSV before a demand", VALVED(5, "PSV 99"), 100 - LOSS(5), CG_DEPARTED_VALVE_OPENED},
        {"FCV before a demand", VALVED(5, "FCV 1"), 100 - LOSS(5), CG_DEPARTED_VALVE_OPENED},
        {"disabled control", TWINS "[CONTROLS]\nLINK Q CLOSED IF NODE J ABOVE 10 DISABLED\n", 100 - LOSS(1),
         CG_DEPARTED_DISABLED_CONTROL},
        {"pump into a full tank",
         "[JUNCTIONS]\nJ 0 0\n[RESERVOIRS]\nS 0\n[TANKS]\nT 10 5 0 5 10 0\n[PIPES]\nP T J" MAIN
         "[PUMPS]\nU S T HEAD C\n[CURVES]\nC 2 50\n",
         15, CG_DEPARTED_SHUT_AT_TANK},
        {"PBV into a full tank", FED(2) "[TANKS]\nT 0 5 0 5 10 0\n[VALVES]\nV J T 12 PBV 10\n", 100 - LOSS(2),
         CG_DEPARTED_PBV_CLOSED},
        // Only C, at 20 ft, is low enough to draw water, and the valve ends up open.
        {"PRV that cycles under pressure-driven demand",
         "[OPTIONS]\nDEMAND MODEL PDA\nREQUIRED PRESSURE 1\n[JUNCTIONS]\nJ 120 2\nA 120 2\nB 120 2\nC 20 50\n"
         "[RESERVOIRS]\nS 100\n[PIPES]\nP S J" MAIN "Q B C" MAIN "R J A" MAIN "[VALVES]\nV A B 12 PRV 10\n",
         100 - (80 - pow(FLOW(80.0 / 3) / 50, 2)) / 3, CG_DEPARTED_TRIALS},
        {"well that is cut off with more than its customers take",
         "[JUNCTIONS]\nW 0 -2\n" FED(1) "Q W J" MAIN "[STATUS]\nP CLOSED\n[OPTIONS]\nDEMAND MODEL PDA\n", NAN,
         CG_DEPARTED_TRIALS},
        {"pump left of its curve's first point", PUMPED(0.5, "HEAD C\n[CURVES]\nC 1 100\nC 2 90\nC 4 50"), 105,
         CG_DEPARTED_PUMP_CURVE | CG_DEPARTED_STARVED}, // each stop of the pump leaves J without a source
        {"pattern start", TANKED(1) "[PATTERNS]\n1 1 3\n[TIMES]\nDURATION 1\nPATTERN START 0:30\n", 55 - 0.72 - LOSS(3),
         CG_DEPARTED_PATTERN_START},
    };
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++)
        check(&examples[i], gpu);
}

Test(hydraulics, laws_match_their_closed_forms)
{
    check_laws(NULL);
}

Test(hydraulics, statuses_tanks_controls_and_rules_match_closed_forms)
{
    check_logic(NULL);
}

Test(hydraulics, the_shaders_match_the_same_closed_forms)
{
    cg_gpu *gpu = rig_gpu();
    check_laws(gpu);
    check_logic(gpu);
}

static void check_laws_on_cpu(void)
{
    check_laws(NULL);
}

Test(hydraulics, portable_code_matches_the_same_closed_forms)
{
    test_in_instruction_set("portable", check_laws_on_cpu);
}

Test(hydraulics, avx2_code_matches_the_same_closed_forms)
{
    test_in_instruction_set("avx2", check_laws_on_cpu);
}

Test(hydraulics, avx512_code_matches_the_same_closed_forms)
{
    test_in_instruction_set("avx512", check_laws_on_cpu);
}

Test(hydraulics, a_network_without_junctions_is_solved)
{
    cg_network *network = water_network("[OPTIONS]\nUNITS CFS\n[RESERVOIRS]\nS 100\nT 20\n[PIPES]\nP S T" MAIN);
    water_answer answer = water_run(network, cg_run_defaults(network, 0));
    cr_expect_float_eq(answer.values[2], FLOW(80), 1e-3); // the default ACCURACY
    free(answer.values);
    cg_network_destroy(network);
}
