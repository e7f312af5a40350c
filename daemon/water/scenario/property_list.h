// Everything that a scenario can change, once. The order means nothing but the order in which messages list them.
//
//   X(ID, name, elements that have it, traits, quantity, least, most, description, other members of cg_property_row)
//
// A property with CG_PLAIN needs nothing but its row. The others are applied and restored in changes.c.
#pragma once

#define CG_MOST 1e12
#define CG_LEAST_POSITIVE 1e-12

// clang-format off
#define CG_PROPERTY_LIST(X) \
    X(DEMAND, "demand", CG_OF_JUNCTION, CG_SCALES | CG_IN_CELLS | CG_BY_CATEGORY, FLOW, -CG_MOST, CG_MOST, \
      "The base demand. It goes to the first category, and the others fall to 0; a scale reaches all") \
    X(ADD_DEMAND, "add_demand", CG_OF_JUNCTION, CG_PLAIN | CG_IDLE_AT_ZERO, FLOW, -CG_MOST, CG_MOST, \
      "A constant flow on top, untouched by patterns and multipliers", \
      .edit = CG_EDIT_EXTRA_DEMAND, .operation = CG_ADD) \
    X(EMITTER, "emitter", CG_OF_JUNCTION, CG_PLAIN | CG_SCALES, EMITTER, 0, CG_MOST, \
      "The emitter coefficient", .edit = CG_EDIT_EMITTER) \
    X(PATTERN, "pattern", CG_OF_JUNCTION | CG_OF_RESERVOIR, CG_IS_SERIES | CG_BY_CATEGORY, NUMBER, 0, 0, \
      "The pattern of a junction's demands or of a reservoir's head: an ID, a list of factors, or [] for none", \
      .choices = "a pattern's ID or a list of factors") \
    X(ELEVATION, "elevation", CG_OF_JUNCTION | CG_OF_TANK, CG_PLAIN | CG_IS_UNTIMED, LENGTH, -CG_MOST, CG_MOST, \
      "Levels, pressure settings and controls move with it", .edit = CG_EDIT_ELEVATION) \
    X(NODE_REQUIRED, "node_required_pressure", CG_OF_JUNCTION, CG_PLAIN | CG_IS_UNTIMED | CG_NOT_IN_FILES, PRESSURE, \
      0, CG_MOST, "With pda, a junction's own required pressure", .edit = CG_EDIT_REQUIRED_PRESSURE) \
    X(NODE_MINIMUM, "node_minimum_pressure", CG_OF_JUNCTION, CG_PLAIN | CG_IS_UNTIMED | CG_NOT_IN_FILES, PRESSURE, \
      0, CG_MOST, "With pda, a junction's own minimum pressure", .edit = CG_EDIT_MIN_PRESSURE) \
    X(LEAK_OPENING, "leak_opening", CG_OF_JUNCTION, CG_PLAIN | CG_IDLE_AT_ZERO | CG_NOT_IN_FILES, AREA, 0, CG_MOST, \
      "An orifice's area times its coefficient; it never draws water in", .edit = CG_EDIT_LEAK_OPENING) \
    X(TANK_DIAMETER, "tank_diameter", CG_OF_TANK, CG_IS_UNTIMED, LENGTH, CG_LEAST_POSITIVE, CG_MOST, \
      "Of a tank without a volume curve", .edit = CG_EDIT_TANK_AREA) \
    X(MIN_LEVEL, "min_level", CG_OF_TANK, CG_IS_UNTIMED, LENGTH, 0, CG_MOST, \
      "A tank's lowest level; a level below it rises to it", .edit = CG_EDIT_MIN_LEVEL) \
    X(MAX_LEVEL, "max_level", CG_OF_TANK, CG_IS_UNTIMED, LENGTH, 0, CG_MOST, \
      "A tank's highest level; a level above it falls to it", .edit = CG_EDIT_MAX_LEVEL) \
    X(LEVEL, "level", CG_OF_TANK, CG_SCALES | CG_IN_SAVED_STATE, LENGTH, 0, CG_MOST, \
      "A tank's level, within its limits; a scaled level stops at them") \
    X(HEAD, "head", CG_OF_RESERVOIR, CG_SCALES, LENGTH, -CG_MOST, CG_MOST, \
      "A reservoir's head, before its pattern") \
    X(ROUGHNESS, "roughness", CG_OF_PIPE, CG_PLAIN | CG_SCALES, ROUGHNESS, CG_LEAST_POSITIVE, CG_MOST, \
      "A pipe's roughness, for the file's head-loss formula", .edit = CG_EDIT_ROUGHNESS) \
    X(DIAMETER, "diameter", CG_OF_PIPE | CG_OF_ANY_VALVE, CG_PLAIN | CG_SCALES, DIAMETER, 0, CG_MOST, \
      "The diameter of a pipe or a valve; 0 is no pipe", .edit = CG_EDIT_DIAMETER) \
    X(LENGTH, "length", CG_OF_PIPE, CG_PLAIN | CG_SCALES, LENGTH, CG_LEAST_POSITIVE, CG_MOST, \
      "A pipe's length, which its volume and its leakage follow", .edit = CG_EDIT_LENGTH) \
    X(MINOR_LOSS, "minor_loss", CG_OF_PIPE | CG_OF_ANY_VALVE, CG_PLAIN | CG_SCALES, NUMBER, 0, CG_MOST, \
      "The minor-loss coefficient of a pipe or a valve", .edit = CG_EDIT_MINOR_LOSS) \
    X(STATUS, "status", CG_OF_ANY_LINK, CG_IN_SAVED_STATE, NUMBER, 0, 2, \
      "As in [STATUS]; only a valve with a setting can be active", \
      .choices = "closed (0), open (1) or active (2)", .words = {"closed", "open", "active"}) \
    X(SETTING, "setting", CG_OF_PUMP | CG_OF_VALVE, CG_SCALES | CG_IN_SAVED_STATE, SETTING, 0, CG_MOST, \
      "A valve's setting, or a pump's speed") \
    X(SPEED, "speed", CG_OF_PUMP, CG_SCALES | CG_IN_SAVED_STATE, NUMBER, 0, CG_MOST, \
      "A pump's relative speed") \
    X(SCHEDULE, "schedule", CG_OF_PUMP, CG_IS_SERIES, NUMBER, 0, 0, \
      "A pump's speed pattern: an ID, a list of speeds, or [] for none", \
      .choices = "a pattern's ID or a list of speeds") \
    X(CURVE, "curve", CG_OF_PUMP | CG_OF_GPV | CG_OF_PCV, CG_IS_CURVE | CG_IS_UNTIMED, NUMBER, 0, 0, \
      "A pump's head curve, or a GPV's or a PCV's", .edit = CG_EDIT_LINK_CURVE, .choices = "a curve's ID as a string") \
    X(LEAK_AREA, "leak_area", CG_OF_PIPE, CG_SCALES, LEAKAGE, 0, CG_MOST, \
      "A pipe's leak area, as in [LEAKAGE]", .edit = CG_EDIT_LEAK_AREA) \
    X(LEAK_EXPANSION, "leak_expansion", CG_OF_PIPE, CG_SCALES, LEAKAGE, 0, CG_MOST, \
      "The growth of a pipe's leak area with pressure, as in [LEAKAGE]", .edit = CG_EDIT_LEAK_EXPANSION) \
    X(INITIAL_QUALITY, "initial_quality", CG_OF_ANY_NODE, CG_OF_QUALITY | CG_SCALES | CG_IN_CELLS, QUALITY, 0, CG_MOST, \
      "A node's quality at the start, as in [QUALITY]", .edit = CG_EDIT_INITIAL_QUALITY) \
    X(SOURCE_TYPE, "source_type", CG_OF_ANY_NODE, CG_OF_QUALITY, NUMBER, 0, 3, \
      "The type of a node's source; concen if it has none yet", \
      .choices = "concen (0), mass (1), setpoint (2) or flowpaced (3)", .edit = CG_EDIT_SOURCE_TYPE, \
      .words = {"concen", "mass", "setpoint", "flowpaced"}) \
    X(SOURCE_STRENGTH, "source_strength", CG_OF_ANY_NODE, CG_OF_QUALITY | CG_SCALES | CG_IN_CELLS | CG_IDLE_AT_ZERO, \
      SOURCE, -CG_MOST, CG_MOST, "A source's concentration, or its mass a minute", .edit = CG_EDIT_SOURCE_STRENGTH) \
    X(SOURCE_PATTERN, "source_pattern", CG_OF_ANY_NODE, CG_OF_QUALITY | CG_IS_SERIES, NUMBER, 0, 0, \
      "The pattern of a source: an ID, a list of factors, or [] for none", \
      .choices = "a pattern's ID or a list of factors", .edit = CG_EDIT_SOURCE_PATTERN) \
    X(PIPE_BULK, "pipe_bulk_coefficient", CG_OF_PIPE, CG_OF_QUALITY | CG_SCALES | CG_IN_CELLS, BULK_RATE, \
      -CG_MOST, CG_MOST, "A pipe's own bulk reaction coefficient, per day", .edit = CG_EDIT_PIPE_BULK) \
    X(PIPE_WALL, "pipe_wall_coefficient", CG_OF_PIPE, CG_OF_QUALITY | CG_SCALES | CG_IN_CELLS, WALL_RATE, \
      -CG_MOST, CG_MOST, "A pipe's own wall reaction coefficient, per day", .edit = CG_EDIT_PIPE_WALL) \
    X(QUALITY_TYPE, "quality_type", CG_OF_NETWORK, CG_OF_QUALITY, NUMBER, 0, 3, \
      "The type of water quality analysis", .edit = CG_EDIT_QUALITY_TYPE, \
      .choices = "none (0), chemical (1), age (2) or trace (3)", .words = {"none", "chemical", "age", "trace"}) \
    X(TRACE_NODE, "trace_node", CG_OF_NETWORK, CG_OF_QUALITY | CG_IS_NODE, NUMBER, 0, 0, \
      "The node whose water is traced", .edit = CG_EDIT_TRACE_NODE, .choices = "a node's ID as a string") \
    X(GLOBAL_BULK, "bulk_coefficient", CG_OF_NETWORK, CG_OF_QUALITY, BULK_RATE, -CG_MOST, CG_MOST, \
      "As GLOBAL BULK: for the pipes and tanks that have none of their own", .edit = CG_EDIT_GLOBAL_BULK) \
    X(GLOBAL_WALL, "wall_coefficient", CG_OF_NETWORK, CG_OF_QUALITY, WALL_RATE, -CG_MOST, CG_MOST, \
      "As GLOBAL WALL: for the pipes that have none of their own", .edit = CG_EDIT_GLOBAL_WALL) \
    X(HOLD, "hold", CG_OF_ANY_LINK, CG_IS_YES_OR_NO | CG_QUALIFIES | CG_IDLE_AT_ZERO, NUMBER, 0, 1, \
      "True keeps controls and rules off the link", .choices = "true or false", .words = {"false", "true"}) \
    X(START, "start", CG_OF_ANY_NODE | CG_OF_ANY_LINK, CG_IS_TIME | CG_QUALIFIES | CG_IDLE_AT_ZERO | CG_BY_CATEGORY, \
      TIME, 0, CG_MAX_TIME_S, "When the change takes effect", .choices = "whole seconds or \"H:MM\"") \
    X(END, "end", CG_OF_ANY_NODE | CG_OF_ANY_LINK, \
      CG_IS_TIME | CG_QUALIFIES | CG_IDLE_AT_ZERO | CG_BY_CATEGORY, \
      TIME, 0, CG_MAX_TIME_S, "When the change is undone", .choices = "whole seconds or \"H:MM\"") \
    X(MULTIPLIER, "demand_multiplier", CG_OF_NETWORK, 0, NUMBER, 0, CG_MOST, \
      "Multiplies the file's own demand multiplier", .parameter = CG_DEMAND_MULTIPLIER, .operation = CG_SCALE) \
    X(DEMAND_MODEL, "demand_model", CG_OF_NETWORK, 0, NUMBER, 0, 1, \
      "Whether demands are fixed (dda) or depend on pressure (pda)", .parameter = CG_PRESSURE_DRIVEN, \
      .choices = "dda (0) or pda (1)", .words = {"dda", "pda"}) \
    X(MIN_PRESSURE, "minimum_pressure", CG_OF_NETWORK, 0, PRESSURE, 0, CG_MOST, \
      "With pda, the pressure below which a junction gets no water", .parameter = CG_MIN_PRESSURE_FT) \
    X(REQUIRED_PRESSURE, "required_pressure", CG_OF_NETWORK, 0, PRESSURE, 0, CG_MOST, \
      "With pda, the pressure at which a junction gets its whole demand", .parameter = CG_REQUIRED_PRESSURE_FT) \
    X(PRESSURE_EXPONENT, "pressure_exponent", CG_OF_NETWORK, 0, NUMBER, 0.01, 100, \
      "With pda, the exponent of the pressure between those two", .parameter = CG_PRESSURE_EXPONENT) \
    X(ACCURACY, "accuracy", CG_OF_NETWORK, 0, NUMBER, 1e-5, 0.1, \
      "As ACCURACY in [OPTIONS]", .parameter = CG_ACCURACY) \
    X(BACKFLOW, "emitter_backflow", CG_OF_NETWORK, CG_IS_YES_OR_NO, NUMBER, 0, 1, \
      "Whether emitters draw water in at negative pressures", .parameter = CG_EMITTER_BACKFLOW, \
      .choices = "true or false", .words = {"false", "true"}) \
    X(ENERGY_PRICE, "energy_price", CG_OF_NETWORK, 0, NUMBER, 0, CG_MOST, \
      "As GLOBAL PRICE: of a kWh, for the pumps that have none of their own", .parameter = CG_ENERGY_PRICE) \
    X(CONTROL_LEVEL, "level", CG_OF_CONTROL, 0, NUMBER, -CG_MOST, CG_MOST, \
      "The tank's level or the junction's pressure at which it acts", .edit = CG_EDIT_CONTROL_HEAD) \
    X(CONTROL_TIME, "time", CG_OF_CONTROL, CG_IS_MOMENT, TIME, 0, CG_MAX_TIME_S, \
      "The time, or the time of day, at which it acts", .edit = CG_EDIT_CONTROL_TIME, \
      .choices = "whole seconds or \"H:MM\"") \
    X(CONTROL_ENABLED, "enabled", CG_OF_CONTROL, CG_IS_YES_OR_NO, NUMBER, 0, 1, \
      "False leaves the control out", .edit = CG_EDIT_CONTROL_ENABLED, .choices = "true or false", \
      .words = {"false", "true"})
// clang-format on
