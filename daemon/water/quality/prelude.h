// The part of the quality stage's C prelude that needs no scenario: enough for its layout, constants and wall law.
#pragma once
#include "water/model/model.h"
#include "water/model/scalar.h"
#include "water/model/tables.h"

#include "shaders/water/quality/layout.h"
