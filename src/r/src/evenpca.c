/* evenpca.h for R. Each handle is owned by an external pointer from the moment that it exists,
 * since any allocation by R may jump out of a function. */
#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <Rinternals.h>
#include <evenpca.h>
#include <limits.h>
#include <math.h>
#include <string.h>

static void free_run(SEXP owner) {
    evenpca_run_free(R_ExternalPtrAddr(owner));
    R_ClearExternalPtr(owner);
}

static void free_result(SEXP owner) {
    evenpca_result_free(R_ExternalPtrAddr(owner));
    R_ClearExternalPtr(owner);
}

static void free_table(SEXP owner) {
    evenpca_table_free(R_ExternalPtrAddr(owner));
    R_ClearExternalPtr(owner);
}

static SEXP new_owner(R_CFinalizer_t finalizer) {
    SEXP owner = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, R_NilValue));
    R_RegisterCFinalizer(owner, finalizer);
    UNPROTECT(1);
    return owner;
}

static const char **texts_of(SEXP strings) {
    const char **texts = (const char **)R_alloc(XLENGTH(strings) + 1, sizeof *texts);
    texts[0] = NULL;
    for (R_xlen_t i = 0; i < XLENGTH(strings); i++) {
        SEXP string = STRING_ELT(strings, i);
        texts[i] = string == NA_STRING ? NULL : Rf_translateChar(string);
    }
    return texts;
}

static const char *text_of(SEXP strings) {
    return texts_of(strings)[0];
}

static SEXP run_new(SEXP command) {
    SEXP owner = PROTECT(new_owner(free_run));
    R_SetExternalPtrAddr(owner, evenpca_run_new(text_of(command)));
    UNPROTECT(1);
    return owner;
}

static SEXP run_free(SEXP run) {
    free_run(run);
    return R_NilValue;
}

static SEXP add_input(SEXP run, SEXP path) {
    evenpca_run_add_input(R_ExternalPtrAddr(run), text_of(path));
    return R_NilValue;
}

static SEXP add_file(SEXP run, SEXP name, SEXP bytes) {
    evenpca_run_add_file(R_ExternalPtrAddr(run), text_of(name), RAW(bytes), XLENGTH(bytes));
    return name;
}

static SEXP set(SEXP run, SEXP option, SEXP value) {
    evenpca_run_set(R_ExternalPtrAddr(run), text_of(option), text_of(value));
    return R_NilValue;
}

/* `keys` is NULL, or as long as `values`. */
static SEXP set_list(SEXP run, SEXP option, SEXP keys, SEXP values) {
    if (Rf_isNull(keys))
        evenpca_run_set_list(R_ExternalPtrAddr(run), text_of(option), texts_of(values),
                             XLENGTH(values));
    else
        evenpca_run_set_pairs(R_ExternalPtrAddr(run), text_of(option), texts_of(keys),
                              texts_of(values), XLENGTH(values));
    return R_NilValue;
}

static SEXP set_names(SEXP run, SEXP column, SEXP names) {
    evenpca_run_set_names(R_ExternalPtrAddr(run), text_of(column), texts_of(names), XLENGTH(names));
    return R_NilValue;
}

/* The run keeps the matrix alive. */
static SEXP set_genotypes(SEXP run, SEXP matrix) {
    bool real = TYPEOF(matrix) == REALSXP, raw = TYPEOF(matrix) == RAWSXP;
    const void *values = real  ? (void *)REAL(matrix)
                         : raw ? (void *)RAW(matrix)
                               : (void *)INTEGER(matrix);
    int64_t size = real ? sizeof(double) : raw ? 1 : sizeof(int), samples = Rf_nrows(matrix);
    R_SetExternalPtrProtected(run, matrix);
    evenpca_run_set_genotypes(R_ExternalPtrAddr(run), values,
                              real  ? EVENPCA_DOUBLE
                              : raw ? EVENPCA_UINT8
                                    : EVENPCA_INT32,
                              samples, Rf_ncols(matrix), size, size * samples);
    return R_NilValue;
}

static SEXP outputs_of(const evenpca_result *result) {
    R_xlen_t count = 0;
    while (evenpca_result_output_name(result, count))
        count++;
    SEXP outputs = PROTECT(Rf_allocVector(VECSXP, count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t i = 0; i < count; i++) {
        int64_t size;
        const char *name = evenpca_result_output_name(result, i);
        const void *bytes = evenpca_result_output(result, name, &size);
        SET_STRING_ELT(names, i, Rf_mkChar(name));
        SET_VECTOR_ELT(outputs, i, Rf_allocVector(RAWSXP, size));
        memcpy(RAW(VECTOR_ELT(outputs, i)), bytes, size);
    }
    Rf_setAttrib(outputs, R_NamesSymbol, names);
    UNPROTECT(2);
    return outputs;
}

static SEXP take(SEXP owner) {
    const evenpca_result *result = R_ExternalPtrAddr(owner);
    SEXP taken =
        PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"status", "error", "summary", "outputs", ""}));
    SET_VECTOR_ELT(taken, 0, Rf_ScalarInteger(evenpca_result_status(result)));
    SET_VECTOR_ELT(taken, 1, Rf_mkString(evenpca_result_error(result)));
    SET_VECTOR_ELT(taken, 2, Rf_mkString(evenpca_result_summary(result)));
    SET_VECTOR_ELT(taken, 3, outputs_of(result));
    free_result(owner);
    UNPROTECT(1);
    return taken;
}

static void check_interrupt(void *unused) {
    (void)unused;
    R_CheckUserInterrupt();
}

/* An interrupt jumps, and must not jump through the library. */
static bool was_interrupted(void *context) {
    (void)context;
    return !R_ToplevelExec(check_interrupt, NULL);
}

static void show_progress(void *line_open, const char *line) {
    REprintf("\r%-72s", line);
    *(bool *)line_open = true;
}

static SEXP execute(SEXP run, SEXP verbose) {
    SEXP owner = PROTECT(new_owner(free_result));
    bool line_open = false;
    evenpca_run_set_callbacks(R_ExternalPtrAddr(run), Rf_asLogical(verbose) ? show_progress : NULL,
                              was_interrupted, &line_open);
    R_SetExternalPtrAddr(owner, evenpca_run_execute(R_ExternalPtrAddr(run)));
    if (line_open)
        REprintf("\r%72s\r", "");
    SEXP taken = take(owner);
    UNPROTECT(1);
    return taken;
}

static SEXP read_result(SEXP prefix) {
    SEXP owner = PROTECT(new_owner(free_result));
    R_SetExternalPtrAddr(owner, evenpca_result_read(text_of(prefix)));
    SEXP taken = take(owner);
    UNPROTECT(1);
    return taken;
}

static SEXP column_of(const evenpca_table *table, int64_t index) {
    R_xlen_t rows = evenpca_table_rows(table);
    const char *const *texts = evenpca_table_texts(table, index);
    const double *numbers = evenpca_table_numbers(table, index);
    bool whole = evenpca_table_integers(table, index);
    for (R_xlen_t i = 0; whole && i < rows; i++)
        whole = fabs(numbers[i]) <= INT_MAX;
    SEXP column = PROTECT(Rf_allocVector(whole ? INTSXP : numbers ? REALSXP : STRSXP, rows));
    for (R_xlen_t i = 0; i < rows; i++)
        if (whole)
            INTEGER(column)[i] = (int)numbers[i];
        else if (numbers)
            REAL(column)[i] = texts[i] ? numbers[i] : NA_REAL;
        else
            SET_STRING_ELT(column, i, texts[i] ? Rf_mkChar(texts[i]) : NA_STRING);
    UNPROTECT(1);
    return column;
}

/* NULL if the bytes are no table. */
static SEXP columns(SEXP bytes) {
    SEXP owner = PROTECT(new_owner(free_table));
    evenpca_table *table = evenpca_table_new(RAW(bytes), XLENGTH(bytes));
    R_SetExternalPtrAddr(owner, table);
    R_xlen_t count = 0;
    while (evenpca_table_column_name(table, count))
        count++;
    SEXP list = PROTECT(Rf_allocVector(VECSXP, count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t i = 0; i < count; i++) {
        SET_STRING_ELT(names, i, Rf_mkChar(evenpca_table_column_name(table, i)));
        SET_VECTOR_ELT(list, i, column_of(table, i));
    }
    Rf_setAttrib(list, R_NamesSymbol, names);
    list = table ? list : R_NilValue;
    free_table(owner);
    UNPROTECT(3);
    return list;
}

#define ENTRY(function, arguments)                                                                 \
    { #function, (DL_FUNC)(void (*)(void))(function), arguments }

void R_init_evenpca(DllInfo *library);
void R_init_evenpca(DllInfo *library) {
    static const R_CallMethodDef entries[] = {
        ENTRY(run_new, 1), ENTRY(run_free, 1),    ENTRY(add_input, 2), ENTRY(add_file, 3),
        ENTRY(set, 3),     ENTRY(set_list, 4),    ENTRY(set_names, 3), ENTRY(set_genotypes, 2),
        ENTRY(execute, 2), ENTRY(read_result, 1), ENTRY(columns, 1),   {NULL, NULL, 0}};
    R_registerRoutines(library, NULL, entries, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
