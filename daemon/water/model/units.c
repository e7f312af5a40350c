#include "water/model/units.h"

const char *const CG_FLOW_UNIT_WORDS[] = {"CFS", "GPM", "MGD", "IMGD", "AFD", "LPS",
                                          "LPM", "MLD", "CMH", "CMD",  "CMS", NULL};
const char *const CG_PRESSURE_UNIT_WORDS[] = {"PSI", "KPA", "METERS", "BAR", "FEET", NULL};

cg_units cg_units_make(int flow_code, int pressure_code, int headloss, double specific_gravity)
{
    static const double FLOW_PER_CFS[] = {1,      448.831, 0.64632, 0.5382, 1.9837,  28.317,
                                          1699.0, 2.4466,  101.94,  2446.6, 0.028317};
    static const char *const PRESSURE_NAMES[] = {"psi", "kPa", "m", "bar", "ft"};
    const double m_per_ft = 0.3048, psi_per_ft = 0.4333 * specific_gravity;
    const double pressure_per_ft[] = {psi_per_ft, 6.895 * psi_per_ft, m_per_ft, 0.068948 * psi_per_ft, 1};
    const bool si = flow_code >= CG_LPS;
    if (pressure_code == CG_NONE)
        pressure_code = si ? CG_METERS : CG_PSI;
    const double length_per_ft = si ? m_per_ft : 1;
    return (cg_units){
        .flow_code = flow_code,
        .pressure_code = pressure_code,
        .si = si,
        .flow_name = CG_FLOW_UNIT_WORDS[flow_code],
        .length_name = si ? "m" : "ft",
        .pressure_name = PRESSURE_NAMES[pressure_code],
        .flow_per_cfs = FLOW_PER_CFS[flow_code],
        .length_per_ft = length_per_ft,
        .diameter_per_ft = si ? 1000 * m_per_ft : 12,
        .pressure_per_ft = pressure_per_ft[pressure_code],
        .volume_per_ft3 = length_per_ft * length_per_ft * length_per_ft,
        .roughness_per_internal = headloss == CG_DARCY_WEISBACH ? 1000 * length_per_ft : 1,
        .emitter_pressure_per_ft = si ? m_per_ft : psi_per_ft,
    };
}
