#version 450
// On the grid itself, an invocation smooths a block and hands its residual to the next level. Binds what levels.h does.
#define FINE true
#include "shaders/fluid/tile.h"

void main()
{
    descend(0);
}
