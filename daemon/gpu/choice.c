#include "gpu/choice.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char uuid_prefix[] = "GPU-";
enum { PREFIX_LENGTH = sizeof uuid_prefix - 1, BARE_UUID_LENGTH = 8 };

static bool is_number(const char *text, size_t length)
{
    return length > 0 && strspn(text, "0123456789") >= length;
}

static bool is_uuid(const char *text, size_t length)
{
    return length > PREFIX_LENGTH && strncasecmp(text, uuid_prefix, PREFIX_LENGTH) == 0;
}

int cg_visible_place(const char *list, int index, const char *uuid)
{
    for (int place = 0; list; place++) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        if (!is_number(list, length) && !is_uuid(list, length))
            return -1;
        if (is_number(list, length) ? strtol(list, NULL, 10) == index : strncasecmp(list, uuid, length) == 0)
            return place;
        list += strcspn(list, ",");
        list += *list == ',';
    }
    return 0;
}

bool cg_is_wanted(const char *wanted, int index, const char *uuid, const char *name)
{
    size_t length = strlen(wanted);
    // No machine has a hundred devices, so a longer number is part of a name, like "4090".
    if (length <= 2 && is_number(wanted, length))
        return strtol(wanted, NULL, 10) == index;
    if (is_uuid(wanted, length))
        return strncasecmp(wanted, uuid, length) == 0;
    if (length >= BARE_UUID_LENGTH && *uuid && strncasecmp(wanted, uuid + PREFIX_LENGTH, length) == 0)
        return true;
    return strcasestr(name, wanted) != NULL;
}

// Intel's Gen11, Gen12 and Arc A, as Mesa names them. They are known even where the driver hides its compiled code.
static bool is_known_to_emulate(const char *name)
{
    static const char *const chips[] = {"(ICL", "(EHL", "(JSL", "(TGL", "(RKL",  "(ADL",
                                        "(RPL", "(DG1", "(SG1", "(DG2", "(ATS-M"};
    bool is_known = false;
    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++)
        is_known = is_known || strstr(name, chips[i]);
    return is_known && strstr(name, "Intel");
}

static int pass_over(cg_device_search *search, int index, const char *name, const char *reason)
{
    const size_t used = strlen(search->passed_over);
    (void)snprintf(search->passed_over + used, sizeof search->passed_over - used, "%s%d: %s%s%s", used ? "; " : "",
                   index, name, *name && *reason ? " " : "", reason);
    return -1;
}

// A machine's only card is CUDA's first. Among several, a guess could land on another user's.
static int cuda_index_of(const cg_device_search *search, int index)
{
    int card_count = 0;
    for (int i = 0; i < search->count; i++)
        card_count += search->devices[i].family == CG_FAMILY_NVIDIA;
    return card_count == 1 ? 0 : search->devices[index].cuda_index;
}

// Returns the device's place in CUDA_VISIBLE_DEVICES, 0 where that does not apply, or -1 if it is refused.
static int judge(cg_device_search *search, int index, cg_inspection *seen)
{
    const char *visible = search->devices[index].family == CG_FAMILY_NVIDIA ? search->visible : NULL;
    const int card = cuda_index_of(search, index);
    const char *hidden = card < 0 ? "has no CUDA number, so CUDA_VISIBLE_DEVICES must give its UUID"
                                  : "is hidden by CUDA_VISIBLE_DEVICES";
    if (visible && !strcasestr(visible, uuid_prefix) && cg_visible_place(visible, card, "") < 0)
        return pass_over(search, index, "an NVIDIA card", hidden);
    search->inspect(search->context, index, seen);
    if (*seen->lack)
        return pass_over(search, index, seen->name, seen->lack);
    const int place = cg_visible_place(visible, card, seen->uuid);
    if (place < 0)
        return pass_over(search, index, seen->name, hidden);
    if (search->wanted)
        return cg_is_wanted(search->wanted, index, seen->uuid, seen->name)
                   ? 0
                   : pass_over(search, index, seen->name, seen->uuid);
    if (seen->emulates_doubles || is_known_to_emulate(seen->name))
        return pass_over(search, index, seen->name, CG_EMULATES_DOUBLES);
    return place;
}

static int best_of_family(cg_device_search *search, cg_device_family family)
{
    int best = -1;
    double best_merit = -INFINITY;
    for (int i = 0; i < search->count; i++) {
        cg_inspection seen = {0};
        const int place = search->devices[i].family == family ? judge(search, i, &seen) : -1;
        if (place == 0 && (search->wanted || family != CG_FAMILY_OTHER))
            return i;
        const double merit = seen.is_software ? -1 : family == CG_FAMILY_OTHER ? (double)seen.own_memory_bytes : -place;
        if (place >= 0 && merit > best_merit) {
            best = i;
            best_merit = merit;
        }
    }
    return best;
}

int cg_device_choose(cg_device_search *search)
{
    int best = best_of_family(search, CG_FAMILY_NVIDIA);
    best = best < 0 ? best_of_family(search, CG_FAMILY_OTHER) : best;
    return best < 0 ? best_of_family(search, CG_FAMILY_SOFTWARE) : best;
}
