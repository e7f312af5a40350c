// What each of EPANET's faults in water quality is.
#include "water/report/quirks.h"
#include "water/quality/prelude.h"

#define AT(bit) [(bit)-CG_QUIRK_FIRST_OF_QUALITY]

const cg_quirk_kind cg_quality_quirks[CG_QUIRK_BITS - CG_QUIRK_FIRST_OF_QUALITY] = {
    AT(CG_QUIRK_EMPTY_CHECK_VALVE) = {CG_LINKS,
                                      "water passed a pipe with a check valve with no travel time and no reaction"},
    AT(CG_QUIRK_WRONG_END) = {CG_LINKS, "a flow rested and then turned, and the water left the pipe wrong end first"},
    AT(CG_QUIRK_BACKWARD_TRICKLE) = {CG_LINKS, "a flow under 0.005 gpm carried water against its own direction"},
    AT(CG_QUIRK_IDLE_JUNCTION) = {CG_NODES,
                                  "a junction without flow took on the quality of water that never reached it"},
    AT(CG_QUIRK_NO_FLOW_YET) = {CG_NODES, "water at nodes neither aged nor reacted until the first link carried flow"},
    AT(CG_QUIRK_RESERVOIR_SOURCE) = {CG_NODES, "a source replaced its reservoir's own quality, or went on after its "
                                               "pattern had turned it down"},
    AT(CG_QUIRK_RESERVOIR_SETPOINT) = {CG_NODES, "a SETPOINT source at a reservoir fell short of its set point"},
    AT(CG_QUIRK_TRACE_START) = {CG_NODES, "water that had not passed the traced node counted as traced from the start"},
    AT(CG_QUIRK_LEVEL_TANK) = {CG_NODES,
                               "a 2COMP or LIFO tank ignored the quality of an inflow that equalled its outflow"},
    AT(CG_QUIRK_MEAN_RATES) = {CG_NODES, "the mean reaction and source rates were summed from the report start but "
                                         "divided by the whole duration"},
};
