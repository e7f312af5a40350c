#include "client/map/crs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

int cg_crs_epsg(const cg_arguments *arguments)
{
    const char *text = cg_option_text(arguments, "crs");
    if (!text || strncasecmp(text, "EPSG:", 5) != 0)
        return 0;
    const char *digits = text + 5;
    const size_t count = strspn(digits, "0123456789");
    return count >= 4 && count <= 6 && !digits[count] ? (int)strtol(digits, NULL, 10) : 0;
}

cg_status cg_crs_check(const cg_arguments *arguments, bool has_gis_output, cg_error *err)
{
    const char *text = cg_option_text(arguments, "crs");
    if (text && cg_crs_epsg(arguments) == 0)
        return cg_fail(err, CG_ERR_INPUT, "--crs takes a code such as EPSG:27700, not '%.60s'", text);
    if (text && !has_gis_output)
        return cg_fail(err, CG_ERR_INPUT, "--crs needs an --output that is .gpkg or .geojson");
    return CG_OK;
}
