#include "client/commands/command.h"
#include "client/commands/searches/limits.h"
#include "client/commands/studies/study.h"
#include "client/formats/calibration/calibration.h"
#include "client/formats/input/readings/readings.h"

static const cg_wanted_column group_columns[] = {
    {"name", "name group groupname parameter", .kind = CG_CELL_TEXT},
    {"property", "property field", .kind = CG_CELL_FIELD},
    {"elements", "elements members", .kind = CG_CELL_TEXT},
    {"low", "low lower min minimum lowerbound", .kind = CG_CELL_NUMBER},
    {"high", "high upper max maximum upperbound", .kind = CG_CELL_NUMBER},
    {0},
};

static const cg_wanted_column test_columns[] = {
    {"hydrant", "hydrant hydrantid flowhydrant flownode node junction", .kind = CG_CELL_NODE},
    {"flow", "flow testflow hydrantflow", .measure = CG_MEASURE_FLOW},
    {"gauge", "gauge gaugenode residualhydrant testhydrant pressurehydrant", .kind = CG_CELL_NODE, .is_optional = true},
    {"residual", "residual residualpressure pressure", .measure = CG_MEASURE_PRESSURE},
    {"static", "static staticpressure", .measure = CG_MEASURE_PRESSURE, .is_optional = true},
    {"time", "time", .kind = CG_CELL_TIME, .is_optional = true},
    {0},
};

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    cg_sensor_log *log = context;
    const char *sensors = cg_option_text(&client->arguments, "sensors");
    const char *observed = cg_option_text(&client->arguments, "observed");
    if (cg_format_needs(&client->arguments, CG_SUBJECT_calibration) & CG_NEEDS_RETURNED_FILE)
        cg_write_bool(params, "with_inp", true);
    CG_TRY(cg_send_table_option(client, "groups", group_columns, &log->network, params));
    CG_TRY(cg_send_table_option(client, "hydrants", test_columns, &log->network, params));
    if (!observed)
        return CG_OK;
    if (sensors)
        CG_TRY(cg_sensor_log_choose(log, sensors, &client->err));
    client->blamed_path = observed;
    CG_TRY(cg_sensor_log_read(log, observed, &client->err));
    return cg_sensor_log_write(log, params, &client->err);
}

static cg_status run(cg_client *client)
{
    const cg_arguments *arguments = &client->arguments;
    const bool fits = cg_option_given(arguments, "groups") || cg_option_given(arguments, "each-pipe");
    if (!cg_option_given(arguments, "observed") && !cg_option_given(arguments, "hydrants"))
        return cg_fail(&client->err, CG_ERR_INPUT, "calibrate needs --observed FILE, --hydrants FILE or both");
    cg_sensor_log log = {.date_order = cg_option_text(arguments, "date-order")};
    const cg_study_job job = {.method = "network.calibrate",
                              .title = fits ? "Calibration" : "Model against readings",
                              .context = &log,
                              .network = &log.network,
                              .write_params = write_params,
                              .print_more = cg_calibration_print_parameters,
                              .file_param = "observed groups hydrants",
                              .is_search = true,
                              .subject = CG_SUBJECT_calibration};
    const cg_status status = cg_study_submit(client, &job);
    if (status == CG_ERR_INPUT)
        cg_sensor_log_blame(client);
    cg_sensor_log_free(&log);
    return status;
}

static const cg_option options[] = {
    {"groups", CG_OPTION_TEXT, "FILE", "the parameters: a CSV of name,property,elements,low,high", NULL},
    {"each-pipe", CG_OPTION_FLAG, NULL, "also fit a factor on the roughness of each pipe, held near 1", "each_pipe"},
    {"spread", CG_OPTION_NUMBER, "X", "the standard deviation of those factors (default: 0.15)", "spread"},
    {"output", CG_OPTION_REPEATED, "FILE", "the calibrated .inp, an .html report, .json, or the sensors as .csv", NULL},
    {0},
};

static const cg_option reading_options[] = {
    {"observed", CG_OPTION_TEXT, "FILE", "a CSV with a time column and one for each sensor", NULL},
    {"hydrants", CG_OPTION_TEXT, "FILE", "flow tests: a CSV of hydrant,flow,residual, and gauge, static and time",
     NULL},
    {"sensors", CG_OPTION_TEXT, "A,B|FILE", "use only these (default: all that are observed)", NULL},
    {"at", CG_OPTION_TEXT, "H:MM", "the time of the first reading, from the start of the simulation", NULL},
    {"date-order", CG_OPTION_CHOICE, "dmy|mdy|ymd", "of dates such as 01/03/2024, where that is in doubt", NULL},
    {"hold-out", CG_OPTION_DURATION, "D", "never fit the last D (default: try the last quarter, then fit it too)",
     "hold_out"},
    {"initial-levels", CG_OPTION_CHOICE, "file|observed", "where the tanks start (default: file)", "initial_levels"},
    {"noise", CG_OPTION_NUMBER, "P", "of one pressure reading (default: estimated for each sensor)", "noise"},
    {"level-noise", CG_OPTION_NUMBER, "H", "of one level (default: likewise)", "level_noise"},
    {"flow-noise", CG_OPTION_NUMBER, "FLOW", "of one flow (default: likewise)", "flow_noise"},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", options}, {"Readings", reading_options},         {"Search", cg_shared_search_options},
    {"", cg_job_options}, {"Connection", cg_connection_options}, {0},
};

const cg_command cg_calibrate_command = {
    .name = "calibrate",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "fit a network to sensor readings and hydrant tests",
    .description =
        "Finds the values of groups, such as the roughness of old pipes or a district's demand, that best match\n"
        "the readings, and says how well each is known. It ends when two starts agree. Without --groups or\n"
        "--each-pipe it only compares the model with the readings. Values are in the file's units.\n",
    .groups = groups,
    .examples = "cgctl calibrate town.inp --observed scada.csv --output fit.html\n"
                "cgctl calibrate town.inp --observed scada.csv --groups groups.csv --output calibrated.inp\n"
                "cgctl calibrate town.inp --hydrants tests.csv --each-pipe --output calibrated.inp\n",
    .run = run,
};
