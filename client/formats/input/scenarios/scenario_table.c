#include "client/formats/input/scenarios/scenario_table.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/input/readings/reading_time.h"
#include "client/formats/input/scenarios/quality_units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum role { UNNAMED, REMARK, SCENARIO_ID, NODE_ID, LINK_ID, PATTERN_ID, VALUE, YES_OR_NO } role;
typedef enum owner { OF_NETWORK, OF_NODE, OF_LINK, OF_EITHER } owner;

typedef struct cg_scenario_column {
    role role;
    owner needs; // the element that the row must name for a value here to act
    cg_measure measure;
    double factor;
    double sum, subtotal; // of the cells above, and of those since the last total
    cg_property_quantity quantity;
    char *name;         // as the daemon is told
    char *quality_unit; // of a column of water quality that states one; its factor then goes by the row
    int type_column;    // with such a unit: the column of the source_type or quality_type that it depends on, or -1
    const char *factor_is_for; // that type, in the latest row
} column;

#define OWNER(of) \
    ((of) == CG_OF_NETWORK ? OF_NETWORK : !((of)&CG_OF_ANY_LINK) ? OF_NODE : (of)&CG_OF_ANY_NODE ? OF_EITHER : OF_LINK)
#define ROLE(traits) \
    ((traits) & (CG_IS_SERIES | CG_IS_NODE | CG_IS_CURVE) ? PATTERN_ID : (traits)&CG_IS_YES_OR_NO ? YES_OR_NO : VALUE)
#define PROPERTY(id, name, of, traits, quantity, ...)                      \
    {name, NULL, ROLE(traits), OWNER(of), CG_QUANTITY_##quantity, traits}, \
        {(traits)&CG_SCALES ? name "_scale" : NULL, NULL, VALUE, OWNER(of), CG_QUANTITY_NUMBER, traits},

// What the unit in a heading may be. The other quantities take none.
static const cg_measure measures[CG_QUANTITY_COUNT] = {[CG_QUANTITY_FLOW] = CG_MEASURE_FLOW,
                                                       [CG_QUANTITY_LENGTH] = CG_MEASURE_HEAD,
                                                       [CG_QUANTITY_PRESSURE] = CG_MEASURE_PRESSURE,
                                                       [CG_QUANTITY_DIAMETER] = CG_MEASURE_DIAMETER,
                                                       [CG_QUANTITY_ROUGHNESS] = CG_MEASURE_ROUGHNESS,
                                                       [CG_QUANTITY_SETTING] = CG_MEASURE_SETTING,
                                                       [CG_QUANTITY_TIME] = CG_MEASURE_TIME};

// The daemon judges the names. This adds what a file may need: their other spellings, and what they measure.
static const struct field {
    const char *name;      // NULL in a row that is not used
    const char *spellings; // NULL for the name alone
    role role;
    owner owner;
    cg_property_quantity quantity;
    unsigned traits;
} fields[] = {{"id", "id scenario scenarioid scenarioname name case", .role = SCENARIO_ID},
              {"", "note notes remark remarks comment comments description", .role = REMARK},
              {"", "unnamed0", .role = UNNAMED},
              {"node", "node nodeid junction junctionid", .role = NODE_ID},
              {"link", "link linkid pipe pipeid", .role = LINK_ID},
              {"start", "starttime", VALUE, OF_EITHER, .quantity = CG_QUANTITY_TIME},
              {"end", "endtime", VALUE, OF_EITHER, .quantity = CG_QUANTITY_TIME},
              CG_PROPERTY_LIST(PROPERTY)};

static bool is_spelling_of(const char *text, const struct field *field)
{
    char word[64] = "";
    size_t length = 0;
    for (const char *c = field->name; *c && length + 1 < sizeof word; c++)
        if (*c != '_')
            word[length++] = *c;
    return cg_is_word_among(text, field->spellings ? field->spellings : word);
}

static const struct field *find_field(const char *name)
{
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (fields[i].name && is_spelling_of(name, &fields[i]))
            return &fields[i];
    return NULL;
}

// A unit may follow the field, but a pattern's ID runs to the end of its heading.
static bool is_pattern_path(const char *text)
{
    return strncasecmp(text, "patterns.", strlen("patterns.")) == 0;
}

static bool is_path(const char *text)
{
    char kind[16];
    const size_t length = strcspn(text, ".");
    snprintf(kind, sizeof kind, "%.*s", (int)length, text);
    return text[length] && text[length + 1] &&
           cg_is_word_among(kind, "nodes links tags categories all patterns controls");
}

// It has something to change: a path, a field of the network, or an element with a field of its own.
static bool is_header(void *context, const cg_row *row, const cg_row *next)
{
    (void)context, (void)next;
    bool has_element = false, has_field = false;
    for (size_t i = 0; i < row->cell_count; i++) {
        const cg_column_heading heading = cg_column_heading_split(cg_row_cell(row, i));
        const struct field *field = find_field(heading.name);
        if (cg_cell_is_number(heading.name))
            return false;
        const bool is_element = (field && (field->role == NODE_ID || field->role == LINK_ID)) ||
                                cg_is_word_among(heading.name, "nodeindex linkindex");
        const bool is_global = is_path(heading.name) || (field && field->role == VALUE && field->owner == OF_NETWORK &&
                                                         (row->cell_count > 1 || next->cell_count <= 1));
        has_element |= is_element || is_global;
        has_field |= is_global || (field ? field->owner != OF_NETWORK : !is_element && strchr(heading.name, '_'));
    }
    return has_element && has_field;
}

// "Add demand (L/s)" is add_demand. The ID in the middle of a path stays as it is.
static cg_status name_column(cg_scenario_table *table, size_t index, cg_error *err)
{
    const char *text = cg_row_cell(&table->csv.header, index);
    cg_column_heading heading = cg_csv_heading(&table->csv, index);
    if (is_pattern_path(text)) {
        heading = (cg_column_heading){0};
        snprintf(heading.name, sizeof heading.name, "%s", text);
    }
    char *dot = strrchr(heading.name, '.'), *last = dot ? dot + 1 : heading.name;
    const struct field *field = is_pattern_path(text) ? NULL : find_field(last);
    if (field && dot && field->role < PATTERN_ID)
        field = NULL;
    cg_lower_words(heading.name, strcspn(heading.name, "."));
    if (field)
        snprintf(last, sizeof heading.name - (size_t)(last - heading.name), "%s", field->name);
    else if (!is_pattern_path(text))
        cg_lower_words(last, strlen(last));

    table->has_quality |= field && field->traits & CG_OF_QUALITY;
    column *c = &table->columns[index];
    *c = (column){.role = *text ? VALUE : UNNAMED, .factor = 1};
    if (field)
        *c = (column){field->role, dot ? OF_NETWORK : field->owner, measures[field->quantity], .factor = 1,
                      .quantity = field->quantity};
    if (c->role == SCENARIO_ID && cg_find_column(&table->csv.header, fields[0].spellings) != (int)index)
        c->role = REMARK;
    if (c->role > REMARK)
        cg_write_string(&table->names, NULL, heading.name);
    const bool has_quality_unit = cg_is_quantity_of_quality(c->quantity) && heading.unit[strspn(heading.unit, "- ")];
    c->name = strdup(heading.name);
    c->quality_unit = has_quality_unit ? strdup(heading.unit) : NULL;
    if (!c->name || (has_quality_unit && !c->quality_unit))
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the columns");
    if (c->role != VALUE || has_quality_unit || cg_is_word_among(heading.unit, "hmm hhmm hhmmss text openclosed"))
        return CG_OK;
    return cg_known_factor(&table->network, c->measure, heading.name, heading.unit, &c->factor, err);
}

// The column whose name is the start of `path` and then `field`, or -1.
static int find_named(const cg_scenario_table *table, const char *path, size_t path_bytes, const char *field)
{
    for (size_t i = 0; i < table->csv.header.cell_count; i++) {
        const char *name = table->columns[i].name;
        if (strncmp(name, path, path_bytes) == 0 && strcmp(name + path_bytes, field) == 0)
            return (int)i;
    }
    return -1;
}

static void find_type_columns(cg_scenario_table *table)
{
    table->trace_column = find_named(table, "", 0, "trace_node");
    for (column *c = table->columns; c < table->columns + table->csv.header.cell_count; c++) {
        if (c->quality_unit && c->quantity == CG_QUANTITY_SOURCE)
            c->type_column = find_named(table, c->name, strlen(c->name) - strlen("strength"), "type");
        else if (c->quality_unit)
            c->type_column = find_named(table, "", 0, "quality_type");
    }
}

static bool is_null(const char *cell)
{
    return !*cell || strcmp(cell, "-") == 0 || strcasecmp(cell, "nan") == 0 || strcasecmp(cell, "null") == 0 ||
           strcasecmp(cell, "na") == 0 || strcasecmp(cell, "n/a") == 0 || strcmp(cell, "<NA>") == 0;
}

typedef struct row_survey {
    bool names[OF_EITHER + 1]; // by owner
    bool has_value, has_word, has_sum, has_stray_value;
} row_survey;

static row_survey survey_row(const cg_scenario_table *table, const char *label)
{
    row_survey s = {.names[OF_NETWORK] = true};
    const size_t width = table->csv.header.cell_count;
    for (size_t i = 0; i < width; i++) {
        const char *cell = cg_csv_cell(&table->csv, i);
        const role r = table->columns[i].role;
        if ((r == NODE_ID || r == LINK_ID) && cell != label && !is_null(cell))
            s.names[r == NODE_ID ? OF_NODE : OF_LINK] = s.names[OF_EITHER] = true;
    }
    for (size_t i = 0; i < width; i++) {
        const column *c = &table->columns[i];
        const char *cell = cg_csv_cell(&table->csv, i);
        cg_number_style style = table->csv.numbers;
        double value = 0;
        if (c->role < PATTERN_ID || cell == label || is_null(cell))
            continue;
        s.has_value = true;
        s.has_stray_value |= !s.names[c->needs];
        if (!cg_cell_number(&style, cell, 0, &value)) {
            s.has_word |= c->measure != CG_MEASURE_TIME;
            continue;
        }
        const double rounding = 0.005 * fabs(value); // a results may show its total with three digits
        s.has_sum |= value != 0 && fmin(fabs(value - c->sum), fabs(value - c->subtotal)) <= rounding;
    }
    return s;
}

// A scenario that changes nothing has only its name, which may well have a space.
static bool reads_as_footnote(const cg_scenario_table *table, const char *text)
{
    char first_word[16];
    snprintf(first_word, sizeof first_word, "%.*s", (int)strcspn(text, " "), text);
    size_t word_count = 1;
    for (const char *c = text; *c; c++)
        word_count += *c == ' ';
    const bool is_sentence = word_count >= 5 || text[strlen(text) - 1] == '.' || strchr(text, ':');
    return *text == '*' || (*text == '#' && !isdigit((unsigned char)text[1])) ||
           cg_is_word_among(first_word, "note notes exported generated printed prepared") ||
           strncasecmp(text, "source:", strlen("source:")) == 0 || (table->csv.row.follows_blank && is_sentence);
}

// Scenarios are called "average" and "total loss" too, so a label alone does not decide.
static bool is_scenario(void *context, const cg_csv_reader *csv, cg_row_label label, const char *text)
{
    cg_scenario_table *table = context;
    const row_survey s = survey_row(table, text);
    size_t first = 0;
    while (cg_csv_cell(csv, first) != text)
        first++;
    const role r = first < table->csv.header.cell_count ? table->columns[first].role : UNNAMED;
    if (r == NODE_ID || r == LINK_ID)
        return table->network.description ? cg_known_id(&table->network, r == LINK_ID, text) != NULL
                                          : label == CG_LABEL_STATISTIC || (s.has_value && !s.has_sum);
    if (r == PATTERN_ID)
        return !strchr(text, ' ') && !s.has_sum;
    if (label == CG_LABEL_FOOTNOTE)
        return s.has_value || ((r == SCENARIO_ID || r == REMARK) && !reads_as_footnote(table, text));
    if (r <= SCENARIO_ID && (s.names[OF_EITHER] || s.has_word))
        return true;
    if (label == CG_LABEL_STATISTIC)
        return r <= SCENARIO_ID && !table->has_passed_total && !s.has_stray_value;
    const bool is_bare = !strchr(text, ' ') || cg_is_word_among(text, "grandtotal subtotal");
    if (r <= SCENARIO_ID && !s.has_sum && !s.has_stray_value && (s.has_value || !is_bare)) {
        if (is_bare)
            cg_csv_note(&table->csv, table->csv.line,
                        "the row '%.60s' is taken as a scenario, since it does not hold the sums of those above", text);
        return true;
    }
    table->has_passed_total = true;
    for (size_t i = 0; i < table->csv.header.cell_count; i++)
        table->columns[i].subtotal = 0;
    return false;
}

cg_status cg_scenario_table_open(cg_scenario_table *table, cg_line_reader *lines, cg_span first_line,
                                 const cJSON *description, cg_error *err)
{
    table->network.description = description;
    table->csv.lines = lines;
    table->csv.kind = (cg_table_kind){is_header, is_scenario, table};
    CG_TRY(cg_csv_read_header(&table->csv, first_line, err));
    table->columns = calloc(table->csv.header.cell_count, sizeof *table->columns);
    cg_write_list(&table->names, NULL);
    for (size_t i = 0; table->columns && i < table->csv.header.cell_count; i++) {
        if (name_column(table, i, err) != CG_OK) {
            err->line = table->csv.header.line;
            return err->status;
        }
    }
    cg_write_end(&table->names);
    if (!table->columns || cg_writer_status(&table->names) != CG_OK)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the columns");
    find_type_columns(table);
    return CG_OK;
}

void cg_scenario_table_close(cg_scenario_table *table)
{
    for (size_t i = 0; table->columns && i < table->csv.header.cell_count; i++) {
        free(table->columns[i].name);
        free(table->columns[i].quality_unit);
    }
    cg_csv_reader_free(&table->csv);
    cg_known_network_release(&table->network);
    cg_writer_free(&table->names);
    free(table->columns);
    *table = (cg_scenario_table){.quality_type = table->quality_type};
}

// Only a cell that pandas may have altered is looked up: the daemon judges the rest.
static const char *element_id(cg_scenario_table *table, bool is_link, const char *cell)
{
    const char *point = strrchr(cell, '.');
    if (!*cell || !(is_null(cell) || (point && strcmp(point, ".0") == 0)))
        return *cell ? cell : NULL;
    const char *id = cg_known_id(&table->network, is_link, cell);
    const bool is_absent = table->network.description ? is_null(cell) : strcasecmp(cell, "nan") == 0;
    return id ? id : is_absent ? NULL : cell;
}

// Also 140% for a factor, and the 10:00 AM that a spreadsheet makes of 10:00, if the run starts at midnight.
static bool read_value(cg_scenario_table *table, column *c, const char *cell, double *value)
{
    if (cg_csv_number(&table->csv, cell, value)) {
        c->sum += *value;
        c->subtotal += *value;
        *value = c->measure == CG_MEASURE_TIME && c->factor != 1 ? round(*value * c->factor) : *value * c->factor;
        return true;
    }
    if (c->measure == CG_MEASURE_TIME)
        return cg_member_number(cg_json_at(table->network.description, "options"), "start_clock") == 0 &&
               cg_twelve_hour_parse(cell, value);
    size_t length = strlen(cell);
    if (c->measure != CG_MEASURE_PLAIN || length < 2 || cell[length - 1] != '%' || strchr("+-", *cell))
        return false;
    char digits[32];
    snprintf(digits, sizeof digits, "%.*s", (int)length - 1 - (cell[length - 2] == ' '), cell);
    if (length > sizeof digits || !cg_csv_number(&table->csv, digits, value))
        return false;
    *value /= 100;
    return true;
}

// The current row's source_type or quality_type: "" where it does not matter, and NULL if the daemon will refuse it.
static const char *type_in_row(const cg_scenario_table *table, const column *c)
{
    const bool is_source = c->quantity == CG_QUANTITY_SOURCE;
    const char *const *words = cg_properties[is_source ? CG_PROPERTY_SOURCE_TYPE : CG_PROPERTY_QUALITY_TYPE].words;
    if (!is_source && c->quantity != CG_QUANTITY_QUALITY)
        return "";
    const char *cell = c->type_column < 0 ? "" : cg_csv_cell(&table->csv, (size_t)c->type_column);
    if (is_null(cell) && is_source)
        return words[0];
    if (is_null(cell) && table->trace_column >= 0 && !is_null(cg_csv_cell(&table->csv, (size_t)table->trace_column)))
        cell = "trace";
    else if (is_null(cell))
        cell = table->quality_type ? table->quality_type
                                   : cg_member_string(cg_json_at(table->network.description, "options"), "quality");
    for (int code = 0; words[code]; code++)
        if (strncasecmp(cell, words[code], strlen(words[code])) == 0 || *cell == '0' + code)
            return words[code];
    return NULL;
}

static cg_status find_quality_factor(const cg_scenario_table *table, column *c, cg_error *err)
{
    const char *type = type_in_row(table, c);
    if (!type || type == c->factor_is_for || strcmp(type, "none") == 0)
        return CG_OK;
    const cg_quality_unit wanted = cg_quality_unit_wanted(table->network.description, c->quantity, type);
    c->factor = cg_quality_unit_factor(c->quality_unit, wanted.text);
    c->factor_is_for = type;
    if (!isnan(c->factor))
        return CG_OK;
    if (!*type)
        return cg_fail_line(err, table->csv.header.line, "%.100s cannot be in %.40s: this network takes it in %s",
                            c->name, c->quality_unit, wanted.text);
    return cg_fail_line(err, table->csv.line, "%.100s cannot be in %.40s: with %s %s, this network takes it in %s",
                        c->name, c->quality_unit, c->quantity == CG_QUANTITY_SOURCE ? "source_type" : "quality_type",
                        type, wanted.text);
}

static void write_cell(cg_scenario_table *table, column *c, const char *cell, cg_writer *rows)
{
    double value = 0;
    if (c->role == NODE_ID || c->role == LINK_ID)
        cg_write_string(rows, NULL, element_id(table, c->role == LINK_ID, cell));
    else if (c->role == SCENARIO_ID)
        cg_write_string(rows, NULL, *cell ? cell : NULL);
    else if (c->role == PATTERN_ID)
        cg_write_string(rows, NULL, *cell && strcasecmp(cell, "nan") != 0 ? cell : NULL);
    else if (read_value(table, c, cell, &value))
        cg_write_double(rows, NULL, value);
    else if (c->role == YES_OR_NO && cg_is_word_among(cell, "yes y no n"))
        cg_write_bool(rows, NULL, cg_is_word_among(cell, "yes y"));
    else
        cg_write_string(rows, NULL, is_null(cell) ? NULL : cell);
}

// A sum under a column, with no label, where every scenario above has a name.
static void note_unlabelled_total(cg_scenario_table *table, const char *id)
{
    if (!id && !table->has_unnamed_row && table->row_count > 1) {
        const row_survey s = survey_row(table, NULL);
        if (s.has_sum && !s.names[OF_EITHER])
            cg_csv_note(&table->csv, table->csv.line,
                        "this row has no name and holds the sum of those above; it is taken as a scenario unless "
                        "it is called Total");
    }
    table->has_unnamed_row |= !id;
}

cg_status cg_scenario_table_write_row(cg_scenario_table *table, cg_writer *rows, const char **id, cg_error *err)
{
    cg_csv_reader *csv = &table->csv;
    const size_t width = csv->header.cell_count;
    if (csv->cell_count > width)
        return cg_fail_line(err, csv->line, "the row has %zu cells, but the header on line %d names %zu",
                            csv->cell_count, csv->header.line, width);
    *id = NULL;
    for (size_t i = 0; i < width; i++) {
        const char *cell = cg_csv_cell(csv, i);
        // An unnamed first column is the row numbers that pandas and R write.
        if (table->columns[i].role == UNNAMED && *cell && i > 0 && !*cg_row_cell(&csv->header, i))
            return cg_fail_line(err, csv->line, "column %zu holds '%.40s' but has no name", i + 1, cell);
        if (table->columns[i].quality_unit && !is_null(cell))
            CG_TRY(find_quality_factor(table, &table->columns[i], err));
        *id = table->columns[i].role == SCENARIO_ID && *cell ? cell : *id;
    }
    note_unlabelled_total(table, *id);
    cg_write_list(rows, NULL);
    for (size_t i = 0; i < width; i++)
        if (table->columns[i].role > REMARK)
            write_cell(table, &table->columns[i], cg_csv_cell(csv, i), rows);
    cg_write_end(rows);
    table->row_count++;
    return CG_OK;
}
