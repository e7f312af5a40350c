// Turns the GLSL prelude's cg_real into a vector of two neighbouring lanes, for solve.h. They share each index and
// each address, which is most of the work. `s` counts in vectors.
#ifndef CG_WATER_PACK_H
#define CG_WATER_PACK_H

#undef cg_real
#undef cg_lanes
#undef cg_uniform
#undef cg_select
#undef cg_is_positive
#define cg_real dvec2
#define cg_lanes bvec2
#define cg_uniform(x) cg_real(x)
#define cg_select(mask, a, b) mix(cg_real(b), cg_real(a), mask)
#define cg_is_positive(x) greaterThan(x, cg_real(0))
#define CG_PART(pack, i) (pack)[i]

// The prelude's own view of this buffer is not used.
layout(std430, binding = CG_BIND_STATE) restrict CG_GROUP_COHERENT buffer pack_block
{
    cg_real packs[];
};

void cg_put(int at, cg_real value, cg_lanes chosen)
{
    if (all(chosen))
        packs[at] = value;
    else
        packs[at] = mix(packs[at], value, chosen);
}

#undef STATE
#undef PUT
#define CG_PACK_AT(name, i) (s + int(uint(state_at_##name) / uint(CG_PACK)) + (i) * int(uint(stride) / uint(CG_PACK)))
#define STATE(name, i) packs[CG_PACK_AT(name, i)]
#define PUT(name, i, value, chosen) cg_put(CG_PACK_AT(name, i), value, chosen)

#undef CG_ACROSS
#undef CG_PLACE
#undef CG_IS_CHOSEN
#define CG_ACROSS int(uint(width) / uint(CG_PACK))
#define CG_PLACE (int(gl_WorkGroupID.x) * width + CG_TEAM * CG_PACK)
#define CG_IS_CHOSEN(chosen) any(chosen)

#endif
