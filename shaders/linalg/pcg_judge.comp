#version 450
// One workgroup judges the latest residual for the CPU to read, as the next product would. Binds the control block.
#include "shaders/linalg/pcg.h"

void main()
{
    double beta;
    judge_residual(beta);
}
