/* The array is read in place, a short run at a time, and along whichever way lies closer. */
#include "format/genotypes/array.h"

#include "base/memory_inputs.h"
#include "base/sizes.h"

#include <htslib/hts_endian.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

const char *const ep_array_columns[EP_ARRAY_NAMES] = {"FID", "IID", "ID", "CHROM",
                                                      "POS", "A1",  "A2"};

enum { RUN = 512 }; /* a multiple of 4 */
/* What a run of values has been seen to hold. */
enum { OUT_OF_RANGE = 1, FRACTION = 2, TWO = 4, MINUS_ONE = 8 };

/* scikit-allel writes a missing call as -1, bed-reader as -127, and R as INT32_MIN. */
#define INTEGER_READER(name, type, lowest)                                                         \
    static inline uint8_t name(const char *at, int64_t stride, int64_t count, uint8_t *bytes) {    \
        uint8_t seen = 0;                                                                          \
        _Pragma("omp simd reduction(| : seen)") for (int64_t k = 0; k < count; k++) {              \
            type value = *(const type *)(at + k * stride);                                         \
            bool call = (value >= 0) & (value <= 2);                                               \
            bool missing = (value == -1) | (value == -127) | (value == (lowest));                  \
            seen |= (uint8_t)(((call | missing) ? 0 : OUT_OF_RANGE) | (value == 2 ? TWO : 0) |     \
                              (value == -1 ? MINUS_ONE : 0));                                      \
            bytes[k] = call ? (uint8_t)((uint8_t)value * EP_DOSAGE_ONE) : EP_DOSAGE_MISSING;       \
        }                                                                                          \
        return seen;                                                                               \
    }

#define REAL_READER(name, type)                                                                    \
    static uint8_t name(const char *at, int64_t stride, int64_t count, uint8_t *bytes) {           \
        uint8_t seen = 0;                                                                          \
        for (int64_t k = 0; k < count; k++) {                                                      \
            type value = *(const type *)(at + k * stride);                                         \
            bool call = (value >= 0) & (value <= 2);                                               \
            seen |= call || isnan(value) ? 0 : OUT_OF_RANGE;                                       \
            bytes[k] = call ? ep_dosage_byte(value) : EP_DOSAGE_MISSING;                           \
        }                                                                                          \
        return ep_dosages_are_whole(bytes, count) ? seen : seen | FRACTION;                        \
    }

INTEGER_READER(read_int8, int8_t, -1)
INTEGER_READER(read_int16, int16_t, -1)
INTEGER_READER(read_int32, int32_t, INT32_MIN)
INTEGER_READER(read_int64, int64_t, INT32_MIN)
REAL_READER(read_float, float)
REAL_READER(read_double, double)

/* Turns values into the bytes of dosages, and says what it saw. */
static uint8_t read_run(const ep_array *array, const char *at, int64_t stride, int64_t count,
                        uint8_t *bytes) {
    switch (array->element) {
    case EVENPCA_INT16:
        return read_int16(at, stride, count, bytes);
    case EVENPCA_INT32:
        return read_int32(at, stride, count, bytes);
    case EVENPCA_INT64:
        return read_int64(at, stride, count, bytes);
    case EVENPCA_FLOAT:
        return read_float(at, stride, count, bytes);
    case EVENPCA_DOUBLE:
        return read_double(at, stride, count, bytes);
    default:
        break;
    }
    uint8_t seen = read_int8(at, stride, count, bytes);
    bool wrapped = array->element == EVENPCA_UINT8 && memchr(bytes, EP_DOSAGE_MISSING, count);
    return wrapped ? seen | OUT_OF_RANGE : seen;
}

static const char *place(const ep_array *array, int64_t sample, int64_t marker) {
    return array->values + sample * array->sample_stride + marker * array->marker_stride;
}

static bool by_sample(const ep_array *array) {
    return llabs(array->marker_stride) < llabs(array->sample_stride);
}

/* The commonest array has its own loops, which go straight from its bytes to codes. */
static bool is_plain_int8(const ep_array *array) {
    return array->element == EVENPCA_INT8 &&
           (by_sample(array) ? array->marker_stride : array->sample_stride) == 1;
}

static uint8_t survey_int8(const char *at, int64_t count) {
    typedef int8_t lanes __attribute__((vector_size(16)));
    lanes bad = {0}, two = {0}, minus_one = {0};
    for (int64_t k = 0; k < count; k += sizeof(lanes)) {
        lanes values = {0};
        if (count - k >= (int64_t)sizeof values)
            memcpy(&values, at + k, sizeof values);
        else
            memcpy(&values, at + k, count - k);
        bad |= (values > 2) | ((values < -1) & (values != -127));
        two |= values == 2;
        minus_one |= values == -1;
    }
    lanes all = (bad & OUT_OF_RANGE) | (two & TWO) | (minus_one & MINUS_ONE);
    uint8_t seen = 0;
    for (size_t lane = 0; lane < sizeof all; lane++)
        seen |= (uint8_t)all[lane];
    return seen;
}

/* 3 for a missing call. */
static inline uint8_t copies_of(char value) {
    return (uint8_t)value > 2 ? 3 : (uint8_t)value;
}

static void pack_int8(const char *restrict at, int64_t count, uint8_t *restrict record) {
#pragma omp simd
    for (int64_t b = 0; b < count / 4; b++) {
        uint32_t four = le_to_u32((const uint8_t *)at + 4 * b);
        four = (four | four >> 6) & 0x03030303; /* -127 and -1 both become 3 */
        four |= four >> 6;
        record[b] = (uint8_t)(four | four >> 12);
    }
    for (int64_t i = count - count % 4; i < count; i++)
        ep_record_set(record, i, copies_of(at[i]));
    ep_codes_from_copies(record, ep_record_size(count));
}

static void pack_four_rows(const char *restrict at, int64_t stride, int64_t count,
                           uint8_t *restrict bytes) {
#pragma omp simd
    for (int64_t k = 0; k < count; k++)
        bytes[k] =
            (uint8_t)(copies_of(at[k]) + 4 * copies_of(at[stride + k]) +
                      16 * copies_of(at[2 * stride + k]) + 64 * copies_of(at[3 * stride + k]));
    ep_codes_from_copies(bytes, count);
}

static uint8_t survey(const ep_array *array) {
    bool rows = by_sample(array);
    int64_t lines = rows ? array->samples : array->markers;
    int64_t length = rows ? array->markers : array->samples;
    uint8_t seen = 0;
#pragma omp parallel for reduction(| : seen)
    for (int64_t line = 0; line < lines; line++) {
        if (is_plain_int8(array)) {
            seen |= survey_int8(rows ? place(array, line, 0) : place(array, 0, line), length);
            continue;
        }
        uint8_t bytes[RUN];
        for (int64_t k = 0; k < length; k += RUN)
            seen |= read_run(array, rows ? place(array, line, k) : place(array, k, line),
                             rows ? array->marker_stride : array->sample_stride,
                             ep_min(RUN, length - k), bytes);
    }
    return seen;
}

static int fail_range(const ep_part *part, const ep_array *array, ep_error *err) {
    int64_t at = 0;
    uint8_t byte;
    while (at < array->samples * array->markers - 1 &&
           !(read_run(array, place(array, at / array->markers, at % array->markers), 0, 1, &byte) &
             OUT_OF_RANGE))
        at++;
    return ep_fail(err,
                   "%s: the value of sample %lld at marker %lld, counting from 1, is outside 0 to "
                   "2. A missing call is NaN or NA, or among signed integers -1",
                   part->path, (long long)(at / array->markers) + 1,
                   (long long)(at % array->markers) + 1);
}

static int open_array(ep_part *part, ep_error *err) {
    const ep_array *array = ep_array_of(part->path);
    part->state = (void *)array;
    if (part->described)
        return 0;
    uint8_t seen = survey(array);
    part->kind = seen & FRACTION ? EP_DOSAGES : EP_CALLS;
    if (seen & OUT_OF_RANGE)
        return fail_range(part, array, err);
    return (seen & (MINUS_ONE | TWO)) == MINUS_ONE &&
           ep_fail(err,
                   "%s holds -1 and no 2, so -1 may be a genotype or a missing call. Give values "
                   "from 0 to 2, with NaN or NA for a missing call",
                   part->path);
}

static const char *name_at(const ep_array *array, ep_array_names column, int64_t k) {
    return array->named[column] ? array->names[column].at[k] : NULL;
}

static const char *id_at(const ep_array *array, ep_array_names column, int64_t k,
                         ep_short_text *number) {
    if (array->named[column])
        return array->names[column].at[k];
    snprintf(number->text, sizeof number->text, "%lld", (long long)k + 1);
    return number->text;
}

static int add_marker(ep_part *part, const ep_array *array, int64_t j, ep_error *err) {
    ep_short_text number;
    const char *position = name_at(array, EP_ARRAY_POS, j);
    ep_marker marker = {name_at(array, EP_ARRAY_CHROM, j), 0, id_at(array, EP_ARRAY_ID, j, &number),
                        name_at(array, EP_ARRAY_A1, j), name_at(array, EP_ARRAY_A2, j)};
    if (position && *position && !ep_position_parse(position, &marker.position))
        return ep_wrong_call(err, "%s: the position '%.40s' of marker %lld is not a whole number",
                             part->path, position, (long long)j + 1);
    return ep_markers_add(part->catalog, marker, err);
}

int ep_array_name_samples(const char *name, ep_samples *samples, ep_error *err) {
    const ep_array *array = ep_array_of(name);
    samples->path = samples->path ? samples->path : name;
    for (ep_array_names column = 0; column < EP_ARRAY_NAMES; column++) {
        bool of_samples = column <= EP_ARRAY_IID;
        int64_t wanted = of_samples ? array->samples : array->markers;
        if (array->named[column] && array->names[column].count != wanted)
            return ep_wrong_call(err, "%s has %s %s, but %s values of %s are given", name,
                                 ep_count_text(wanted).text, of_samples ? "samples" : "markers",
                                 ep_count_text(array->names[column].count).text,
                                 ep_array_columns[column]);
    }
    ep_short_text number;
    for (int64_t i = 0; i < array->samples; i++)
        if (ep_samples_add(samples, name_at(array, EP_ARRAY_FID, i),
                           id_at(array, EP_ARRAY_IID, i, &number), err))
            return 1;
    return 0;
}

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    const ep_array *array = ep_array_of(part->path);
    part->seekable = true;
    part->markers = array->markers;
    if (ep_array_name_samples(part->path, samples, err))
        return 1;
    for (int64_t j = 0; j < array->markers; j++)
        if (add_marker(part, array, j, err))
            return 1;
    return 0;
}

/* For a whole dosage, or a missing one. */
static inline uint8_t code_of_dosage(uint8_t dosage) {
    return (uint8_t)((dosage < EP_DOSAGE_TWO ? 2 : 0) |
                     (dosage == 0 || dosage == EP_DOSAGE_MISSING));
}

/* One byte of each of up to RUN records, from the rows of the samples that share it. */
static void read_across(const ep_part *part, int64_t byte, int64_t first, int64_t count,
                        uint8_t *bytes) {
    const ep_array *array = part->state;
    if (part->kind == EP_DOSAGES) {
        read_run(array, place(array, byte, first), array->marker_stride, count, bytes);
        return;
    }
    if (is_plain_int8(array) && 4 * byte + 4 <= array->samples) {
        pack_four_rows(place(array, 4 * byte, first), array->sample_stride, count, bytes);
        return;
    }
    uint8_t row[RUN];
    memset(bytes, 0, count);
    for (int64_t i = ep_min(4 * byte + 4, array->samples) - 1; i >= 4 * byte; i--) {
        read_run(array, place(array, i, first), array->marker_stride, count, row);
#pragma omp simd
        for (int64_t k = 0; k < count; k++)
            bytes[k] = (uint8_t)(bytes[k] << 2 | code_of_dosage(row[k]));
    }
}

static void read_along(const ep_part *part, int64_t marker, uint8_t *record) {
    const ep_array *array = part->state;
    if (is_plain_int8(array)) {
        pack_int8(place(array, 0, marker), array->samples, record);
        return;
    }
    uint8_t bytes[RUN];
    for (int64_t i = 0; i < array->samples; i += RUN) {
        int64_t count = ep_min(RUN, array->samples - i);
        read_run(array, place(array, i, marker), array->sample_stride, count, bytes);
        if (part->kind == EP_CALLS)
            ep_records_narrow(bytes, 1, count);
        memcpy(record + ep_record_bytes(part->kind, i), bytes, ep_record_bytes(part->kind, count));
    }
}

static int read_piece(const ep_part *part, int thread, int64_t first, int64_t count,
                      uint8_t *records, ep_error *err) {
    (void)thread, (void)err;
    int64_t size = ep_record_bytes(part->kind, part->samples);
    if (!by_sample(part->state)) {
        for (int64_t j = 0; j < count; j++)
            read_along(part, first + j, records + j * size);
        return 0;
    }
    uint8_t bytes[RUN];
    for (int64_t j = 0; j < count; j += RUN) {
        int64_t run = ep_min(RUN, count - j);
        for (int64_t byte = 0; byte < size; byte++) {
            read_across(part, byte, first + j, run, bytes);
            for (int64_t k = 0; k < run; k++)
                records[(j + k) * size + byte] = bytes[k];
        }
    }
    return 0;
}

static int read_array(ep_part *part, int64_t first, int64_t count, uint8_t *records,
                      ep_error *err) {
    return ep_part_read_in_pieces(part, read_piece, omp_get_max_threads(), first, count, records,
                                  err);
}

const ep_genotype_format ep_array_format = {"array", describe, open_array, read_array, NULL};
