// The kinds and states of network elements, for C and GLSL alike.
#ifndef CG_WATER_KINDS_H
#define CG_WATER_KINDS_H

#define CG_NONE (-1)
#define CG_NO_SETTING (-1073741824.0) // exact as a float, which is how GLSL reads it

#define CG_HAZEN_WILLIAMS 0
#define CG_DARCY_WEISBACH 1
#define CG_CHEZY_MANNING 2

// Link types, numbered as in EPANET's binary output.
#define CG_CHECK_VALVE 0
#define CG_PIPE 1
#define CG_PUMP 2
#define CG_PRV 3
#define CG_PSV 4
#define CG_PBV 5
#define CG_FCV 6
#define CG_TCV 7
#define CG_GPV 8
#define CG_PCV 9

// Link states, numbered likewise. Those up to CG_CLOSED pass no water.
#define CG_CLOSED_FOR_HEAD 0 // a pump that cannot lift
#define CG_CLOSED_FOR_TANK 1 // at a full or empty tank
#define CG_CLOSED 2
#define CG_OPEN 3
#define CG_ACTIVE 4
#define CG_SHORT_OF_FLOW 6     // an FCV, open
#define CG_SHORT_OF_PRESSURE 7 // a PRV or PSV, open

#define CG_PUMP_POWER_LAW 0
#define CG_PUMP_CURVE 1
#define CG_PUMP_CONSTANT_POWER 2

// What triggers a simple control.
#define CG_BELOW 0
#define CG_ABOVE 1
#define CG_AT_TIME 2
#define CG_AT_CLOCK 3

// What a rule's premise reads.
#define CG_NODE_DEMAND 0
#define CG_NODE_HEAD 1
#define CG_NODE_LEVEL 2
#define CG_NODE_PRESSURE 3
#define CG_TANK_FILL_TIME 4
#define CG_TANK_DRAIN_TIME 5
#define CG_LINK_FLOW 6
#define CG_LINK_STATUS 7
#define CG_LINK_SETTING 8
#define CG_SYSTEM_DEMAND 9
#define CG_SYSTEM_TIME 10
#define CG_SYSTEM_CLOCK 11

#define CG_EQUAL 0
#define CG_UNEQUAL 1
#define CG_LESS 2
#define CG_AT_MOST 3
#define CG_GREATER 4
#define CG_AT_LEAST 5

// What last set a link. A control's or rule's index is kept beside it.
#define CG_BY_HYDRAULICS 0
#define CG_BY_PATTERN 1
#define CG_BY_CONTROL 2
#define CG_BY_RULE 3
#define CG_BY_SCENARIO 4
#define CG_CAUSES 8

// Departures from EPANET that the engine took, as bits.
#define CG_DEPARTED_VALVE_OPENED 1     // a PSV or FCV gave up its setting to feed a fixed demand
#define CG_DEPARTED_TANK_LIMIT 2       // a tank stopped at a limit that EPANET would run past
#define CG_DEPARTED_SHUT_AT_TANK 4     // a link stayed shut at a full or empty tank
#define CG_DEPARTED_DISABLED_CONTROL 8 // a disabled pressure control would have acted
#define CG_DEPARTED_PBV_CLOSED 16      // a PBV at a full or empty tank passed nothing
#define CG_DEPARTED_PATTERN_START 32   // a step ended on a pattern change that EPANET would delay
#define CG_DEPARTED_REPORT_START 64    // a step ended on a report time that EPANET would miss
#define CG_TANK_OVERRAN 128    // no departure: as in EPANET, a step carried a tank past a limit, and that water is lost
#define CG_DEPARTED_TRIALS 256 // an instant went on past TRIALS, cautiously
#define CG_DEPARTED_PUMP_CURVE 512 // a pump ran to the left of its curve's first point
#define CG_DEPARTED_STARVED 1024   // trials went round through heads of minus millions, where EPANET may stop
#define CG_DEPARTURE_BITS 2047

// No departure either: a control, rule or speed pattern changed a link whose status or setting the scenario gave.
#define CG_OVERRODE_SCENARIO 2048

// EPANET's faults that a run keeps unless it is corrected, as numbers of bits. daemon/water/report/quirks.c describes
// them.
#define CG_QUIRK_RULE_ACTIVE 0
#define CG_QUIRK_RULE_OPEN 1
#define CG_QUIRK_CLOSURE_FORGOTTEN 2
#define CG_QUIRK_RULE_EQUALITY 3
#define CG_QUIRK_RULES_AT_START 4
#define CG_QUIRK_SPEED_PATTERN 5
#define CG_QUIRK_RESERVOIR_CONTROL 6
#define CG_QUIRK_GPV_CONTROL 7
#define CG_QUIRK_GPV_AT_TANK 8
#define CG_QUIRK_PBV_BACKWARDS 9
#define CG_QUIRK_PCV_CURVE 10
#define CG_QUIRK_PCV_CONTROL 11
#define CG_QUIRK_TANK_OVERRUN 12
#define CG_HYDRAULIC_QUIRKS 13

#endif
