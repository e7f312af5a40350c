#version 450
// Keeps the double-precision units busy: an invocation takes `count` turns of four independent multiply-adds, on
// numbers from the block. It has no literals, so that it also compiles with float in place of double.
#include "shaders/device/layout.h"

layout(local_size_x = CG_PROBE_GROUP) in;
layout(location = CG_PROBE_AT_COUNT) uniform int count;
layout(std430, binding = CG_PROBE_BIND) restrict buffer value_block
{
    double values[];
};

void main()
{
    int first = 4 * int(gl_GlobalInvocationID.x);
    double a = values[first], b = values[first + 1], c = values[first + 2], d = values[first + 3];
    double factor = a, term = b;
    for (int turn = 0; turn < count; turn++) {
        a = a * factor + term;
        b = b * factor + term;
        c = c * factor + term;
        d = d * factor + term;
    }
    values[first] = a + b + c + d;
}
