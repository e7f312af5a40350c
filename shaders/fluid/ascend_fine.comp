#version 450
// On the grid itself, an invocation corrects a block from the next level and smooths it. Binds what levels.h does.
#define FINE true
#include "shaders/fluid/tile.h"

void main()
{
    ascend(0);
}
