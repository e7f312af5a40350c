#include "tests/support/support.h"

#include <stdlib.h>

// [[4, 1], [1, 3]] x = [1, 2] has x = [1, 7] / 11.
#define DENSE "{\"dense\":[[4,1],[1,3]]}"
#define CSR(indptr, indices, data) "{\"n\":2,\"indptr\":[" indptr "],\"indices\":[" indices "],\"data\":[" data "]}"
static const char mtx[] = "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n";

static void expect_answer(const cJSON *result)
{
    cr_expect_str_eq(test_string(result, "status"), "solved");
    cr_expect_float_eq(test_number(result, "x.0"), 1.0 / 11, 1e-15);
    cr_expect_float_eq(test_number(result, "x.1"), 7.0 / 11, 1e-15);
    cr_expect_eq(test_number(result, "iterations.count"), strcmp(test_string(result, "method"), "cg") == 0 ? 2 : 1);
    cr_expect_gt(test_number(result, "iterations.microseconds.0"), 0);
    cr_expect_lt(test_number(result, "residual"), 1e-15);
}

Test(matrix, every_form_solves_on_both_backends_and_a_repeat_moves_no_counter)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    const char *handle = test_string(test_call(client, "matrix.load", "{\"matrix\":" DENSE "}"), "handle");
    const char *const forms[] = {DENSE, CSR("0,2,4", "1,0,0,1", "1,4,1,3"),
                                 test_format("{\"mtx\":%s}", test_quote(mtx)),
                                 test_format("{\"handle\":\"%s\"}", handle)};
    const cJSON *info[2];
    for (int repeat = 0; repeat < 2; repeat++) {
        for (int job = 0; job < 8; job++) {
            const char *backend = job % 2 ? "gpu" : "cpu";
            const cJSON *result = test_call(client, "matrix.solve", "{\"matrix\":%s,\"b\":[1,2],\"backend\":\"%s\"}",
                                            forms[job / 2], backend);
            expect_answer(result);
            cr_expect_str_eq(test_string(result, "backend"), backend);
        }
        info[repeat] = test_call(client, "info", "{}");
    }
    cr_expect_gt(test_number(info[0], "counters.gpu_allocations"), 0);
    cr_expect_eq(test_number(info[1], "counters.gpu_allocations"), test_number(info[0], "counters.gpu_allocations"));
    cr_expect_eq(test_number(info[1], "counters.shaders_compiled"), test_number(info[0], "counters.shaders_compiled"));

    test_call(client, "release", "{\"handle\":\"%s\"}", handle);
    const cJSON *error = test_call_error(client, "matrix.solve", "{\"matrix\":%s,\"b\":[1,2]}", forms[3]);
    cr_expect_str_eq(test_string(error, "data.field"), "matrix.handle");
    test_daemon_stop(daemon);
}

Test(matrix, options_and_binary_vectors_are_honoured)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    const cJSON *result = test_call(client, "matrix.solve", "{\"matrix\":" DENSE ",\"b\":[5,4],\"x0\":[1,1]}");
    cr_expect_eq(test_number(result, "iterations.count"), 0);
    cr_expect_eq(test_number(result, "x.1"), 1);
    cr_expect_str_eq(test_string(result, "backend"), "cpu");

    // One plain step from zero is x = (b'b / b'Ab) b = b / 4, which leaves a quarter of b's norm.
    result = test_call(client, "matrix.solve",
                       "{\"matrix\":" DENSE ",\"b\":[1,2],\"max_iterations\":1,\"preconditioner\":\"none\"}");
    cr_expect_str_eq(test_string(result, "status"), "not_converged");
    cr_expect_eq(test_number(result, "x.1"), 0.5);
    cr_expect_float_eq(test_number(result, "iterations.residual.0"), 0.25, 1e-15);

    const double b[] = {1, 2};
    const cJSON *reply = test_exchange(
        client, "matrix.solve",
        "{\"matrix\":" DENSE ",\"b\":{\"dtype\":\"f64\",\"offset\":0,\"count\":2},\"binary\":true}", b, sizeof b);
    double x[2];
    memcpy(x, (const char *)client->payload + (size_t)test_number(reply, "result.x.offset"), sizeof x);
    cr_expect_float_eq(x[1], 7.0 / 11, 1e-15);

    test_send(client, "{\"jsonrpc\":\"2.0\",\"id\":9,\"method\":\"matrix.solve\",\"params\":{\"matrix\":" DENSE
                      ",\"b\":[1,2],\"stream\":true}}\n");
    const cJSON *chunk = test_receive(client);
    cr_expect_float_eq(test_number(chunk, "params.x.1"), 7.0 / 11, 1e-15);
    cr_expect_null(test_find(test_item(test_receive(client), "result"), "x"));
    test_daemon_stop(daemon);
}

Test(matrix, bad_input_is_refused_with_its_field_and_cause)
{
    const char *const cases[][4] = {
        {"{\"dense\":[[4,1],[2,3]]}", "[1,2],\"method\":\"cg\"", "matrix.dense", "not symmetric: row 1, column 0 is 2"},
        {"{\"dense\":[[4,1],[1,-3]]}", "[1,2],\"method\":\"cg\"", "matrix.dense", "not positive definite"},
        {"{\"dense\":[[4,null],[1,3]]}", "[1,2]", "matrix.dense", "row 0, column 1 is NaN"},
        {"{\"dense\":[[4,1,1],[1,3,1]]}", "[1,2]", "matrix.dense", "not square"},
        {"{\"dense\":[]}", "[]", "matrix.dense", "list of rows"},
        {"{\"dense\":[[2,-1,-1],[-1,2,-1],[-1,-1,2]]}", "[1,1,1]", "matrix", "singular"},
        {"{\"dense\":[[2,-1,-1],[-1,2,-1],[-1,-1,2]]}", "\"A*ones\"", "matrix", "singular"},
        {CSR("0,2", "0,1", "4,1"), "[1,2]", "matrix.indptr", "n + 1 is 3"},
        {CSR("0,3,2", "0,1", "4,1"), "[1,2]", "matrix.indptr", "falls from 3 to 2"},
        {CSR("1,2,3", "0,1", "4,1"), "[1,2]", "matrix.indptr", "from 0 to 2"},
        {CSR("0,1,2", "0,2", "4,1"), "[1,2]", "matrix.indices", "out of range at element 1"},
        {CSR("0,1,2", "0,1", "4"), "[1,2]", "matrix.data", "indices has 2"},
        {CSR("0,0,0", "", ""), "[1,2]", "matrix.data", "diagonal entry of row 0 is 0"},
        {"{\"dense\":[[2,-1,-1],[-1,2,-1],[-1,-1,2]]}", "[1,-1,0],\"method\":\"direct\"", "matrix", "Ground one"},
        {"{\"dense\":[[4,1],[2,3]]}", "[1,2],\"method\":\"minres\"", "matrix.dense", "not symmetric"},
        {"{\"dense\":[[3,2,2],[2,3,-2],[2,-2,3]]}", "[1,1,1],\"method\":\"cg\"", "matrix", "is not positive"},
        {"{\"dense\":[[2,1,1],[1,2,-1],[1,-1,2]]}", "[1,0,0],\"method\":\"direct\"", "matrix", "singular"},
        {DENSE, "[[1,2],[3,4]],\"x0\":[1,1]", "x0", "b has 2"},
        {DENSE, "[1,2,3]", "b", "has 3 elements, but the matrix has 2 rows"},
        {DENSE, "[1,null]", "b", "NaN at element 1"},
        {DENSE, "[1,2],\"x0\":[1]", "x0", "has 1 elements"},
        {DENSE, "{\"file\":\"1\\nx\\n\"}", "b.file", "'x'"},
        {DENSE, "[1,2],\"method\":\"direct\",\"backend\":\"gpu\"", "method", "only on the CPU"},
        {DENSE, "[1,2],\"preconditioner\":\"amg\"", "preconditioner", "needs a sparse matrix"},
    };
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const cJSON *error =
            test_call_error(client, "matrix.solve", "{\"matrix\":%s,\"b\":%s}", cases[i][0], cases[i][1]);
        cr_expect_str_eq(test_string(error, "data.field"), cases[i][2], "case %zu", i);
        test_expect_contains(test_string(error, "message"), cases[i][3]);
    }
    test_daemon_stop(daemon);
}

Test(matrix, an_update_names_new_values_in_the_order_that_they_were_loaded)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
#define SOLVE "{\"matrix\":{\"handle\":\"%s\"},\"b\":[1,2]}"
    const char *old =
        test_string(test_call(client, "matrix.load", "{\"matrix\":" CSR("0,2,4", "1,0,0,1", "2,8,2,6") "}"), "handle");
    test_call(client, "matrix.solve", SOLVE, old);
    const cJSON *error = test_call_error(client, "matrix.update", "{\"handle\":\"%s\",\"data\":[1,4,null,3]}", old);
    test_expect_contains(test_string(error, "message"), "NaN");
    error = test_call_error(client, "matrix.update", "{\"handle\":\"%s\",\"data\":[1]}", old);
    test_expect_contains(test_string(error, "message"), "the pattern has 4");

    const cJSON *kept = test_call(client, "matrix.update", "{\"handle\":\"%s\",\"data\":[1,4,1,3],\"keep\":true}", old);
    cr_expect(cJSON_IsTrue(test_item(kept, "reused")));
    expect_answer(test_call(client, "matrix.solve", SOLVE, test_string(kept, "handle")));
    cr_expect_float_eq(test_number(test_call(client, "matrix.solve", SOLVE, old), "x.0"), 1.0 / 22, 1e-15);

    const cJSON *diagonal = test_call(client, "matrix.update", "{\"handle\":\"%s\",\"data\":[0,4,0,2]}", old);
    cr_expect_eq(test_number(test_call(client, "matrix.solve", SOLVE, test_string(diagonal, "handle")), "x.0"), 0.25);
    cr_expect_str_eq(test_string(test_call_error(client, "matrix.solve", SOLVE, old), "data.field"), "matrix.handle");
    test_daemon_stop(daemon);
}

Test(matrix, several_right_hand_sides_come_back_in_the_shape_that_they_were_sent)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    const cJSON *columns = test_call(client, "matrix.solve", "{\"matrix\":" DENSE ",\"b\":[[1,5,0],[2,4,0]]}");
    const cJSON *rows = test_call(client, "matrix.solve", "{\"matrix\":" DENSE ",\"b\":[[1,2],[5,4],[0,0]]}");
    cr_expect_float_eq(test_number(columns, "x.1.0"), 7.0 / 11, 1e-15);
    cr_expect_float_eq(test_number(rows, "x.0.1"), 7.0 / 11, 1e-15);
    cr_expect_eq(test_number(rows, "x.2.1"), 0);
    cr_expect_str_eq(test_string(rows, "systems.status.2"), "solved");

    const cJSON *floating =
        test_call(client, "matrix.solve", "{\"matrix\":{\"dense\":[[2,-1,-1],[-1,2,-1],[-1,-1,2]]},\"b\":[3,-3,0]}");
    cr_expect_float_eq(test_number(floating, "x.0") - test_number(floating, "x.1"), 2, 1e-14);
    cr_expect_str_eq(test_string(floating, "warnings.0.code"), "singular");
    test_daemon_stop(daemon);
}

Test(matrix, a_batch_gives_each_system_its_own_verdict_on_both_backends)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    const char *const verdicts[] = {"singular", "solved", "not_positive_definite", "not_symmetric", "not_finite"};
    const char *const forms[] = {
        CSR("0,2,4", "1,0,0,1", "[-1,1,-1,1],[1,4,1,3],[3,1,3,1],[1,4,2,3],[1,null,1,3]"),
        "{\"dense\":[[[1,-1],[-1,1]],[[4,1],[1,3]],[[1,3],[3,1]],[[4,1],[2,3]],[[null,1],[1,3]]]}"};
    for (int job = 0; job < 4; job++) {
        const char *backend = job % 2 ? "gpu" : "cpu";
        const cJSON *result = test_call(client, "matrix.batch", "{\"matrix\":%s,\"b\":[1,2],\"backend\":\"%s\"}",
                                        forms[job / 2], backend);
        cr_expect_str_eq(test_string(result, "backend"), backend);
        cr_expect_str_eq(test_string(result, "status"), "not_converged");
        for (int k = 0; k < 5; k++)
            cr_expect_str_eq(test_string(result, test_format("systems.status.%d", k)), verdicts[k]);
        cr_expect_float_eq(test_number(result, "x.1.1"), 7.0 / 11, 1e-15);
        cr_expect(cJSON_IsNull(test_item(result, "x.0.0")));
    }
    const cJSON *error = test_call_error(client, "matrix.batch", "{\"matrix\":%s,\"b\":[[1,2],[1,2]]}", forms[0]);
    test_expect_contains(test_string(error, "message"), "5 rows of 2");
    test_daemon_stop(daemon);
}

Test(matrix, cgctl_reads_writes_and_blames_the_right_file)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const char *matrix = test_write("a.mtx", mtx), *rhs = test_write("b.txt", "1\n2\n");
    test_output run = test_cgctl(daemon, "submit", matrix);
    cr_expect_eq(run.exit_code, 0);
    test_expect_contains(run.out, "solved in 1 iteration");
    test_expect_contains(run.out, "so small that its factor");
    test_expect_contains(test_cgctl(daemon, "submit", matrix, "--method", "cg").out, "solved in 2 iterations");
    test_expect_contains(run.out, "b = A * ones");
    cr_expect_eq(test_cgctl(daemon, "submit", matrix, "--max-iterations", "1").exit_code, 1);

    char wide[2 * sizeof mtx] = "\xff\xfe";
    for (size_t i = 0; mtx[i]; i++)
        wide[2 * i + 2] = mtx[i];
    cr_assert_eq(test_run("gzip", test_write_bytes("wide.mtx", wide, sizeof wide)).exit_code, 0);
    expect_answer(test_parse(test_cgctl(daemon, "submit", test_path("wide.mtx.gz"), "--rhs", rhs, "--json").out));

    const char *x = test_path("x.mtx");
    cr_expect_eq(test_cgctl(daemon, "submit", matrix, "--rhs", rhs, "--output", x).exit_code, 0);
    test_expect_contains(test_cgctl(daemon, "submit", matrix, "--rhs", rhs, "--x0", x).out, "solved in 0 iterations");
    cr_expect_eq(test_cgctl(daemon, "submit", matrix, "--rhs", rhs, "--output", rhs).exit_code, 2);

    run = test_cgctl(daemon, "submit", matrix, "--rhs", test_write("bad.txt", "1\nNaN\n"));
    cr_expect_eq(run.exit_code, 2);
    test_expect_contains(run.err, "bad.txt:2: the value is NaN");
    test_expect_contains(test_cgctl(daemon, "submit", test_write_bytes("cut.mtx", mtx, sizeof mtx - 7)).err,
                         "cut.mtx:4: the file ends after 2 of the 3");
    test_daemon_stop(daemon);
}

// Each line of the table names a file, says whether it is positive definite, and gives SciPy's iteration count.
Test(matrix, the_public_matrices_get_the_reference_outcome)
{
    enum { FILE_NAME = 1, ENTRIES = 8, SPD = 9, ITERATIONS = 11, COLUMNS = 12, GPU_MOST_ITERATIONS = 100 };
    char *table = test_read(test_data("matrices/SOURCES.tsv"), NULL);
    test_daemon *daemon = test_daemon_start(NULL);
    strsep(&table, "\n");
    for (char *line = strsep(&table, "\n"); line && *line; line = strsep(&table, "\n")) {
        const char *cell[COLUMNS];
        for (int i = 0; i < COLUMNS; i++)
            cell[i] = strsep(&line, "\t");
        const char *path = test_data(test_format("matrices/%s", cell[FILE_NAME]));
        if (strcmp(cell[SPD], "yes") != 0) {
            test_output run = test_cgctl(daemon, "submit", path, "--method", "cg");
            cr_expect_eq(run.exit_code, 2, "%s", path);
            test_expect_contains(run.err, test_format("%s:", path));
            continue;
        }
        const cJSON *automatic = test_parse(test_cgctl(daemon, "submit", path, "--json").out);
        cr_expect_str_eq(test_string(automatic, "status"), "solved", "%s", path);
        cr_expect_leq(test_number(automatic, "backward_error"), 1e-8, "%s", path);
        const double reference = strtod(cell[ITERATIONS], NULL);
        for (int gpu = 0; gpu <= (reference < GPU_MOST_ITERATIONS); gpu++) {
            test_output run = test_cgctl(daemon, "submit", path, "--json", "--preconditioner", "jacobi", "--backend",
                                         gpu ? "gpu" : "cpu");
            cr_assert_eq(run.exit_code, 0, "%s: %s", path, run.err);
            const cJSON *result = test_parse(run.out);
            cr_expect_eq(test_number(result, "entries"), strtod(cell[ENTRIES], NULL), "%s", path);
            if (strstr(test_string(result, "reason"), "went on")) { // where SciPy stops with an error of order 1
                cr_expect_lt(test_number(result, "max_error"), 1e-2, "%s", path);
                continue;
            }
            // The order of rounding moves the count, most on the worst conditioned.
            cr_expect_float_eq(test_number(result, "iterations.count"), reference, 0.2 * reference, "%s", path);
        }
    }
    test_daemon_stop(daemon);
}
