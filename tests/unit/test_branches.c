// Trials with the trees and chains taken out, against those of the whole matrix.
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"
#include "water/model/plan.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// The ring A, L1 ... L11 is a chain too long for one walk, from A back to A. C1 to C3 lead to a tank, the two pipes at
// D run side by side, and the tail T1 ... T10 is too long for one twig. Some pipes point against the flow.
static cg_network *awkward_network(void)
{
    static char inp[4000];
    char *at = inp + sprintf(inp, "[RESERVOIRS]\nR 200\n[TANKS]\nK 150 10 0 30 40\n[JUNCTIONS]\nA 0 10\nC1 0 20\n"
                                  "C2 0 0\nC3 0 15\nD 0 5\nE 0 0\nF 0 7\nG 0 4\n");
    for (int i = 1; i <= 11; i++)
        at += sprintf(at, "L%d 0 %d\nT%d 0 %d\n", i, i % 3 * 9, i, i % 2 * 6);
    at += sprintf(at, "[PIPES]\nr R A 900 8 100\nc1 A C1 500 6 100 2\nc2 C2 C1 500 6 100\nc3 C2 C3 500 6 100\n"
                      "c4 K C3 500 6 100\nd1 A D 300 4 100\nd2 D A 200 3 100\ne C2 E 100 4 100\nf F E 100 4 100\n"
                      "g E G 100 4 100\nl0 A L1 200 4 100\nl11 L11 A 200 4 100\nt0 L4 T1 200 4 100 0 CV\n");
    for (int i = 1; i < 11; i++)
        at += sprintf(at, "l%d L%d L%d 200 4 100\nt%d T%d T%d 200 4 100\n", i, i + i % 2, i + 1 - i % 2, i, i, i + 1);
    return water_network(inp);
}

Test(branches, leave_the_ends_of_long_walks_and_the_forks_in_the_skeleton)
{
    cg_network *network = awkward_network();
    const cg_net *net = &network->net;
    const char *const kept[] = {"A", "L4", "T3"};
    cr_expect_eq(net->junction_count - net->level_first[net->branch_level_count], 3);
    for (int i = 0; i < 3; i++) {
        const int node = cg_model_find(network->model, CG_NODES, kept[i]);
        cr_expect_geq(network->node_at[node], net->level_first[net->branch_level_count], "%s", kept[i]);
    }
    cg_network_destroy(network);
}

// Scenarios come in twins that close the same two pipes. An emitter that passes nothing keeps the second on the whole
// matrix.
static void expect_twins_to_agree(cg_network *network, cg_batch_options options, int count)
{
    const double head_tolerance_ft = 1e-4, flow_tolerance_cfs = 1e-5; // rounding, across conductances of 1e-8 to 1e7
    const cg_model *model = cg_network_model(network);
    cg_edit *edits = calloc(6 * (size_t)count, sizeof *edits);
    int *first = calloc(2 * (size_t)count + 1, sizeof *first), cut_count = 0;
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0, pipes[2] = {0}; i < 2 * count; i++) {
        for (int n = 0; n < 2; n++) {
            while (i % 2 == 0 && model->links[pipes[n] = nrand48(seed) % model->link_count].type != CG_PIPE)
                continue;
            edits[3 * i + n] = cg_edit_of(CG_EDIT_STATUS, pipes[n], CG_SET, 0);
        }
        edits[3 * i + 2] = cg_edit_of(CG_EDIT_EMITTER, 0, CG_SET, i % 2 * 1e-30);
        first[i + 1] = 3 * (i + 1);
    }
    options.accuracy = 1e-7;
    water_batch batch =
        water_run_batch(network, &(cg_scenarios){2 * count, .listed_first = first, .listed = edits}, options);
    for (int i = 0; i < 2 * count; i += 2) {
        cr_assert_eq(batch.outcomes[i].verdict, batch.outcomes[i + 1].verdict, "scenario %d", i);
        cut_count += batch.outcomes[i].verdict == CG_VERDICT_CUT_OFF;
        for (int v = 0; v < batch.width; v++) {
            const double got = batch.values[i * batch.width + v], want = batch.values[(i + 1) * batch.width + v];
            const double tolerance = v < model->node_count ? head_tolerance_ft : flow_tolerance_cfs;
            cr_assert(isnan(want) ? isnan(got) : fabs(got - want) <= tolerance, "scenario %d, value %d: %.9g, not %.9g",
                      i, v, got, want);
        }
    }
    cr_expect(cut_count > 0 && cut_count < count);
    water_batch_free(&batch);
    free(edits);
    free(first);
    cg_network_destroy(network);
}

Test(branches, give_the_answers_of_the_whole_matrix_whatever_is_closed)
{
    expect_twins_to_agree(awkward_network(), (cg_batch_options){.starts_cold = true}, 600);
    for (int headloss = 0; headloss < 3; headloss++)
        expect_twins_to_agree(water_town(150, headloss, 0), (cg_batch_options){.duration_s = 7200}, 40);
}

Test(branches, do_so_in_the_shaders_too)
{
    expect_twins_to_agree(awkward_network(), (cg_batch_options){.gpu = rig_gpu(), .starts_cold = true}, 60);
}
