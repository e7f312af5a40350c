// What a column of a batch's result holds. Only for the files that lay the columns out and fill them.
#pragma once

// The first six come from a cg_outcome. In binary, a null integer is -1 and a null code 255.
enum { VERDICT, VALIDITY, INTEGER, NODE, LINK, REAL, FIELD, END_STATE, DERIVATIVE };
enum { NO_CODE = 255 };
