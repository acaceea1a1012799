/* Reading a trajectory from CSV as people save it: the clean file's result, or a message. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/number.h"
#include "io/file.h"
#include "io/trajectory.h"
#include "io/trajectory_inputs.h"
#include "io/trajectory_names.h"
#include "io/trajectory_rows.h"

enum { MOST_SKIP_NOTICES = 20 };
static const char MINUS_SIGN[] = "\xE2\x88\x92"; /* U+2212, which some locales write. */
static const char DELIMITERS[] = ",;\t ";
static const char DIGITS[] = "0123456789";
/* How R, spreadsheets and databases write an empty cell. "nan" is read as a number. */
static const char *const EMPTY_CELLS[] = {"", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None"};

/* What tn_trajectory_load returns, and the memory behind it. */
typedef struct {
    tn_trajectory view;
    char *source;
    TN_LIST(char *) names, notices, skipped;
    TN_LIST(double) times, values;
} loaded_trajectory;

typedef struct {
    tn_column_binder binder;
    loaded_trajectory *result;
    tn_rows rows;
    int fault_line; /* What a message should point at; 0 for the whole file. */
    int header_line, header_cells, time_cell;
    TN_LIST(int) cells, signals; /* Of each column that is kept. */
    TN_LIST(int) lines;          /* Of each row. */
    int point_line, comma_line;  /* Where each decimal mark first appears, or 0. */
    bool comma_is_decimal;       /* Something has ruled out that commas group thousands. */
} reader;

/* A line that may be the header, as one delimiter splits it. */
typedef struct {
    tn_text_place place;
    char delimiter;
    bool commented, has_time;
    int names; /* How many of its cells a header would hold. */
} header_candidate;

static tn_status count_names(header_candidate *line, tn_error *err) {
    tn_rows rows;
    tn_rows_open(&rows, line->place, line->delimiter);
    const tn_status status = tn_rows_next(&rows, err);
    /* After an empty line, the row is a later line's. */
    for (int cell = 0; status == TN_OK && rows.line == line->place.line && cell < rows.cells.count; cell++) {
        const char *name = tn_rows_cell(&rows, cell);
        line->has_time |= tn_column_is_time(name);
        line->names += tn_column_is_time(name) || tn_column_looks_like_signal(name);
    }
    const bool too_wide = rows.cells.count > TN_MAX_COLUMNS;
    tn_rows_close(&rows);
    return status == TN_NO_SPACE || too_wide ? status : TN_OK; /* A title may quote as it likes. */
}

/* It then outranks any comment, however many signals that mentions. */
static bool is_plain_header(const header_candidate *line) {
    return !line->commented && line->delimiter != ' ' && line->has_time && line->names > 1;
}

/* Words between spaces lose a tie: they are more likely a title, such as "x over time". */
static bool is_likelier(const header_candidate *line, const header_candidate *other) {
    if (is_plain_header(line) != is_plain_header(other)) return is_plain_header(line);
    if (line->names != other->names) return line->names > other->names;
    if ((line->delimiter == ' ') != (other->delimiter == ' ')) return other->delimiter == ' ';
    return other->commented && !line->commented;
}

/* The header is the line, and the delimiter the one, that yield the most names before the data begins. */
static tn_status open_at_header(tn_rows *rows, const char *text, tn_error *err) {
    header_candidate best = {0};
    for (tn_text_place place = {text, 1}; *place.text && place.line <= TN_MAX_TITLE_LINES;
         place = tn_next_line(place)) {
        const char first = place.text[strspn(place.text, "\" +-.")];
        if (best.names > 1 && first >= '0' && first <= '9') break;
        const bool commented = tn_is_comment(place.text + strspn(place.text, "\""), false);
        place.text += strspn(place.text, "# "); /* NumPy writes its header as a comment. */
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            header_candidate line = {.place = place, .delimiter = *delimiter, .commented = commented};
            TN_TRY(count_names(&line, err));
            if (is_likelier(&line, &best)) best = line;
        }
    }
    if (best.names == 0)
        return tn_fail(
            err, TN_BAD_INPUT,
            "no header found in the first %d lines; name the columns, as in \"time,qpos.0,qvel.0\"",
            TN_MAX_TITLE_LINES);
    tn_rows_open(rows, best.place, best.delimiter);
    return TN_OK;
}

static tn_status keep_column(reader *r, int cell, tn_error *err) {
    const int column = r->signals.count;
    if (!tn_list_push(&r->signals, 0) || !tn_list_push(&r->cells, cell) ||
        !tn_list_push(&r->result->names, NULL))
        return tn_out_of_memory(err);
    TN_TRY(tn_column_bind(&r->binder, tn_rows_cell(&r->rows, cell), &r->signals.items[column], err));
    r->result->names.items[column] =
        strdup(tn_model_name(r->binder.model, TN_SIGNAL, r->signals.items[column]));
    return r->result->names.items[column] ? TN_OK : tn_out_of_memory(err);
}

static tn_status keep_notice(reader *r, const tn_error *notice, tn_error *err) {
    char *text = strdup(notice->message);
    if (text && tn_list_push(&r->result->notices, text)) return TN_OK;
    free(text);
    return tn_out_of_memory(err);
}

static tn_status skip_column(reader *r, int cell, tn_error *err) {
    const char *name = tn_rows_cell(&r->rows, cell), *source = r->result->source;
    tn_error notice;
    const int earlier = r->result->skipped.count;
    if (!tn_list_push(&r->result->skipped, NULL)) return tn_out_of_memory(err);
    r->result->skipped.items[earlier] = strdup(name);
    if (!r->result->skipped.items[earlier]) return tn_out_of_memory(err);
    if (earlier > MOST_SKIP_NOTICES) return TN_OK;
    if (earlier == MOST_SKIP_NOTICES)
        tn_error_write(&notice, "%s: skipped further columns that are not signals", source);
    else if (*name)
        tn_error_write(&notice, "%s: skipped column \"%s\", which is not a signal", source, name);
    else
        tn_error_write(&notice, "%s: skipped column %d, which has no name", source, cell + 1);
    return keep_notice(r, &notice, err);
}

/* The number of cells, without the empty ones that spreadsheets add after the first `at_least`. */
static int used_cells(const tn_rows *rows, int at_least) {
    int count = rows->cells.count;
    while (count > at_least && !*tn_rows_cell(rows, count - 1)) count--;
    return count;
}

/* Beside qx, qy and qz, a column "w" is surely no column to skip. */
static tn_status check_bare_w(const reader *r, tn_error *err) {
    bool has_w = false, has_qw = false, has_qx = false;
    for (int cell = 0; cell < r->header_cells; cell++) {
        const char *name = tn_rows_cell(&r->rows, cell);
        has_w |= tn_column_is(name, "w");
        has_qw |= tn_column_is(name, "qw");
        has_qx |= tn_column_is(name, "qx");
    }
    if (!has_w || has_qw || !has_qx) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT,
                   "column \"w\" is no signal, and the quaternion lacks \"qw\"; rename it");
}

static tn_status read_header(reader *r, tn_error *err) {
    TN_TRY(tn_rows_next(&r->rows, err));
    r->fault_line = r->header_line = r->rows.line;
    r->header_cells = used_cells(&r->rows, 0);
    r->time_cell = -1;
    for (int cell = 0; cell < r->header_cells; cell++) {
        const char *name = tn_rows_cell(&r->rows, cell);
        if (!tn_column_is_time(name)) {
            int signal = -1;
            TN_TRY(tn_column_find(&r->binder, name, &signal, err));
            TN_TRY(signal >= 0 ? keep_column(r, cell, err) : skip_column(r, cell, err));
            continue;
        }
        if (r->time_cell >= 0)
            return tn_fail(err, TN_BAD_INPUT, "column \"%s\" repeats an earlier column", name);
        r->time_cell = cell;
    }
    if (r->time_cell < 0) return tn_fail(err, TN_BAD_INPUT, "the header has no column \"time\", in seconds");
    if (r->signals.count == 0)
        return tn_fail(err, TN_BAD_INPUT, "no column is a signal of the model, such as qpos.0");
    r->rows.starts_with_text = r->time_cell != 0 && r->cells.items[0] != 0;
    TN_TRY(tn_check_pose_columns(r->binder.model, r->signals.items, r->signals.count, err));
    return check_bare_w(r, err);
}

/* As in 1,234 but not 0,234 or 1,23. */
static bool could_group_thousands(const char *text) {
    text += strspn(text, " +-");
    const size_t lead = strspn(text, DIGITS);
    return lead >= 1 && lead <= 3 && *text != '0' && text[lead] == ',' &&
           strspn(text + lead + 1, DIGITS) == 3 && !strpbrk(text, "eE");
}

static void use_plain_minus(char *text) {
    char *minus = strstr(text, MINUS_SIGN);
    if (!minus) return;
    const char *rest = minus + strlen(MINUS_SIGN);
    *minus = '-';
    memmove(minus + 1, rest, strlen(rest) + 1);
}

static tn_status read_number(reader *r, int cell, const char *column, double *value, tn_error *err) {
    char *text = tn_rows_cell(&r->rows, cell);
    use_plain_minus(text); /* The number's, then its exponent's. */
    use_plain_minus(text);
    char *comma = strchr(text, ',');
    if (!r->point_line && strchr(text, '.')) r->point_line = r->rows.line;
    if (comma) {
        if (!r->comma_line) r->comma_line = r->rows.line;
        if (r->rows.delimiter == ';' || !could_group_thousands(text)) r->comma_is_decimal = true;
        *comma = '.';
    }
    if (tn_number_parse(text, value, NULL)) return TN_OK;
    if (comma) *comma = ',';
    *value = NAN;
    for (int i = 0; i < TN_COUNT_OF(EMPTY_CELLS); i++)
        if (strcmp(text, EMPTY_CELLS[i]) == 0) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "\"%.60s\" in column %d (%s) is not a number", text, cell + 1, column);
}

/* Under the header: no numbers, and a word such as "s" or "ms" for the time. */
static bool is_row_of_units(const reader *r) {
    const char *time = tn_rows_cell(&r->rows, r->time_cell);
    bool units = *time && !strpbrk(time, DIGITS);
    for (int column = 0; units && column < r->cells.count; column++) {
        const char *text = tn_rows_cell(&r->rows, r->cells.items[column]);
        double value;
        units = tn_unit_is_si(text) || !tn_number_parse(text, &value, NULL);
    }
    return units && (strchr(time, 's') || strcmp(time, "-") == 0);
}

static tn_status check_units(const reader *r, tn_error *err) {
    for (int column = -1; column < r->cells.count; column++) {
        const char *unit = tn_rows_cell(&r->rows, column < 0 ? r->time_cell : r->cells.items[column]);
        if (!tn_unit_is_si(unit))
            return tn_fail(err, TN_BAD_INPUT,
                           "the unit of %s is \"%.60s\", which Tenon does not convert; give SI values, and "
                           "angles in radians",
                           column < 0 ? "time" : r->result->names.items[column], unit);
    }
    return TN_OK;
}

static tn_status read_row(reader *r, tn_error *err) {
    loaded_trajectory *result = r->result;
    const int cells = used_cells(&r->rows, r->header_cells);
    if (cells != r->header_cells)
        return tn_fail(err, TN_BAD_INPUT, "ragged row: it has %d cells, and the header has %d", cells,
                       r->header_cells);
    if (r->result->times.count == 0 && is_row_of_units(r)) return check_units(r, err);
    double value = 0;
    TN_TRY(read_number(r, r->time_cell, "time", &value, err));
    if (!tn_list_push(&result->times, value) || !tn_list_push(&r->lines, r->rows.line))
        return tn_out_of_memory(err);
    for (int column = 0; column < r->cells.count; column++) {
        TN_TRY(read_number(r, r->cells.items[column], result->names.items[column], &value, err));
        if (!tn_list_push(&result->values, value)) return tn_out_of_memory(err);
    }
    return TN_OK;
}

static tn_status read_rows(reader *r, tn_error *err) {
    for (;;) {
        const tn_status status = tn_rows_next(&r->rows, err);
        r->fault_line = r->rows.line;
        if (status != TN_OK || r->rows.cells.count == 0) return status;
        /* A spreadsheet quotes a comment that holds a delimiter. */
        if (!tn_is_comment(tn_rows_cell(&r->rows, 0), r->rows.starts_with_text)) TN_TRY(read_row(r, err));
    }
}

static tn_status check_decimal_marks(reader *r, tn_error *err) {
    r->fault_line = r->comma_line;
    if (r->comma_line && r->point_line)
        return tn_fail(err, TN_BAD_INPUT,
                       "a number here has a comma, and one on line %d a point; use one decimal mark, and do "
                       "not group thousands",
                       r->point_line);
    if (r->comma_line && !r->comma_is_decimal)
        return tn_fail(err, TN_BAD_INPUT,
                       "the comma in a number such as 1,234 could mark decimals or thousands; use points");
    return TN_OK;
}

static tn_status note_empty_columns(reader *r, tn_error *err) {
    const loaded_trajectory *result = r->result;
    for (int column = 0; column < result->names.count; column++) {
        int i = column;
        while (i < result->values.count && isnan(result->values.items[i])) i += result->names.count;
        if (i < result->values.count) continue;
        tn_error notice;
        tn_error_write(&notice, "%s: column %s has no values", result->source, result->names.items[column]);
        TN_TRY(keep_notice(r, &notice, err));
    }
    return TN_OK;
}

static tn_status read_text(reader *r, const char *text, size_t size, tn_error *err) {
    if (strlen(text) != size)
        return tn_fail(err, TN_BAD_INPUT, "this is not UTF-8 text; save it as \"CSV UTF-8\"");
    TN_TRY(open_at_header(&r->rows, tn_past_byte_order_mark(text), err));
    TN_TRY(read_header(r, err));
    TN_TRY(read_rows(r, err));
    TN_TRY(check_decimal_marks(r, err));
    TN_TRY(note_empty_columns(r, err));

    loaded_trajectory *result = r->result;
    result->view = (tn_trajectory){.size = sizeof result->view,
                                   .source = result->source,
                                   .rows = result->times.count,
                                   .columns = result->names.count,
                                   .names = (const char *const *)result->names.items,
                                   .times = result->times.items,
                                   .values = result->values.items,
                                   .notice_count = result->notices.count,
                                   .notices = (const char *const *)result->notices.items,
                                   .header_line = r->header_line,
                                   .skipped_count = result->skipped.count,
                                   .skipped = (const char *const *)result->skipped.items};
    int bad_row = -1;
    const tn_status status =
        tn_trajectory_check_rows(r->binder.model, &result->view, r->signals.items, &bad_row, err);
    r->fault_line = bad_row >= 0 && bad_row < r->lines.count ? r->lines.items[bad_row] : 0;
    return status;
}

tn_status tn_trajectory_load(const tn_model *model, const char *path, tn_trajectory **trajectory,
                             tn_error *err) {
    if (!model || !path || !trajectory)
        return tn_fail(err, TN_BAD_INPUT, "the model, the path or the place for the result is NULL");
    *trajectory = NULL;
    char *text = NULL;
    size_t size = 0;
    TN_TRY(tn_file_read_within(path, TN_MAX_CSV_MIB, &text, &size, err));

    reader r = {.binder.model = model, .result = calloc(1, sizeof *r.result)};
    if (r.result) r.result->source = strdup(path);
    const tn_status status =
        r.result && r.result->source ? read_text(&r, text, size, err) : tn_out_of_memory(err);
    tn_rows_close(&r.rows);
    tn_column_binder_free(&r.binder);
    free(r.cells.items);
    free(r.signals.items);
    free(r.lines.items);
    free(text);
    if (status == TN_OK) {
        *trajectory = &r.result->view;
        return TN_OK;
    }
    tn_trajectory_free((tn_trajectory *)r.result);
    if (r.fault_line > 0)
        tn_error_prefix(err, "%s:%d: ", path, r.fault_line);
    else
        tn_error_prefix(err, "%s: ", path);
    return status;
}

void tn_trajectory_free(tn_trajectory *trajectory) {
    loaded_trajectory *loaded = (loaded_trajectory *)trajectory;
    if (!loaded) return;
    for (int i = 0; i < loaded->names.count; i++) free(loaded->names.items[i]);
    for (int i = 0; i < loaded->notices.count; i++) free(loaded->notices.items[i]);
    for (int i = 0; i < loaded->skipped.count; i++) free(loaded->skipped.items[i]);
    free(loaded->skipped.items);
    free(loaded->names.items);
    free(loaded->notices.items);
    free(loaded->times.items);
    free(loaded->values.items);
    free(loaded->source);
    free(loaded);
}
