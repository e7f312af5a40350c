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
    X(LEVEL, "level", CG_OF_TANK, CG_SCALES | CG_IN_SAVED_STATE, LENGTH, 0, CG_MOST, \
      "A tank's level, within its limits; a scaled level stops at them") \
    X(HEAD, "head", CG_OF_RESERVOIR, CG_SCALES, LENGTH, -CG_MOST, CG_MOST, \
      "A reservoir's head, before its pattern") \
    X(ROUGHNESS, "roughness", CG_OF_PIPE, CG_PLAIN | CG_SCALES, ROUGHNESS, CG_LEAST_POSITIVE, CG_MOST, \
      "A pipe's roughness, for the file's head-loss formula", .edit = CG_EDIT_ROUGHNESS) \
    X(DIAMETER, "diameter", CG_OF_PIPE | CG_OF_ANY_VALVE, CG_PLAIN | CG_SCALES, DIAMETER, CG_LEAST_POSITIVE, CG_MOST, \
      "The diameter of a pipe or a valve", .edit = CG_EDIT_DIAMETER) \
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
    X(LEAK_AREA, "leak_area", CG_OF_PIPE, CG_SCALES, LEAKAGE, 0, CG_MOST, \
      "A pipe's leak area, as in [LEAKAGE]", .edit = CG_EDIT_LEAK_AREA) \
    X(LEAK_EXPANSION, "leak_expansion", CG_OF_PIPE, CG_SCALES, LEAKAGE, 0, CG_MOST, \
      "The growth of a pipe's leak area with pressure, as in [LEAKAGE]", .edit = CG_EDIT_LEAK_EXPANSION) \
    X(HOLD, "hold", CG_OF_ANY_LINK, CG_IS_YES_OR_NO | CG_QUALIFIES | CG_IDLE_AT_ZERO, NUMBER, 0, 1, \
      "True keeps controls and rules off the link", .choices = "true or false", .words = {"false", "true"}) \
    X(START, "start", CG_OF_ANY_NODE | CG_OF_ANY_LINK, CG_IS_TIME | CG_QUALIFIES | CG_IDLE_AT_ZERO | CG_BY_CATEGORY, \
      TIME, 0, CG_MAX_TIME_S, "When the change takes effect", .choices = "whole seconds or \"H:MM\"") \
    X(END, "end", CG_OF_JUNCTION | CG_OF_RESERVOIR | CG_OF_ANY_LINK, \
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
      "With pda, the exponent of the pressure between those two", .parameter = CG_PRESSURE_EXPONENT)
// clang-format on
