/* What a genotype format gives the reader. A part is one file or fileset of an input. */
#ifndef EVENPCA_FORMAT_GENOTYPES_PART_H
#define EVENPCA_FORMAT_GENOTYPES_PART_H

#include "format/genotypes/catalog.h"
#include "format/genotypes/records.h"
#include "format/genotypes/wanted_sites.h"

#include <sys/stat.h>

typedef enum {
    EP_TALLY_MULTIALLELIC,
    EP_TALLY_FAILED_FILTER,
    EP_TALLY_NO_CALLS,
    EP_TALLY_HAPLOID,
    EP_TALLY_POLYPLOID,
    EP_TALLY_HALF_CALLED,
    EP_TALLY_IGNORED_SAMPLES,
    EP_TALLY_CHANGED_IDS,
    EP_TALLY_NO_READS,
    EP_TALLY_DOSAGE_SITES,
    EP_TALLY_IN_BLOCKS,
    /* Not noted. Among the GTs of sites that vary: */
    EP_TALLY_REFERENCE_CALLS,
    EP_TALLY_VARIANT_CALLS,
    EP_TALLY_MISSING_CALLS,
    EP_TALLY_KINDS
} ep_tally;

typedef struct ep_part ep_part;

/* What the reader has been given after it was opened. */
typedef struct {
    ep_helpers *helpers; /* may be NULL */
    ep_wanted_sites wanted;
} ep_reader_setup;

typedef struct {
    const char *name;
    /* Fills `samples` and the part's counts. Appends the markers to part->catalog, unless they
     * only come with the records. */
    int (*describe)(ep_part *part, ep_samples *samples, ep_error *err);
    /* Checks the genotypes against the counts, and gets ready to read from the start. On a rank
     * that joins, nothing but the paths and the counts is known. May be NULL. */
    int (*open)(ep_part *part, ep_error *err);
    /* `first` counts within the part. If part->markers is known, the range lies inside it. If not,
     * a part that runs out of records sets it. The records are of the kind that part->kind has
     * afterwards: a part that may widen has room for dosages, and can change it. */
    int (*read)(ep_part *part, int64_t first, int64_t count, uint8_t *records, ep_error *err);
    /* Frees what `state` holds outside the part's pool. May be NULL. */
    void (*close)(ep_part *part);
} ep_genotype_format;

struct ep_part {
    const ep_genotype_format *format;
    const char *path, *sample_path, *marker_path; /* the last two may be NULL */
    const ep_input *input;
    ep_markers *catalog; /* NULL on a rank that joins */
    int64_t *tallies;
    ep_reader_setup *setup;
    int number; /* among the input's parts */

    int64_t samples, markers; /* markers is -1 until known */
    bool seekable;
    ep_record_kind
        kind; /* set by `describe`, or by `open` so that a rank that joins knows it too */
    bool may_widen;
    bool piped;           /* can be opened only once */
    bool checked;         /* for changes, since it was last read */
    bool described;       /* `describe` and the first `open` are over */
    struct stat found[3]; /* the state of each of the three paths before anything was read */
    const char *variant;  /* names the format more exactly, or NULL */
    ep_omitted omitted;   /* the markers of a .pvar, or the samples of an .ind */
    int64_t *offsets; /* of each marker and of the end, in a file that has no index of its own */
    uint8_t *loaded;  /* all records, of a format that has to be read whole */
    ep_pool lasting;  /* lives as long as the reader */

    /* While the part is open: */
    void *state;
    int descriptor;
    int64_t file_size;
    ep_pool pool;
};

extern const ep_genotype_format ep_bed_format, ep_pgen_format, ep_bgen_format, ep_beagle_format,
    ep_vcf_format, ep_eigensoft_format, ep_ped_format, ep_text_matrix_format;

/* Whether the line is the header of a Beagle file of likelihoods. */
bool ep_beagle_starts(const char *line);

/* Finds the format and the files that a path or prefix stands for. */
EP_CHECKED int ep_part_locate(ep_part *part, const char *path, ep_error *err);

/* Fails if one of the part's files has been written to or replaced since it was found. */
EP_CHECKED int ep_part_check_unchanged(const ep_part *part, ep_error *err);
int ep_part_fail_changed(const char *path, ep_error *err);

/* Sets `descriptor` and `file_size`. */
EP_CHECKED int ep_part_open_file(ep_part *part, ep_error *err);
EP_CHECKED int ep_part_read_at(const ep_part *part, int64_t offset, int64_t size, void *to,
                               ep_error *err);
/* Reads a range of records on the thread with this number. */
typedef int ep_piece_reader(const ep_part *part, int thread, int64_t first, int64_t count,
                            uint8_t *records, ep_error *err);
/* Gives each of up to `threads` threads a piece of a long range. The earliest error is kept. */
EP_CHECKED int ep_part_read_in_pieces(const ep_part *part, ep_piece_reader *read, int threads,
                                      int64_t first, int64_t count, uint8_t *records,
                                      ep_error *err);
/* Fails unless the file is `header` bytes and then `records` records of `record_size`. */
EP_CHECKED int ep_part_check_size(const ep_part *part, int64_t header, int64_t records,
                                  int64_t record_size, ep_error *err);
/* Fails if the genotype file has another number of samples or markers than `path` lists. */
EP_CHECKED int ep_part_check_count(const ep_part *part, int64_t stated, int64_t listed,
                                   const char *what, const char *path, ep_error *err);
/* `describe` for PLINK's sample and marker files. */
EP_CHECKED int ep_part_describe_plink(ep_part *part, ep_samples *samples, ep_omitted *failed,
                                      ep_error *err);

/* Sets `loaded` from one row of part->markers codes per sample. */
EP_CHECKED int ep_part_load_rows(ep_part *part, const uint8_t *rows, int64_t samples,
                                 ep_error *err);
/* Sets `loaded` from EIGENSOFT's format of one call a line. Ignored samples are included. */
EP_CHECKED int ep_ancestrymap_load(ep_part *part, ep_error *err);
/* `read` for a format that has set `loaded`. */
EP_CHECKED int ep_part_read_loaded(ep_part *part, int64_t first, int64_t count, uint8_t *records,
                                   ep_error *err);

#endif
