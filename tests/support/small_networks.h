// Seeded networks of up to twenty junctions, made to be awkward: tanks that fill and empty within the run, dead ends,
// zones whose demand stops, check valves, pumps and valves of every type.
#pragma once

enum { SMALL_NETWORK_COUNT = 2000 };

// The text of a valid .inp file, which the caller frees.
char *small_network_inp(int seed);
