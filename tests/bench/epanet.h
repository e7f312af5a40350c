// EPANET's toolkit as a peer, loaded at run time from the path in EPANET_LIBRARY. Projects are independent, so each
// thread may have its own. A function that cannot do its job prints why and exits.
#pragma once
#include <stdbool.h>

typedef struct epanet_project epanet_project;

// The toolkit's functions, without their EN_ prefix. Each returns 0, a warning below 100, or an error.
#define EPANET_FUNCTIONS(X)                                                                                 \
    X(getversion, int *version)                                                                             \
    X(createproject, epanet_project **project)                                                              \
    X(deleteproject, epanet_project *project)                                                               \
    X(open, epanet_project *project, const char *inp, const char *report, const char *output)               \
    X(close, epanet_project *project)                                                                       \
    X(setstatusreport, epanet_project *project, int level)                                                  \
    X(setreport, epanet_project *project, const char *command)                                              \
    X(getqualtype, epanet_project *project, int *type, int *trace_node)                                     \
    X(getcount, epanet_project *project, int object, int *count)                                            \
    X(getoption, epanet_project *project, int option, double *value)                                        \
    X(settimeparam, epanet_project *project, int parameter, long value)                                     \
    X(gettimeparam, epanet_project *project, int parameter, long *value)                                    \
    X(getlinkvalues, epanet_project *project, int property, double *values)                                 \
    X(getbasedemand, epanet_project *project, int node, int demand, double *base)                           \
    X(getnodevalues, epanet_project *project, int property, double *values)                                 \
    X(getnodevalue, epanet_project *project, int node, int property, double *value)                         \
    X(setlinkvalue, epanet_project *project, int link, int property, double value)                          \
    X(getlinkvalue, epanet_project *project, int link, int property, double *value)                         \
    X(addpattern, epanet_project *project, const char *id)                                                  \
    X(adddemand, epanet_project *project, int node, double base, const char *pattern, const char *name)     \
    X(getnumdemands, epanet_project *project, int node, int *count)                                         \
    X(deletedemand, epanet_project *project, int node, int demand)                                          \
    X(setbasedemand, epanet_project *project, int node, int demand, double base)                            \
    X(setoption, epanet_project *project, int option, double value)                                         \
    X(setdemandmodel, epanet_project *project, int model, double least, double required, double exponent)   \
    X(getlinktype, epanet_project *project, int link, int *type)                                            \
    X(openH, epanet_project *project)                                                                       \
    X(initH, epanet_project *project, int flags)                                                            \
    X(runH, epanet_project *project, long *time_s)                                                          \
    X(nextH, epanet_project *project, long *step_s)                                                         \
    X(closeH, epanet_project *project)                                                                      \
    X(openQ, epanet_project *project)                                                                       \
    X(initQ, epanet_project *project, int save)                                                             \
    X(runQ, epanet_project *project, long *time_s)                                                          \
    X(solveH, epanet_project *project)                                                                      \
    X(stepQ, epanet_project *project, long *left_s)                                                         \
    X(setnodevalue, epanet_project *project, int node, int property, double value)                          \
    X(getnodeindex, epanet_project *project, const char *id, int *node)                                     \
    X(getnodeid, epanet_project *project, int node, char *id)                                               \
    X(setqualtype, epanet_project *project, int type, const char *name, const char *unit, const char *node) \
    X(nextQ, epanet_project *project, long *step_s)                                                         \
    X(closeQ, epanet_project *project)

typedef struct epanet {
#define EPANET_MEMBER(name, ...) int (*name)(__VA_ARGS__);
    EPANET_FUNCTIONS(EPANET_MEMBER)
#undef EPANET_MEMBER
} epanet;

// Prints the version. Without the library, says that the comparison is skipped and returns false.
bool epanet_load(epanet *toolkit);
bool epanet_load_quietly(epanet *toolkit);

// Exits on an error, naming what was being done.
void epanet_check(int code, const char *action);

// A project that writes no report, status or scratch file.
epanet_project *epanet_open(const epanet *toolkit, const char *inp_path);
void epanet_close(const epanet *toolkit, epanet_project *project);

// The file's whole duration. Quality advances with the hydraulics, which is the toolkit's quickest way.
void epanet_simulate(const epanet *toolkit, epanet_project *project, bool with_quality);
