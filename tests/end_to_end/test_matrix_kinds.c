// Matrices that are not positive definite as they stand. tests/python/test_matrix_kinds.py has larger ones.
#include "tests/support/support.h"

enum { NODES = 400 };

Test(matrix_kinds, each_is_solved_by_its_own_method_on_both_backends)
{
    // Each has x = [1, 2, 3].
    const char *const cases[][3] = {
        {"\"dense\":[[1e12,-1,0],[-1,2,-1],[0,-1,2]]", "[999999999998,0,4]", "cg"},
        {"\"dense\":[[1,0,0],[1,-2,1],[0,1,-2]]", "[1,0,-4]", "cg"},
        {"\"dense\":[[2,-1,0],[-1.000001,2,-1],[0,-1,2]]", "[0,-0.000001,4]", "cg"},
        {"\"n\":3,\"indptr\":[0,1,3,5],\"indices\":[0,0,1,1,2],\"data\":[2,-1,2,-1,2],\"triangle\":\"lower\"",
         "[0,0,4]", "cg"},
        {"\"dense\":[[2,0,1],[0,2,1],[1,1,0]]", "[5,7,3]", "minres"},
        {"\"dense\":[[3,2,2],[2,3,-2],[2,-2,3]]", "[13,2,7]", "minres"},
        {"\"n\":3,\"indptr\":[0,1,3,5],\"indices\":[1,0,2,0,2],\"data\":[1,2,1,-1,4]", "[2,5,11]", "bicgstab"},
    };
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const ways[] = {"\"backend\":\"gpu\"", "\"max_iterations\":99", "\"method\":\"direct\""};
        for (int way = 0; way < 3; way++) {
            const cJSON *result = test_call(client, "matrix.solve", "{\"matrix\":{%s},\"b\":%s,\"tolerance\":1e-12,%s}",
                                            cases[i][0], cases[i][1], ways[way]);
            cr_expect_str_eq(test_string(result, "status"), "solved", "case %zu, %s", i, ways[way]);
            cr_expect_str_eq(test_string(result, "method"), way == 2 ? "direct" : cases[i][2], "case %zu", i);
            for (int k = 0; k < 3; k++) // the tolerance, times a condition number below 100
                cr_expect_float_eq(test_number(result, test_format("x.%d", k)), k + 1, 1e-10, "case %zu", i);
        }
    }
    test_daemon_stop(daemon);
}

// With 1 beside a diagonal of 2, the smooth error alternates in sign, which classical multigrid cannot know.
Test(matrix_kinds, a_near_null_space_speeds_multigrid)
{
    const char *matrix = test_format("%%%%MatrixMarket matrix coordinate real symmetric\n%d %d %d\n1 1 2\n", NODES,
                                     NODES, 2 * NODES - 1);
    const char *modes = "1\n", *b = "1\n";
    for (int i = 2; i <= NODES; i++) {
        matrix = test_format("%s%d %d 1\n%d %d 2\n", matrix, i, i - 1, i, i);
        modes = test_format("%s%d\n", modes, i % 2 ? 1 : -1);
        b = test_format("%s%d\n", b, i * i % 7);
    }
    test_daemon *daemon = test_daemon_start(NULL);
    const char *path = test_write("chain.mtx", matrix), *modes_path = test_write("modes.txt", modes),
               *rhs = test_write("b.txt", b);
    const cJSON *plain =
        test_parse(test_cgctl(daemon, "submit", path, "--rhs", rhs, "--json", "--preconditioner", "amg").out);
    const cJSON *aided = test_parse(test_cgctl(daemon, "submit", path, "--rhs", rhs, "--json", "--preconditioner",
                                               "amg", "--near-null-space", modes_path)
                                        .out);
    cr_expect_str_eq(test_string(aided, "status"), "solved");
    cr_expect_lt(test_number(aided, "iterations.count"), test_number(plain, "iterations.count") / 4);
    test_output run = test_cgctl(daemon, "submit", path, "--near-null-space", test_write("bad.txt", "1 1\n1\n"));
    test_expect_contains(run.err, "bad.txt:2: this line has 1 numbers");
    test_daemon_stop(daemon);
}
