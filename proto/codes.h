// The words behind the codes of a binary result. Shard files hold the codes, so none may change its meaning.
#pragma once
#include "shaders/water/layout.h" // CG_VERDICT_*, which the engine itself writes

enum { CG_VERDICT_WORDS = 3, CG_LINK_STATUS_WORDS = 3 };

// By code. Each list ends with NULL.
extern const char *const cg_verdict_words[CG_VERDICT_WORDS + 1];
extern const char *const cg_link_status_words[CG_LINK_STATUS_WORDS + 1];
extern const char *const cg_link_type_words[]; // by the link types of shaders/water/kinds.h
