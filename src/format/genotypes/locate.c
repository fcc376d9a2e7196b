/* From what the user typed to a format and its files. */
#include "base/memory_inputs.h"
#include "base/sizes.h"
#include "format/genotypes/array.h"
#include "format/lines.h"

#include <errno.h>
#include <htslib/hfile.h>
#include <htslib/hts.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_ENDINGS = 12 };

/* Endings are in order of preference. */
typedef struct {
    const ep_genotype_format *format;
    const char *genotypes[MOST_ENDINGS], *samples[MOST_ENDINGS], *markers[MOST_ENDINGS];
} fileset;

static const fileset FILESETS[] = {
    {&ep_bed_format,
     {".bed"},
     {".fam", ".fam.gz", ".pedind"},
     {".bim", ".bim.gz", ".bim.zst", ".pedsnp"}},
    {&ep_pgen_format,
     {".pgen"},
     {".psam", ".fam"},
     {".pvar", ".pvar.zst", ".pvar.gz", ".bim", ".bim.zst"}},
    {&ep_bgen_format, {".bgen"}, {NULL}, {NULL}},
    {&ep_eigensoft_format,
     {".geno", ".tgeno", ".eigenstratgeno", ".packedancestrymapgeno", ".ancestrymapgeno",
      ".packedancestrymap", ".geno.txt", ".geno.gz", ".eigenstratgeno.gz"},
     {".ind", ".ind.txt", ".ind.gz"},
     {".snp", ".snp.txt", ".snp.gz"}},
    {&ep_ped_format, {".ped", ".ped.gz"}, {NULL}, {".map", ".map.gz", ".pedsnp"}},
    {&ep_text_matrix_format, {".012", ".012.gz"}, {".012.indv"}, {".012.pos"}},
};
static const fileset *const FILESETS_END = FILESETS + EP_COUNT(FILESETS);

static bool is_file(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* The path without the first of the endings that it has, or NULL. */
static const char *stem_of(ep_pool *pool, const char *path, const char *const *endings) {
    size_t length = strlen(path);
    for (; *endings; endings++) {
        size_t size = strlen(*endings);
        if (length >= size && strcasecmp(path + length - size, *endings) == 0)
            return ep_format(pool, "%.*s", ep_int((int64_t)(length - size)), path);
    }
    return NULL;
}

static const char *first_file(ep_pool *pool, const char *stem, const char *const *endings) {
    for (; *endings; endings++) {
        const char *path = ep_format(pool, "%s%s", stem, *endings);
        if (is_file(path))
            return path;
    }
    return NULL;
}

static int find_companion(ep_part *part, const char *stem, const char *const *endings,
                          const char *what, const char **path, ep_error *err) {
    *path = first_file(&part->lasting, stem, endings);
    return endings[0] && !*path &&
           ep_fail(err, "%s%s is missing. It names the %s of %s, and must lie beside it", stem,
                   endings[0], what, part->path);
}

static int take_fileset(ep_part *part, const fileset *set, const char *path, const char *stem,
                        ep_error *err) {
    part->format = set->format;
    part->path = path;
    if (set->format == &ep_bgen_format) { /* which can also name its samples itself */
        part->sample_path =
            part->input->sample_names
                ? part->input->sample_names
                : first_file(&part->lasting, stem, (const char *[]){".sample", NULL});
        return 0;
    }
    return find_companion(part, stem, set->samples, "samples", &part->sample_path, err) ||
           find_companion(part, stem, set->markers, "markers", &part->marker_path, err);
}

static int fail_absent(ep_part *part, const char *path, int cause, ep_error *err) {
    static const char *const LONE_FILES[] = {".vcf.gz", ".vcf", ".bcf", ".raw",
                                             ".traw",   ".gz",  NULL};
    if (strstr(path, "://"))
        return ep_fail(err, "cannot read %s: only local files are read. Download it first", path);
    if (strpbrk(path, "*?["))
        return ep_fail(err, "no file matches %s. A pattern needs the files' ending, as in chr*.bed",
                       path);
    ep_error_set(err, EP_FAILED, "cannot read %s: %s", path, strerror(cause));
    const char *meant = first_file(&part->lasting, path, LONE_FILES);
    if (meant)
        ep_error_add(err, ". Did you mean %s?", meant);
    else
        ep_error_add(err, ", and no .bed, .pgen, .bgen, .geno or .ped file has that prefix");
    return 1;
}

/* Sets part->path to the one genotype file with this prefix, if there is one. */
static int locate_prefix(ep_part *part, const char *prefix, ep_error *err) {
    const fileset *found = NULL;
    for (const fileset *set = FILESETS; set < FILESETS_END; set++)
        for (const char *const *ending = set->genotypes; *ending; ending++) {
            const char *path = ep_format(&part->lasting, "%s%s", prefix, *ending);
            if (!is_file(path))
                continue;
            if (found)
                return ep_fail(err,
                               "the prefix %s is ambiguous: both %s and %s exist. Name one of them",
                               prefix, part->path, path);
            found = set;
            part->path = path;
        }
    return found && take_fileset(part, found, part->path, prefix, err);
}

/* A file that stands alone is told by its content. */
static int locate_lone_file(ep_part *part, const char *path, ep_error *err) {
    part->path = path;
    part->format = &ep_vcf_format;
    part->piped = is_pipe(path);
    if (part->piped)
        return 0;
    if (stem_of(&part->lasting, path, (const char *[]){".tped", NULL}))
        return ep_fail(
            err, "%s is in a format that is not read. Convert it with plink2 --make-pgen", path);
    if (stem_of(&part->lasting, path,
                (const char *[]){".bed.gz", ".bed.zst", ".pgen.gz", ".pgen.zst", ".bgen.gz", NULL}))
        return ep_fail(err,
                       "%s is compressed, and this format is read in place. Unpack it first, with "
                       "gunzip or unzstd",
                       path);
    hFILE *file;
    if (ep_hfile_open(&file, path, err))
        return 1;
    htsFormat format;
    char start[6] = {0};
    bool is_bcf = hts_detect_format(file, &format) == 0 && format.format == bcf;
    bool needs_companions = hpeek(file, start, sizeof start - 1) > 0 &&
                            (memcmp(start, "\x6c\x1b", 2) == 0 || strcmp(start, "GENO ") == 0 ||
                             strcmp(start, "TGENO") == 0);
    if (is_bcf || needs_companions) {
        hclose_abruptly(file);
        return needs_companions &&
               ep_fail(err, "%s holds packed genotypes without names. Call it %s", path,
                       start[0] == '\x6c'
                           ? "NAME.bed or NAME.pgen, beside its sample and marker files"
                           : "NAME.geno, beside NAME.ind and NAME.snp");
    }
    EP_SCOPED_LINES ep_lines lines = {0};
    if (ep_lines_adopt(&lines, file, path, err) || ep_lines_next(&lines, err))
        return 1;
    if (!lines.text)
        return ep_fail(err, "%s is empty", path);
    if (ep_beagle_starts(lines.text)) {
        part->format = &ep_beagle_format;
        part->sample_path = part->input->sample_names;
        return 0;
    }
    while (lines.text && strncmp(lines.text, "##fileformat=VCF", 16) != 0 &&
           !strstr(lines.text, "QUAL\tFILTER\tINFO")) {
        if (lines.text[0] != '#') {
            part->format = &ep_text_matrix_format;
            return 0;
        }
        if (ep_lines_next(&lines, err))
            return 1;
    }
    return 0;
}

/* LEA and others write EIGENSTRAT lines with no .ind or .snp. They are read as a text matrix. */
static bool is_bare_matrix(ep_part *part, const fileset *set, const char *stem) {
    return (set->format == &ep_eigensoft_format || set->format == &ep_text_matrix_format) &&
           !first_file(&part->lasting, stem, set->samples) &&
           !first_file(&part->lasting, stem, set->markers);
}

static int locate(ep_part *part, const char *path, ep_error *err) {
    ep_pool *pool = &part->lasting;
    errno = EISDIR;
    if (!is_file(path)) {
        int cause = errno;
        return locate_prefix(part, path, err) ||
               (!part->path && fail_absent(part, path, cause, err));
    }
    for (const fileset *set = FILESETS; set < FILESETS_END; set++) {
        const char *stem = stem_of(pool, path, set->genotypes);
        if (stem)
            return is_bare_matrix(part, set, stem) ? locate_lone_file(part, path, err)
                                                   : take_fileset(part, set, path, stem, err);
    }
    for (const fileset *set = FILESETS; set < FILESETS_END; set++) {
        const char *stem = stem_of(pool, path, set->samples);
        if (stem || (stem = stem_of(pool, path, set->markers)))
            return ep_fail(err,
                           "%s holds no genotypes. Give the genotype file of its set, such as %s%s",
                           path, stem, set->genotypes[0]);
    }
    return locate_lone_file(part, path, err);
}

int ep_part_locate(ep_part *part, const char *path, ep_error *err) {
    if (ep_array_of(path)) {
        part->format = &ep_array_format;
        part->path = path;
        return 0;
    }
    if (locate(part, strcmp(path, "-") == 0 ? "/dev/stdin" : path, err))
        return 1;
    const char *paths[] = {part->path, part->sample_path, part->marker_path};
    for (int k = 0; k < EP_COUNT(paths); k++)
        if (paths[k] && stat(paths[k], &part->found[k]) != 0)
            return ep_fail(err, "cannot read %s: %s", paths[k], strerror(errno));
    return 0;
}

int ep_part_fail_changed(const char *path, ep_error *err) {
    return ep_fail(err, "%s changed while it was being read. Run again once nothing writes to it",
                   path);
}

int ep_part_check_unchanged(const ep_part *part, ep_error *err) {
    const char *paths[] = {part->path, part->sample_path, part->marker_path};
    for (int k = 0; k < EP_COUNT(paths); k++) {
        const struct stat *then = &part->found[k];
        struct stat now;
        if (S_ISREG(then->st_mode) &&
            (stat(paths[k], &now) != 0 || now.st_ino != then->st_ino ||
             now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
             now.st_mtim.tv_nsec != then->st_mtim.tv_nsec))
            return ep_part_fail_changed(paths[k], err);
    }
    return 0;
}

static int add_file(ep_names *files, const char *path, ep_error *err) {
    int64_t number;
    return path && ep_names_intern(files, path, &number, err);
}

int ep_input_files(const ep_input *input, ep_names *files, ep_error *err) {
    for (int p = 0; p < input->path_count; p++) {
        ep_part part = {.input = input};
        int failed = ep_part_locate(&part, input->paths[p], err) ||
                     add_file(files, part.path, err) || add_file(files, part.marker_path, err) ||
                     add_file(files, part.sample_path, err);
        ep_pool_free(&part.lasting);
        if (failed)
            return 1;
    }
    return add_file(files, input->sample_names, err) || add_file(files, input->marker_names, err);
}
