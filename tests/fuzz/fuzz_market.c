// A Matrix Market file is read and solved as a matrix, by a method that its size picks, and then as a vector.
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/rig.h"

#define MATRIX_JOB(params)                                                                   \
    {                                                                                        \
        "matrix.solve", "\"matrix\":{\"mtx\":", "},\"b\":\"A*ones\",\"binary\":true," params \
    }

static const rig_job as_matrix[] = {
    MATRIX_JOB("\"max_iterations\":20,\"method\":\"cg\""),
    MATRIX_JOB("\"max_iterations\":20,\"preconditioner\":\"amg\""),
    MATRIX_JOB("\"method\":\"direct\""),
};
static const rig_job as_vector = {"matrix.solve",
                                  "\"matrix\":{\"dense\":[[4,1,0],[1,3,1],[0,1,2]]},\"b\":{\"file\":", "}"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rig_serve_file(&as_matrix[size % (sizeof as_matrix / sizeof *as_matrix)], data, size);
    rig_serve_file(&as_vector, data, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_words(data, size, max_size, seed);
}
