// Which of a machine's devices the daemon takes. It touches no driver itself, so any list of devices can be tried.
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { CG_MAX_DEVICES = 32 };

// Reasons for passing a device over that `doctor` has advice for.
#define CG_EMULATES_DOUBLES "only emulates double precision"
#define CG_OLD_OPENGL "offers only OpenGL"

typedef enum cg_device_family { CG_FAMILY_NVIDIA, CG_FAMILY_OTHER, CG_FAMILY_SOFTWARE } cg_device_family;

// What is known of a device without opening it.
typedef struct cg_listed_device {
    cg_device_family family;
    int cuda_index; // CUDA's number for one of NVIDIA's cards, or -1 if the driver does not say
} cg_listed_device;

// What opening it shows.
typedef struct cg_inspection {
    char name[128], uuid[48];
    char lack[96]; // why it cannot be used at all; otherwise empty
    bool is_software, emulates_doubles;
    size_t own_memory_bytes; // little or none for a GPU that shares the host's
} cg_inspection;

typedef struct cg_device_search {
    const char *wanted, *visible; // --device and CUDA_VISIBLE_DEVICES, or NULL
    int count;
    cg_listed_device devices[CG_MAX_DEVICES];
    void (*inspect)(void *context, int index, cg_inspection *out); // is given zeros
    void *context;
    char passed_over[400]; // is filled with the devices that were refused, each with the reason
} cg_device_search;

// The index of the best device, or -1. NVIDIA's cards come first, in the order of CUDA_VISIBLE_DEVICES; then other GPUs
// by their own memory, so that a discrete card comes before an integrated one; then software. One that emulates doubles
// is taken only if it is wanted. A card that the variable hides by its number is never inspected.
int cg_device_choose(cg_device_search *search);

// The place in the variable's list of CUDA's card number `index`, or -1 if it is hidden. Entries are numbers or the
// starts of UUIDs, and as in CUDA the list ends at one that is neither. A NULL list hides nothing.
int cg_visible_place(const char *list, int index, const char *uuid);

// `wanted` is an index of EGL's, a UUID or its start, or part of a name.
bool cg_is_wanted(const char *wanted, int index, const char *uuid, const char *name);
