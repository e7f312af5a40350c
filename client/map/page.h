// The files of page/, joined into one at build time.
#pragma once

// Ends with a NUL, and has CG_MAP_DATA_MARK once, where a report's data goes.
extern const unsigned char cg_map_page[];
#define CG_MAP_DATA_MARK "@DATA@"
