// One function for a line of each section, and what starts and finishes each part of the model.
#pragma once
#include "water/document/reader.h"

// options.c, times.c
void cg_inp_start_options(cg_inp *in);
void cg_inp_read_title(cg_inp *in);
void cg_inp_read_option(cg_inp *in);
void cg_inp_read_time(cg_inp *in);
void cg_inp_finish_options(cg_inp *in);
void cg_inp_finish_times(cg_inp *in);

// tables.c
void cg_inp_read_pattern(cg_inp *in);
void cg_inp_read_curve(cg_inp *in);
void cg_inp_finish_tables(cg_inp *in);

// nodes.c
void cg_inp_read_junction(cg_inp *in);
void cg_inp_read_tank(cg_inp *in);
void cg_inp_read_demand(cg_inp *in);
void cg_inp_read_emitter(cg_inp *in);
void cg_inp_finish_demands(cg_inp *in);

// links.c
cg_link *cg_inp_add_link(cg_inp *in, int type, int least_fields); // NULL when the line defines none
void cg_inp_read_pipe(cg_inp *in);
void cg_inp_read_valve(cg_inp *in);
void cg_inp_read_leakage(cg_inp *in);
void cg_inp_finish_pipes(cg_inp *in);

// pumps.c
void cg_inp_read_pump(cg_inp *in);
void cg_inp_read_energy(cg_inp *in);
void cg_inp_finish_energy(cg_inp *in);

// controls.c, rules.c
// The state and setting that a field asks of a link: a status word gives no setting, and a number no state.
bool cg_inp_command(cg_inp *in, int field, int link, cg_action *command);
void cg_inp_read_status(cg_inp *in);
void cg_inp_read_control(cg_inp *in);
void cg_inp_read_rule(cg_inp *in);

// chemistry.c
void cg_inp_find_trace_node(cg_inp *in);
void cg_inp_read_quality(cg_inp *in);
void cg_inp_read_source(cg_inp *in);
void cg_inp_read_mixing(cg_inp *in);
void cg_inp_read_reaction(cg_inp *in);
void cg_inp_finish_reactions(cg_inp *in);

// map.c
void cg_inp_read_tag(cg_inp *in);
void cg_inp_read_coordinates(cg_inp *in);
void cg_inp_read_vertex(cg_inp *in);
void cg_inp_finish_vertices(cg_inp *in);

// checks.c
void cg_inp_check_valves(cg_inp *in);
void cg_inp_check_connections(cg_inp *in);
void cg_inp_check_encoding(cg_inp *in);
