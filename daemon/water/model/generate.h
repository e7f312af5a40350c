// Made-up towns as .inp text, for tests and benchmarks: a street grid with loops and dead ends on rolling ground,
// crossed by trunk mains, with a source for about every 2,300 junctions. The same options give the same town.
#pragma once
#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CG_GENERATE_MAX_JUNCTIONS = 1000000 };

typedef struct cg_generate_options {
    int junction_count; // from 2; there are about 1.2 links to a junction
    uint64_t seed;
    int flow_code; // CG_LPS and its kin; the town is the same in any unit
    int headloss;  // CG_HAZEN_WILLIAMS and its kin
    int duration_h;
    bool tanks;    // one to a source
    bool pumps;    // each source lies low and is pumped
    bool valves;   // PRVs into some dead ends, and TCVs in some loops
    bool patterns; // daily demand patterns
    bool controls; // a main shut for some hours; with tanks and pumps, level controls too
} cg_generate_options;

// Reservoirs and pipes only, in L/s with Hazen-Williams, at one instant.
cg_generate_options cg_generate_defaults(int junction_count, uint64_t seed);

// Junctions are J1, J2, ...; reservoirs, tanks and pumps R1, T1 and U1 onwards. The text ends with a NUL, which
// size_bytes does not count, and the caller frees it. Fails with CG_ERR_INPUT or CG_ERR_MEMORY.
cg_status cg_generate_inp(const cg_generate_options *options, char **text, size_t *size_bytes, cg_error *err);
