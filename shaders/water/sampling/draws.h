// Random cells, for C and GLSL. Integer arithmetic picks one of a distribution's equally likely levels, so a cell has
// the same bits on every device, and depends on the seed, the sample's number and its column alone.
#ifndef CG_WATER_DRAWS_H
#define CG_WATER_DRAWS_H

#define CG_DRAW_LEVELS 16384
#define CG_DRAWS_PER_BLOCK 4 // neighbouring columns that share one block of random bits
#define CG_DRAW_GROUP_SIZE 64

#define CG_DRAW_BIND_LEVELS 0
#define CG_DRAW_BIND_LAWS 1
#define CG_DRAW_BIND_CELLS 2

#define CG_DRAW_AT_SEED 0
#define CG_DRAW_AT_SAMPLE 1
#define CG_DRAW_AT_ROW 2
#define CG_DRAW_AT_ROWS 3
#define CG_DRAW_AT_COLUMNS 4

#ifdef GL_core_profile
#define CG_DRAW_FN
#define cg_word uint

uint cg_high_word(uint a, uint b)
{
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}
#else
#include <stdint.h>
#define CG_DRAW_FN static inline
typedef uint32_t cg_word;
typedef struct cg_block cg_block;

static inline cg_word cg_high_word(cg_word a, cg_word b)
{
    return (cg_word)((uint64_t)a * b >> 32);
}
#endif

struct cg_block {
    cg_word left, right;
};

// Philox 2x32-10, of Salmon, Moraes, Dror and Shaw (2011): ten rounds scramble the counter under the key.
CG_DRAW_FN cg_block cg_philox(cg_word key, cg_word left, cg_word right)
{
    for (int i = 0; i < 10; i++) {
        cg_word mixed = cg_high_word(0xD256D193U, left) ^ key ^ right;
        right = 0xD256D193U * left;
        left = mixed;
        key += 0x9E3779B9U;
    }
    cg_block block = {left, right};
    return block;
}

CG_DRAW_FN cg_word cg_drawn_level(cg_block block, int place)
{
    return ((place < 2 ? block.left : block.right) >> (16 * (place & 1))) % CG_DRAW_LEVELS;
}

#endif
