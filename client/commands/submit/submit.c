#include "client/commands/submit/submit.h"
#include "client/cli/quality_options.h"

#include "client/commands/command.h"
#include "client/commands/submit/file_kind.h"

static cg_status submit_input(cg_client *client, const cg_input *input)
{
    client->blamed_path = input->path;
    switch (cg_file_kind_of(input)) {
    case CG_FILE_NETWORK:
        CG_TRY(cg_options_refuse(&client->arguments, cg_matrix_options, "a network", &client->err));
        return cg_submit_network(client, input);
    case CG_FILE_MATRIX:
        CG_TRY(cg_options_refuse(&client->arguments, cg_network_options, "a matrix", &client->err));
        CG_TRY(cg_options_refuse(&client->arguments, cg_quality_summary_options, "a matrix", &client->err));
        return cg_submit_matrix(client, input);
    case CG_FILE_UNKNOWN:
        break;
    }
    return cg_fail(&client->err, CG_ERR_INPUT, "%s",
                   input->size_bytes == 0
                       ? "the file is empty"
                       : "this is neither an EPANET .inp file nor a Matrix Market .mtx file, nor a .npy or .npz");
}

static cg_status run(cg_client *client)
{
    cg_input input;
    CG_TRY(cg_input_read(&input, client->arguments.operands[0], &client->err));
    const cg_status status = submit_input(client, &input);
    cg_input_release(&input);
    return status;
}

static const cg_option submit_options[] = {
    {"method", CG_OPTION_TEXT, "auto|cg|direct|minres|bicgstab",
     "how to solve the linear systems; the last two for a matrix (default: auto)", "method"},
    {"output", CG_OPTION_REPEATED, "FILE", "write the results, in the format of the extension; may be repeated", NULL},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", cg_job_options},
    {"", submit_options},
    {"For a network", cg_network_options},
    {"", cg_quality_summary_options},
    {"For a matrix", cg_matrix_options},
    {"Connection", cg_connection_options},
    {0},
};

const cg_command cg_submit_command = {
    .name = "submit",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "solve a water network (.inp) or a linear system (.mtx, .npy, .npz)",
    .description = "Solves an EPANET network, or A x = b for a matrix from Matrix Market, NumPy or SciPy,\n"
                   "and prints a summary. FILE may be gzipped, or - for standard input.\n",
    .groups = groups,
    .examples = "cgctl submit town.inp\n"
                "cgctl submit town.inp --duration 0 --backend gpu --timings\n"
                "cgctl submit town.inp --output results.csv\n"
                "cgctl submit town.inp --output map.html\n"
                "cgctl submit stiffness.mtx.gz --rhs loads.txt --json\n"
                "cgctl submit beam.npz --rhs loads.npy --coordinates nodes.npy --output x.npy\n",
    .run = run,
};
