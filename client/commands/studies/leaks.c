#include "client/cli/selection.h"
#include "client/commands/command.h"
#include "client/commands/studies/study.h"
#include "client/commands/studies/uncertainty.h"
#include "client/formats/input/readings/readings.h"

static const cg_option options[] = {
    {"sensors", CG_OPTION_TEXT, "A,B|FILE", "nodes for pressure and links for flow (default: those observed)", NULL},
    {"observed", CG_OPTION_TEXT, "FILE", "readings to explain: CSV with a time column and one for each sensor", NULL},
    {"date-order", CG_OPTION_CHOICE, "dmy|mdy|ymd", "of dates such as 01/03/2024, where that is in doubt", NULL},
    {"nodes", CG_OPTION_TEXT, "A,B", "the junctions that may leak (default: all)", NULL},
    {"size", CG_OPTION_NUMBER, "FLOW", "the leak, or the first guess at it (default: 2% of the demand)", "size"},
    {"accuracy", CG_OPTION_NUMBER, "X", "replaces a looser ACCURACY in the file (default: 1e-6)", "accuracy"},
    {0},
};

static const cg_option error_options[] = {
    {"noise", CG_OPTION_NUMBER, "P", "of one pressure reading (default: estimated for each sensor)", "noise"},
    {"flow-noise", CG_OPTION_NUMBER, "FLOW", "of one flow reading (default: likewise)", "flow_noise"},
    {"bias", CG_OPTION_NUMBER, "P", "of a pressure sensor's zero or height (default: 1 cm of water)", "bias"},
    {0},
};

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    cg_sensor_log *log = context;
    const char *sensors = cg_option_text(&client->arguments, "sensors");
    const char *observed = cg_option_text(&client->arguments, "observed");
    const char *nodes = cg_option_text(&client->arguments, "nodes");
    if (!sensors && !observed)
        return cg_fail(&client->err, CG_ERR_INPUT, "leaks needs --sensors A,B or --observed FILE");
    if (nodes)
        cg_write_name_list(params, "nodes", nodes);
    if (sensors)
        CG_TRY(cg_sensor_log_choose(log, sensors, &client->err));
    client->blamed_path = observed;
    if (observed)
        CG_TRY(cg_sensor_log_read(log, observed, &client->err));
    return cg_sensor_log_write(log, params, &client->err);
}

static cg_status run(cg_client *client)
{
    cg_sensor_log log = {.date_order = cg_option_text(&client->arguments, "date-order")};
    const cg_study_job job = {.method = "network.leaks",
                              .title =
                                  cg_option_given(&client->arguments, "observed") ? "Leak location" : "Leak signatures",
                              .context = &log,
                              .network = &log.network,
                              .write_params = write_params,
                              .file_param = "observed"};
    const cg_status status = cg_study_submit(client, &job);
    if (status == CG_ERR_INPUT)
        cg_sensor_log_blame(client);
    cg_sensor_log_free(&log);
    return status;
}

const cg_command cg_leaks_command = {
    .name = "leaks",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "find what sensors would see of a leak, or where one is",
    .description =
        "Gives the change at each sensor for a leak at each junction. With --observed it ranks the junctions\n"
        "by how well a leak there explains the readings, and fits its size; --at is then the time of the\n"
        "first reading. A sensor is an ID, alone or after pressure:, head:, level: or flow:.\n",
    .groups = (const cg_option_group[]){{"Options", options},
                                        {"Errors to allow for with --observed, as standard deviations", error_options},
                                        {"", cg_uncertainty_options},
                                        {"Every study", cg_shared_study_options},
                                        {"", cg_job_options},
                                        {"", cg_connection_options},
                                        {0}},
    .examples = "cgctl leaks town.inp --sensors J7,J12,flow:P3 --size 2 --output signatures.csv\n"
                "cgctl leaks town.inp --observed readings.csv --output leak.html\n",
    .run = run,
};
