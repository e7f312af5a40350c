#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        bench_die("EPANET_LIBRARY has no %s", name);
    return function;
}

bool epanet_load_quietly(epanet *toolkit)
{
    const char *path = getenv("EPANET_LIBRARY");
    void *library = path && *path ? dlopen(path, RTLD_NOW) : NULL;
    if (!library)
        return false;
#define EPANET_FIND(name, ...) toolkit->name = find(library, "EN_" #name);
    EPANET_FUNCTIONS(EPANET_FIND)
#undef EPANET_FIND
    return true;
}

bool epanet_load(epanet *toolkit)
{
    if (!epanet_load_quietly(toolkit)) {
        printf("Skipped: EPANET_LIBRARY does not name EPANET's library\n");
        return false;
    }
    int version = 0;
    toolkit->getversion(&version);
    printf("Peer: EPANET %d.%d.%d\n", version / 10000, version / 100 % 100, version % 100);
    return true;
}

void epanet_check(int code, const char *action)
{
    if (code >= 100)
        bench_die("EPANET could not %s: error %d", action, code);
}

epanet_project *epanet_open(const epanet *toolkit, const char *inp_path)
{
    epanet_project *project = NULL;
    epanet_check(toolkit->createproject(&project), "create a project");
    epanet_check(toolkit->open(project, inp_path, "/dev/null", ""), "read the network");
    toolkit->setstatusreport(project, 0);
    toolkit->setreport(project, "MESSAGES NO");
    return project;
}

void epanet_close(const epanet *toolkit, epanet_project *project)
{
    toolkit->close(project);
    toolkit->deleteproject(project);
}

void epanet_simulate(const epanet *toolkit, epanet_project *project, bool with_quality)
{
    epanet_check(toolkit->openH(project), "analyse the network");
    epanet_check(toolkit->initH(project, 0), "start the hydraulics");
    if (with_quality) {
        epanet_check(toolkit->openQ(project), "set up water quality");
        epanet_check(toolkit->initQ(project, 0), "start water quality");
    }
    for (long step_s = 1; step_s > 0;) {
        long time_s = 0;
        long quality_step_s = 0;
        epanet_check(toolkit->runH(project, &time_s), "solve a step");
        if (with_quality)
            epanet_check(toolkit->runQ(project, &time_s), "take the flows for water quality");
        epanet_check(toolkit->nextH(project, &step_s), "advance the hydraulics");
        if (with_quality)
            epanet_check(toolkit->nextQ(project, &quality_step_s), "advance water quality");
    }
    if (with_quality)
        toolkit->closeQ(project);
    toolkit->closeH(project);
}
