#version 450
// A workgroup copies one slot's arena from a bank to a larger one. It binds the two.
#include "shaders/water/quality/bindings.h"

layout(local_size_x = CG_MOVE_GROUP) in;
layout(location = CG_QUALITY_AT_ROOM) uniform int room;
layout(location = CG_QUALITY_AT_OLD_ROOM) uniform int old_room;
layout(std430, binding = 0) restrict readonly buffer old_block
{
    uvec4 old_segments[];
};
layout(std430, binding = 1) restrict writeonly buffer new_block
{
    uvec4 segments[];
};

void main()
{
    int arena = int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
    for (int i = int(gl_LocalInvocationIndex); i < old_room && (arena + 1) * room <= segments.length();
         i += CG_MOVE_GROUP)
        segments[arena * room + i] = old_segments[arena * old_room + i];
}
