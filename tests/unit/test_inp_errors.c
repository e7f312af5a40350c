// Broken and hostile .inp files.
#include "tests/support/support.h"
#include "tests/unit/inp_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Test(inp_errors, each_fault_is_reported_once_with_its_line_and_cause)
{
    const struct {
        const char *more; // from line 9
        int line;
        const char *words;
    } cases[] = {
        {"S J K 1,250", 9, "'1,250' is ambiguous"},
        {"S J K nan", 9, "'nan' is not a finite"},
        {"S J K 0", 9, "greater than zero"},
        {"S J K 1 1e-80", 9, "too small"},
        {"S J K 1e200", 9, "too large"},
        {"S J K 1\xC2\xA0 2", 9, "non-breaking"},
        {"S J J", 9, "same node"},
        {"S J k", 9, "no node 'k'; did you mean 'K'?"},
        {"P J K", 9, "already used on line 7"},
        {"\"\" J K", 9, "empty"},
        {"S J K 1 1 1 0 CLOSDE", 9, "did you mean CLOSED?"},
        {"S J \x1B[0m", 9, "'?[0m'"},
        {"[JUNCTIONS]\nR 1\n[PIPES]\n[TANKS]", 10, "'R' is already used on line 5"},
        {"[JUNCTIONS]\nL 1", 10, "'L' is not connected"},
        {"[PIPE]\nS J K", 9, "did you mean [PIPES]?"},
        {"[PUMPS\n", 9, "[NAME]"},
        {"[TANKS]\nT 1 2 3", 10, "incomplete"},
        {"[TANKS]\nT 0 9 1 5 10", 10, "between its minimum"},
        {"[TANKS]\nT 0 2 1 5 9 0 C\n[CURVES]\nC 0 0\nC 4 9", 10, "covers levels 0 to 4"},
        {"[PUMPS]\nU R J SPEED 1", 10, "HEAD curve"},
        {"[PUMPS]\nU R J HEAD C\n[CURVES]\nC 1 5\nC 2 6", 10, "fall steadily"},
        {"[PUMPS]\nU R J POWER 1 PATTERN A\n[PATTERNS]\nA 1 -1", 10, "negative speed"},
        {"[CURVES]\nC 2 1\nC 2 0", 11, "must increase"},
        {"[PATTERNS]\nA", 10, "no factors"},
        {"[VALVES]\nV R J 6 PRV 9", 10, "tank or reservoir 'R'"},
        {"[VALVES]\nV J K 6 GPV", 10, "incomplete"},
        {"[VALVES]\nA J K 6 PRV 9\nT J K 6 TCV 1\nB J K 6 PRV 8", 12, "outlet of PRV 'A'"},
        {"S J K 1 1 1 CV\n[STATUS]\nS OPEN", 11, "check valve"},
        {"[CONTROLS]\nLINK P OPEN AT TIME 13 AM", 10, "'13 AM' is not a time"},
        {"[CONTROLS]\nLINK P OPEN AT TIME 24 PM", 10, "'24 PM' is not a time"},
        {"[PUMPS]\nU R J 30 20 10", 10, "has 3 numbers"},
        {"[PUMPS]\nU R J 30 40 10 20 15", 10, "fall steadily"},
        {"[PUMPS]\nU R J 0", 10, "greater than zero"},
        {"[OPTIONS]\nEMITTER BACKFLOW 0.5", 10, "emitter backflow"},
        {"[DEMANDS]\nMULTIPLY 0", 10, "demand multiplier"},
        {"[TIMES]\nDURATION 20000 DAYS", 10, "too long"},
        {"[TIMES]\nDURATION 1:30 MIN", 10, "not a time"},
        {"[TIMES]\nREPORT TIMESTEP -1", 10, "negative"},
        {"[OPTIONS]\nUNITS L/S", 10, "one of CFS, GPM"},
        {"[OPTIONS]\nQUALITY TRACE X", 10, "no node 'X'"},
        {"[OPTIONS]\nDEMAND MODEL PDA\nPRESSURE EXPONENT 0", 11, "exponent"},
        {"[OPTIONS]\nEMITTER EXPONENT 0.001\n[EMITTERS]\nJ 1", 12, "too small"},
        {"[RULES]\nRULE 1\nTHEN PIPE P STATUS IS OPEN", 11, "out of place"},
        {"[RULES]\nRULE 1\nIF NODE J FILLTIME > 1", 11, "junction"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const cg_inp_errors *errors = inp_refused(test_format(INP_TOWN "%s\n", cases[i].more));
        const cg_error *first = errors->list;
        cr_expect(errors->total == 1 && first->line == cases[i].line && strstr(first->message, cases[i].words),
                  "%s\ngave %d, the first on line %d: %s", cases[i].more, errors->total, first->line, first->message);
    }
}

Test(inp_errors, lists_the_first_faults_in_line_order_and_counts_all)
{
    const char *text = "[EMITTERS]\nNOWHERE 1\n" INP_TOWN;
    for (int i = 0; i < 30; i++)
        text = test_format("%sS%d J K x\n", text, i);
    const cg_inp_errors *errors = inp_refused(text);
    cr_assert(errors->count == CG_INP_MAX_ERRORS && errors->total == 31);
    for (int i = 0; i < errors->count; i++)
        cr_expect_eq(errors->list[i].line, i == 0 ? 2 : 10 + i);
}

Test(inp_errors, names_other_kinds_of_file)
{
    const char *cases[][2] = {{"[JUNCTIONS]\nM 1 2 0 0\n[CONDUITS]\nC M N 8\n", "SWMM"},
                              {"\x06\x09<EPANET2>\x03\xE9", ".net"},
                              {"PK\x03\x04", "ZIP"},
                              {"", "empty"},
                              {"id,elevation\n", "not an EPANET"},
                              {"[JUNCTIONS]\nA\nB\n[PIPES]\nP A B\n", "no tank or reservoir"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const cg_inp_errors *errors = inp_refused(cases[i][0]);
        cr_expect(errors->count == 1 && strstr(errors->list[0].message, cases[i][1]), "%s", errors->list[0].message);
    }
}

static cg_status cancel(void *owner, double done, double total, cg_error *err)
{
    (void)owner, (void)done, (void)total;
    return cg_fail(err, CG_ERR_CANCELLED, "cancelled");
}

static cg_status spend(void *owner, size_t size_bytes, cg_error *err)
{
    size_t *left_bytes = owner;
    if (size_bytes > *left_bytes)
        return cg_fail(err, CG_ERR_LIMIT, "over budget");
    *left_bytes -= size_bytes;
    return CG_OK;
}

Test(inp_errors, stops_when_cancelled)
{
    const cg_generate_options options = cg_generate_defaults(5000, 1);
    const char *text = inp_generate(&options);
    cg_model *model = NULL;
    cg_inp_errors errors;
    cg_error err;
    cr_expect_eq(cg_inp_read(text, strlen(text), &(cg_task){.poll = cancel}, &model, &errors, &err), CG_ERR_CANCELLED);
    cr_expect_null(model);
}

Test(inp_errors, stops_cleanly_wherever_the_memory_budget_ends)
{
    const cg_generate_options options = inp_full_town(20, 1);
    const char *text = inp_generate(&options);
    cg_model *model = NULL;
    size_t budget_bytes = 0;
    for (; !model; budget_bytes += 23) {
        size_t left_bytes = budget_bytes;
        cg_inp_errors errors;
        cg_error err;
        const cg_status status =
            cg_inp_read(text, strlen(text), &(cg_task){.owner = &left_bytes, .reserve = spend}, &model, &errors, &err);
        if (status != (model ? CG_OK : CG_ERR_LIMIT))
            cr_assert_fail("with %zu bytes: %s", budget_bytes, err.message);
    }
    cr_expect_geq(budget_bytes, model->size_bytes);
    cg_model_destroy(model);
}

Test(inp_errors, survives_random_damage)
{
    static const char *const WORDS[] = {" ",
                                        "\n",
                                        ";",
                                        "\"",
                                        "[",
                                        "]",
                                        "0",
                                        "-1",
                                        "1e15",
                                        "*",
                                        "J1",
                                        "T1",
                                        "R1",
                                        "U1",
                                        "LIFT",
                                        "\xFF",
                                        ":",
                                        "\n[TANKS]\n",
                                        "\n[RULES]\n",
                                        "\n[STATUS]\n",
                                        "\n[VALVES]\n",
                                        "\n[CURVES]\n",
                                        " GPV ",
                                        "\nAND "};
    const cg_generate_options options = inp_full_town(6, 1);
    const char *clean = test_format(
        "[ENERGY]\nPUMP U1 EFFIC LIFT\nGLOBAL PATTERN HOMES\n[SOURCES]\nR1 MASS 1 HOMES\n[MIXING]\nT1 2COMP 0.5\n"
        "[QUALITY]\nJ1 J3 1\n[REACTIONS]\nTANK T1 1\nROUGHNESS CORRELATION 1\n[DEMANDS]\nJ2 1\nJ2 2 "
        "HOMES\n[LEAKAGE]\nTWIN 1 1\n%s",
        inp_generate(&options));
    uint64_t seed = 7;
    int accepted = 0, refused = 0;
    for (int round = 0; round < 10000; round++) {
        const size_t size = strlen(clean) - (round % 8 ? 0 : inp_random(&seed, 900));
        char *text = memcpy(malloc(size), clean, size);
        for (unsigned edits = 1 + inp_random(&seed, 4); edits > 0; edits--) {
            const char *word = WORDS[inp_random(&seed, sizeof WORDS / sizeof *WORDS)];
            memcpy(text + inp_random(&seed, size - strlen(word)), word, strlen(word));
        }
        cg_model *model = NULL;
        cg_inp_errors errors;
        cg_error err;
        const cg_status status = cg_inp_read(text, size, &(cg_task){0}, &model, &errors, &err);
        accepted += status == CG_OK && model->link_count > 0;
        refused += status == CG_ERR_INPUT && errors.count > 0;
        cg_model_destroy(model);
        free(text);
    }
    cr_expect(accepted > 100 && refused > 100 && accepted + refused == 10000, "%d and %d", accepted, refused);
}
