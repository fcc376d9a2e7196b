/* evenpca: principal components of genotypes, for the mixture of groups that you choose.
 *
 * Describe a run, execute it, and read its result. Commands and options have the names that the
 * program gives them, and the same defaults. The manual's page library.md has an example.
 *
 * The functions that describe a run copy their arguments, unless they say otherwise. They return
 * nothing: the first mistake is kept, and becomes the result's error. Every function accepts the
 * NULL that another gives when memory runs out. */
#ifndef EVENPCA_H
#define EVENPCA_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evenpca_run evenpca_run;
typedef struct evenpca_result evenpca_result;
typedef struct evenpca_table evenpca_table;

const char *evenpca_version(void);

/* A run of a command, such as "pca". Its outputs stay in memory, unless the option "out" is set. */
evenpca_run *evenpca_run_new(const char *command);
/* The run that a command line asks for, given the arguments of main. Its messages name flags, and
 * its memory limit covers the whole process. A request for help has that as its summary. */
evenpca_run *evenpca_run_from_command_line(int argc, char *const *argv);
void evenpca_run_free(evenpca_run *run);

/* A file, the prefix of a fileset, or a pattern. */
void evenpca_run_add_input(evenpca_run *run, const char *path);
/* The option is named without its dashes, and _ may stand for -. A flag takes "on" or "off". "on"
 * also stands for an option that the command line takes without its value, such as "prune". */
void evenpca_run_set(evenpca_run *run, const char *option, const char *value);
/* For "groups", "weights" and "batch", an item for each sample of the input, or NULL if it has
 * none. For other options, the names or numbers that they would take from a file or a list. */
void evenpca_run_set_list(evenpca_run *run, const char *option, const char *const *items,
                          int64_t count);
/* In place of a file of two columns: samples and their labels, or groups and their shares. */
void evenpca_run_set_pairs(evenpca_run *run, const char *option, const char *const *keys,
                           const char *const *values, int64_t count);
/* A model is a value: the bytes of a result's output "model", or of a .model file. */
void evenpca_run_set_model(evenpca_run *run, const void *bytes, int64_t size);
/* Wherever this run would read a table or a model of that name, it reads these bytes instead. */
void evenpca_run_add_file(evenpca_run *run, const char *name, const void *bytes, int64_t size);

typedef enum {
    EVENPCA_INT8,
    EVENPCA_UINT8,
    EVENPCA_INT16,
    EVENPCA_INT32,
    EVENPCA_INT64,
    EVENPCA_FLOAT,
    EVENPCA_DOUBLE
} evenpca_element;

/* In place of an input: copies of the counted allele, from 0 to 2. A missing call is NaN, or among
 * integers -1, -127 or INT32_MIN. Strides are in bytes. The array is borrowed, not copied. */
void evenpca_run_set_genotypes(evenpca_run *run, const void *values, evenpca_element element,
                               int64_t samples, int64_t markers, int64_t sample_stride,
                               int64_t marker_stride);
/* Names the array's samples ("FID", "IID") or markers ("ID", "CHROM", "POS", "A1" for the counted
 * allele, "A2"). Without names, both are numbered from 1. */
void evenpca_run_set_names(evenpca_run *run, const char *column, const char *const *names,
                           int64_t count);

/* `log` gets lines of progress. `cancel` is asked between the steps of the work, and stops the run
 * by returning true. Both are called on the thread that executes the run, and may be NULL. */
void evenpca_run_set_callbacks(evenpca_run *run, void (*log)(void *context, const char *line),
                               bool (*cancel)(void *context), void *context);

/* A process executes one run at a time. The result does not need the run. */
evenpca_result *evenpca_run_execute(evenpca_run *run);
/* The result that a run wrote to PREFIX.*, on this machine or another. */
evenpca_result *evenpca_result_read(const char *prefix);
void evenpca_result_free(evenpca_result *result);

/* The values are the program's exit statuses. */
typedef enum {
    EVENPCA_OK = 0,
    EVENPCA_FAILED = 1,
    EVENPCA_WRONG_CALL = 2,
    EVENPCA_CANCELLED = 130
} evenpca_status;

/* What these return belongs to the result. */
evenpca_status evenpca_result_status(const evenpca_result *result);
const char *evenpca_result_error(const evenpca_result *result);
const char *evenpca_result_summary(const evenpca_result *result);
/* The outputs are named by the ends of their files' names: "map.tsv", "model", "html", "run.json"
 * and so on. This gives NULL past the last. A run that wrote files has none. */
const char *evenpca_result_output_name(const evenpca_result *result, int64_t index);
/* NULL if there is no such output. A zero byte follows the `size` bytes. `size` may be NULL. */
const void *evenpca_result_output(const evenpca_result *result, const char *name, int64_t *size);

/* The columns of an output that ends in .tsv. NULL if the bytes are no such table. */
evenpca_table *evenpca_table_new(const void *bytes, int64_t size);
void evenpca_table_free(evenpca_table *table);
int64_t evenpca_table_rows(const evenpca_table *table);
/* NULL past the last column. */
const char *evenpca_table_column_name(const evenpca_table *table, int64_t index);
/* -1 if there is none of that name. */
int64_t evenpca_table_column(const evenpca_table *table, const char *name);
/* Every column has texts, with NULL for a missing one. A column of numbers has doubles too, with
 * NaN, and one of whole numbers with none missing also has integers. Otherwise these give NULL. */
const char *const *evenpca_table_texts(const evenpca_table *table, int64_t index);
const double *evenpca_table_numbers(const evenpca_table *table, int64_t index);
const int64_t *evenpca_table_integers(const evenpca_table *table, int64_t index);

#ifdef __cplusplus
}
#endif

#endif
