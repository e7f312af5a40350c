#include "client/commands/command.h"

const cg_command *const cg_commands[] = {
    &cg_submit_command,      &cg_batch_command,     &cg_fireflow_command,
    &cg_criticality_command, &cg_leaks_command,     &cg_sensors_command,
    &cg_montecarlo_command,  &cg_calibrate_command, &cg_design_command,
    &cg_schedule_command,    &cg_check_command,     &cg_compare_command,
    &cg_shutdown_command,    &cg_edit_command,      &cg_generate_command,
    &cg_track_command,       &cg_wavelet_command,   &cg_merge_command,
    &cg_fluid_command,       &cg_info_command,      &cg_status_command,
    &cg_cancel_command,      &cg_metrics_command,   &cg_doctor_command,
    &cg_address_command,     &cg_manual_command,    NULL,
};
