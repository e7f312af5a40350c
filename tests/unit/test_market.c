#include "linalg/files/read.h"
#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"

#define SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n"
#define GENERAL "%%MatrixMarket matrix coordinate real general\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

Test(market, every_spelling_gives_the_same_matrix)
{
    const double expected[3][3] = {{4, -1, 0}, {-1, 5, 2}, {0, 2, 6}};
    const char *const files[] = {
        SYMMETRIC "3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 2\n3 3 6\n",
        SYMMETRIC "3 3 5\n3 3 6\n2 3 2\n2 2 5\n2 1 -1\n1 1 4", // either triangle, any order
        SYMMETRIC "3 3 8\n1 1 3\n1 1 1\n2 1 -.5\n2 1 -.5\n3 1 0\n2 2 5\n3 2 2\n3 3 6\n",
        GENERAL "3 3 7\n1 1 4\n2 1 -1\n1 2 -1\n2 2 5\n3 2 2\n2 3 2\n3 3 6\n",
        "\r\n%MATRIXMARKET  Matrix\tCoordinate Integer SYMMETRIC \r\n% note\r\n\r\n 3 3 5\r\n1\t1\t+4\r\n\r\n"
        "2 1 -1 % why\r\n% note\r\n2\u00a02 5\r3 2 2\r3 3 6\r\n\r\n",
        SYMMETRIC "3 3 5\n1.0e+00 1.0e+00 0.4D+01\n2 1 \u22121.\n2 2 50d-1\n3 2 2E0\n3 3 6\n",
        "%%MatrixMarket matrix array real symmetric\n3 3\n4\n-1\n0\n5\n2\n6\n",
        "%%MatrixMarket matrix array double general\n3 3\n4\n-1\n0\n-1\n5\n2\n0\n2\n6\n",
    };
    for (size_t f = 0; f < COUNT(files); f++) {
        const cg_matrix *matrix = rig_read(files[f]);
        cr_assert_eq(matrix->n, 3);
        cr_expect_eq(matrix->entry_count, matrix->columns ? 7 : 9);
        cr_expect_eq(matrix->norm, 8);
        for (int at = 0; at < 9; at++)
            cr_expect_eq(cg_matrix_at(matrix, at / 3, at % 3), expected[at / 3][at % 3], "file %zu, entry %d", f, at);
    }
}

Test(market, a_pattern_has_ones_and_rounding_is_not_asymmetry)
{
    cr_expect_eq(cg_matrix_at(rig_read("%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 1\n2 2\n"), 1, 1),
                 1);
    cr_expect_eq(rig_read(GENERAL "2 2 4\n1 1 2\n2 1 1\n1 2 1.000000000000003\n2 2 2\n")->n, 2);
}

Test(market, a_refusal_names_the_line_and_the_cause)
{
    const char *const cases[][2] = {
        {"", "1: this is not a Matrix Market file"},
        {"2 2 2\n1 1 1\n2 2 1\n", "1: this is not a Matrix Market file"},
        {"%%MatrixMarket matrix coordinate complex general\n", "1: the values are complex"},
        {"%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n", "3: the matrix is not symmetric"},
        {"%%MatrixMarket matrix coordinate real symetric\n", "1: the header says 'symetric'"},
        {"%%MatrixMarket matrix coordinate real\n", "1: the header ends"},
        {SYMMETRIC "% nothing\n", "2: the file ends before"},
        {SYMMETRIC "2 2\n", "2: the number of entries is missing"},
        {SYMMETRIC "0 0 0\n", "2: the number of rows, 0, is out of range"},
        {GENERAL "2 3 1\n1 1 1\n", "2: the matrix is not square"},
        {SYMMETRIC "2 2 3\n1 1 1\n2 2 1\n", "4: the file ends after 2 of the 3 entries"},
        {SYMMETRIC "2 2 900000000000\n1 1 1\n", "3: the file ends after 1 of"},
        {"%%MatrixMarket matrix array real general\n2000000000 2000000000\n1\n", "3: the file ends after 1 of"},
        {SYMMETRIC "2000000000 2000000000 1\n1 1 1\n", "2: the matrix is not positive definite"},
        {SYMMETRIC "1 1 1\n1 1 1\n1 1 1\n", "4: there are more than the 1 entries"},
        {SYMMETRIC "2 2 2\n1 1 1\n3 2 1\n", "4: the row index, 3, is out of range"},
        {SYMMETRIC "2 2 2\n1 0 1\n2 2 1\n", "3: the column index, 0, is out of range"},
        {SYMMETRIC "2 2 2\n1.5 1 1\n2 2 1\n", "3: the row index, 1.5, is not a whole number"},
        {SYMMETRIC "1 1 1\n1 1\n", "3: the value is missing"},
        {SYMMETRIC "1 1 1\n1 1 nan\n", "3: the value is NaN"},
        {SYMMETRIC "1 1 1\n1 1 -Inf\n", "3: the value is infinite"},
        {SYMMETRIC "1 1 1\n1 1 1e999\n", "3: the value, '1e999', is not a finite number"},
        {SYMMETRIC "1 1 1\n1 1 1,5\n", "decimal point"},
        {SYMMETRIC "1 1 1\n1 1 1 0\n", "3: '0' is one word too many"},
        {SYMMETRIC "2 2 4\n1 1 4\n2 1 1\n1 2 1\n2 2 4\n", "5: row 1, column 2 mirrors the entry on line 4"},
        {GENERAL "2 2 3\n1 1 4\n2 2 4\n2 1 1\n", "5: the matrix is not symmetric: row 2, column 1 is 1 but"},
        {"%%MatrixMarket matrix array real general\n2 2\n4\n1\n2\n4\n", "4: the matrix is not symmetric"},
        {SYMMETRIC "2 2 2\n1 1 4\n2 2 -1\n", "4: the matrix is not positive definite: the diagonal entry of row 2"},
        {SYMMETRIC "2 2 1\n1 1 4\n", "2: the matrix is not positive definite: the diagonal entry of row 2 is 0"},
        {SYMMETRIC "2 2 3\n1 1 1\n2 1 -1\n2 2 1\n", "4: the matrix is not positive definite: row 1, column 2"},
        {SYMMETRIC "1 1 2\n1 1 1e308\n1 1 1e308\n", "3: the matrix entry at row 1, column 1 is infinite"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        test_expect_contains(rig_refusal(cases[i][0]), cases[i][1]);
}

static cg_status read_three(const char *text, double *values, cg_error *err)
{
    return cg_read_vector(&(cg_text){.data = text, .size_bytes = strlen(text)}, 3, values, &(cg_task){0}, err);
}

Test(market, every_spelling_gives_the_same_vector)
{
    const double expected[3] = {1.5, 0, -20};
    const char *const files[] = {
        "1.5\n0\n-20\n",
        "# loads\r\n\r\n  1.5D0\r\n0.\r\n-2e1 % last",
        "1.5 0\t-20",
        "1.5, 0 ,-20,\n",
        "Case 2\n\"\"\nload;\n\"1.5\";\n;\n0;\n-20;\n",
        "%%MatrixMarket matrix array real general\n3 1\n1.5\n0\n-20\n",
        "%%MatrixMarket matrix array real general\n1 3\n1.5\n0\n-20\n",
        "%%MatrixMarket matrix coordinate real general\n3 1 2\n3 1 -20\n1 1 1.5\n",
    };
    for (size_t f = 0; f < COUNT(files); f++) {
        double values[3] = {9, 9, 9};
        cg_error err = {0};
        cg_status status = read_three(files[f], values, &err);
        cr_expect_eq(status, CG_OK, "file %zu: %s", f, err.message);
        cr_expect_arr_eq(values, expected, sizeof expected, "file %zu", f);
    }
}

Test(market, an_ambiguous_vector_is_refused)
{
    const char *const cases[][2] = {
        {"1\n2\n", "2: the file has 2 values, but the matrix has 3 rows"},
        {"1\n2\n3\n4\n", "4: the file has 4 values"},
        {"1\n2,5\n", "2: this line has several values"},
        {"1 5\n2 6\n3 7\n", "1: this line has several values"},
        {"NA\n2\n3\n", "1: this line is not a number"},
        {"1\n\"2,5\"\n3\n", "2: the value, '2,5', is not a finite number"},
        {"1,,2,3\n", "1: a value is missing"},
        {"nan\n1\n2\n3\n", "1: the value is NaN"},
        {"1\ntwo\n3\n", "2: the value, 'two', is not a finite number"},
        {"%%MatrixMarket matrix array real general\n3 2\n1\n2\n3\n4\n5\n6\n", "2: the size is 3 x 2"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cg_error err;
        cr_assert_eq(read_three(cases[i][0], (double[3]){0}, &err), CG_ERR_INPUT, "case %zu", i);
        test_expect_contains(test_format("%d: %s", err.line, err.message), cases[i][1]);
    }
}
