// A command of cgctl. Each is defined in a file of its own, and has a line here and a row in commands.c.
#pragma once
#include "client/cli/client.h"

#include <stdio.h>

typedef struct cg_command {
    const char *name;
    const char *operands; // as --help shows them: "FILE SCENARIOS"
    size_t min_operands, max_operands;
    const char *summary;           // one line, for the list of commands
    const char *description;       // whole lines, for the command's own help
    const cg_option_group *groups; // ends with a NULL title
    const char *examples;          // whole lines
    cg_status (*run)(cg_client *client);
} cg_command;

extern const cg_command cg_submit_command;
extern const cg_command cg_batch_command;
extern const cg_command cg_check_command;
extern const cg_command cg_compare_command;
extern const cg_command cg_shutdown_command;
extern const cg_command cg_edit_command;
extern const cg_command cg_generate_command;
extern const cg_command cg_leaks_command;
extern const cg_command cg_montecarlo_command;
extern const cg_command cg_sensors_command;
extern const cg_command cg_fireflow_command;
extern const cg_command cg_criticality_command;
extern const cg_command cg_calibrate_command;
extern const cg_command cg_design_command;
extern const cg_command cg_schedule_command;
extern const cg_command cg_track_command;
extern const cg_command cg_wavelet_command;
extern const cg_command cg_merge_command;
extern const cg_command cg_fluid_command;
extern const cg_command cg_info_command;
extern const cg_command cg_address_command;
extern const cg_command cg_status_command;
extern const cg_command cg_cancel_command;
extern const cg_command cg_metrics_command;
extern const cg_command cg_doctor_command;
extern const cg_command cg_manual_command;

extern const cg_command *const cg_commands[]; // ends with NULL

void cg_print_overview(FILE *stream);
void cg_print_command_help(FILE *stream, const cg_command *command);
