/* The structs below are the file's bytes, so they must never change within a version. */
#include "format/model.h"

#include "base/memory_inputs.h"
#include "base/sizes.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#define MAGIC "evenpca model\r\n\x1a"

enum { MOST_AXES = 1 << 16, TEXTS = 4, CHUNK = 1 << 16 };
enum { SCALE_RULES = 3, TARGETS = 4, NOISE_RULES = 3 };

typedef struct {
    char magic[16];
    uint32_t version, axes;
    uint64_t bytes, markers, input_markers, members;
    uint32_t groups;
    uint8_t scale_rule, target, noise_rule;
    uint8_t personal; /* always 0 in version 1 */
    double trace, noise_edge, radius, spread, noise, heterozygosity;
} file_header;

typedef struct {
    double eigenvalue, between_share, effective_samples, score_squares, score_by_position;
    uint64_t above_noise;
} file_axis;

_Static_assert(sizeof(file_header) == 112 && sizeof(file_axis) == 48, "the layout has no padding");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is little-endian");

static int64_t number_bytes(const ep_model *model) {
    return model->markers * (EP_MODEL_LOADINGS + model->axes) * (int64_t)sizeof(float);
}

/* Everything but the markers' texts. */
static int64_t fixed_bytes(const ep_model *model) {
    return (int64_t)(sizeof(file_header) + model->axes * sizeof(file_axis) +
                     model->markers * sizeof(int64_t) + sizeof(uint32_t)) +
           number_bytes(model);
}

/* Gathers small pieces, since the checksum is slow on them. */
typedef struct {
    FILE *stream;
    uLong checksum;
    size_t held;
    Bytef chunk[CHUNK];
} writer;

static void pass_on(writer *out, const void *bytes, size_t size) {
    out->checksum = crc32_z(out->checksum, bytes, size);
    fwrite(bytes, 1, size, out->stream);
}

static void put(writer *out, const void *bytes, size_t size) {
    if (out->held + size > CHUNK) {
        pass_on(out, out->chunk, out->held);
        out->held = 0;
    }
    if (size > CHUNK) {
        pass_on(out, bytes, size);
        return;
    }
    memcpy(out->chunk + out->held, bytes, size);
    out->held += size;
}

static file_header header_of(const ep_model *model) {
    file_header header = {.version = EP_MODEL_VERSION,
                          .axes = (uint32_t)model->axes,
                          .bytes = fixed_bytes(model) + TEXTS * model->markers,
                          .markers = model->markers,
                          .input_markers = model->input_markers,
                          .members = model->members,
                          .groups = (uint32_t)model->groups,
                          .scale_rule = (uint8_t)model->scale_rule,
                          .target = (uint8_t)model->target,
                          .noise_rule = (uint8_t)model->noise_rule,
                          .personal = model->personal,
                          .trace = model->trace,
                          .noise_edge = model->noise_edge,
                          .radius = model->scale.radius,
                          .spread = model->scale.spread,
                          .noise = model->scale.noise,
                          .heterozygosity = model->scale.heterozygosity};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    for (const ep_model_marker *at = model->marker; at < model->marker + model->markers; at++)
        header.bytes +=
            strlen(at->chromosome) + strlen(at->id) + strlen(at->counted) + strlen(at->other);
    return header;
}

void ep_model_write(const ep_model *model, FILE *stream) {
    writer out = {.stream = stream};
    file_header header = header_of(model);
    put(&out, &header, sizeof header);
    for (const ep_model_axis *at = model->axis; at < model->axis + model->axes; at++) {
        file_axis axis = {at->eigenvalue,    at->between_share,     at->effective_samples,
                          at->score_squares, at->score_by_position, at->above_noise};
        put(&out, &axis, sizeof axis);
    }
    for (int64_t j = 0; j < model->markers; j++)
        put(&out, &model->marker[j].position, sizeof(int64_t));
    put(&out, model->numbers, number_bytes(model));
    for (const ep_model_marker *at = model->marker; at < model->marker + model->markers; at++) {
        const char *texts[TEXTS] = {at->chromosome, at->id, at->counted, at->other};
        for (int t = 0; t < TEXTS; t++)
            put(&out, texts[t], strlen(texts[t]) + 1);
    }
    pass_on(&out, out.chunk, out.held);
    fwrite(&(uint32_t){(uint32_t)out.checksum}, sizeof(uint32_t), 1, stream);
}

static int damaged(const char *path, const char *cause, ep_error *err) {
    return ep_fail(err, "%s: the model is damaged: %s. Copy it again, or repeat the pca run", path,
                   cause);
}

static int read_header(FILE *stream, const char *path, file_header *header, ep_error *err) {
    size_t got = fread(header, 1, sizeof *header, stream);
    if (ferror(stream))
        return ep_fail(err, "%s: %s", path, strerror(errno));
    if (got == 0)
        return damaged(path, "it is empty", err);
    if (memcmp(header->magic, MAGIC, ep_min((int64_t)got, sizeof header->magic)) != 0)
        return ep_fail(err,
                       "%s: this is not an evenpca model, or its start is damaged. --model takes "
                       "the PREFIX.model that `evenpca pca` wrote",
                       path);
    if (got >= offsetof(file_header, axes) && header->version > EP_MODEL_VERSION)
        return ep_fail(err,
                       "%s: the model has format version %u, and this program reads up to version "
                       "%d. It needs a newer evenpca",
                       path, header->version, EP_MODEL_VERSION);
    return got < sizeof *header && damaged(path, "it is cut short", err);
}

/* Sets *body to all that follows the header. Memory follows what is there, not what is claimed. */
static int read_body(FILE *stream, const char *path, const file_header *header, ep_pool *pool,
                     char **body, ep_error *err) {
    uint64_t size = 0;
    while (!feof(stream) && sizeof *header + size <= header->bytes) {
        size_t step = ep_max(CHUNK, (int64_t)size);
        *body = ep_grow(pool, *body, (int64_t)(size + step), 1);
        if (!*body)
            return ep_pool_check(pool, err);
        size += fread(*body + size, 1, step, stream);
        if (ferror(stream))
            return ep_fail(err, "%s: %s", path, strerror(errno));
    }
    uint32_t stored;
    if (sizeof *header + size > header->bytes)
        return damaged(path, "it is longer than its header says", err);
    if (sizeof *header + size < header->bytes || size < sizeof stored)
        return damaged(path, "it is cut short", err);
    memcpy(&stored, *body + size - sizeof stored, sizeof stored);
    uLong checksum = crc32_z(0, (const Bytef *)header, sizeof *header);
    checksum = crc32_z(checksum, (const Bytef *)*body, size - sizeof stored);
    return checksum != stored && damaged(path, "its checksum does not match", err);
}

static bool is_size(double value) {
    return isfinite(value) && value >= 0;
}

/* Version 1 kept every axis, however few the members. */
static bool is_personal(const file_header *header) {
    return header->version == 1 ? header->axes > header->members / EP_MEMBERS_PER_AXIS
                                : header->personal;
}

static bool take_header(ep_model *model, const file_header *header) {
    if (header->version < 1 || (header->version == 1 && header->axes < 1) ||
        header->axes > MOST_AXES || header->personal > 1 || header->markers < 1 ||
        header->markers < header->axes || header->markers > INT32_MAX ||
        header->input_markers > INT64_MAX || header->members > INT32_MAX)
        return false;
    *model =
        (ep_model){.axes = header->axes,
                   .markers = (int64_t)header->markers,
                   .input_markers = (int64_t)header->input_markers,
                   .members = (int64_t)header->members,
                   .groups = header->groups,
                   .personal = is_personal(header),
                   .scale_rule = header->scale_rule,
                   .target = header->target,
                   .noise_rule = header->noise_rule,
                   .trace = header->trace,
                   .noise_edge = header->noise_edge,
                   .scale = {header->radius, header->spread, header->noise, header->heterozygosity},
                   .pool = model->pool};
    return fixed_bytes(model) + TEXTS * model->markers <= (int64_t)header->bytes &&
           model->scale_rule < SCALE_RULES && model->target < TARGETS &&
           model->noise_rule < NOISE_RULES && isfinite(header->trace) && is_size(header->radius) &&
           header->radius > 0 && is_size(header->spread) && is_size(header->noise) &&
           is_size(header->heterozygosity);
}

static bool take_axes(ep_model *model, const file_axis *axis) {
    bool sound = true;
    for (int64_t a = 0; a < model->axes; a++, axis++) {
        model->axis[a] =
            (ep_model_axis){axis->eigenvalue,    axis->between_share,     axis->effective_samples,
                            axis->score_squares, axis->score_by_position, axis->above_noise != 0};
        sound &= is_size(axis->eigenvalue) && is_size(axis->score_squares) &&
                 isfinite(axis->score_by_position);
    }
    return sound;
}

static bool numbers_are_sound(const ep_model *model) {
    bool sound = true;
    for (int64_t j = 0; j < model->markers; j++) {
        const float *row = ep_model_row(model, j);
        sound &= row[EP_MODEL_MEAN] >= 0 && row[EP_MODEL_MEAN] <= 2 && row[EP_MODEL_SCALE] > 0;
        for (int64_t i = 0; i < EP_MODEL_LOADINGS + model->axes; i++)
            sound &= isfinite(row[i]) != 0;
    }
    return sound;
}

static bool take_markers(ep_model *model, const int64_t *position, const char *text,
                         const char *end) {
    for (int64_t j = 0; j < model->markers; j++) {
        const char *texts[TEXTS];
        for (int t = 0; t < TEXTS; t++) {
            const char *zero = memchr(text, 0, end - text);
            if (!zero)
                return false;
            texts[t] = text;
            text = zero + 1;
        }
        model->marker[j] = (ep_model_marker){texts[0], texts[1], texts[2], texts[3], position[j]};
    }
    return text == end;
}

/* The numbers and the texts stay where they were read. */
static int take_model(ep_model *model, const char *path, const file_header *header, char *body,
                      ep_error *err) {
    if (!take_header(model, header))
        return damaged(path, "its header holds an impossible value", err);
    model->axis = ep_alloc(&model->pool, model->axes, sizeof *model->axis);
    model->marker = ep_alloc(&model->pool, model->markers, sizeof *model->marker);
    if (ep_pool_check(&model->pool, err))
        return 1;
    char *positions = body + model->axes * sizeof(file_axis);
    char *numbers = positions + model->markers * sizeof(int64_t);
    const char *end = body + header->bytes - sizeof *header - sizeof(uint32_t);
    model->numbers = (float *)numbers;
    if (!take_axes(model, (const file_axis *)body) || !numbers_are_sound(model))
        return damaged(path, "it holds an impossible number", err);
    return !take_markers(model, (const int64_t *)positions, numbers + number_bytes(model), end) &&
           damaged(path, "its markers' names do not fit their number", err);
}

int ep_model_read(ep_model *model, const char *path, ep_error *err) {
    FILE *stream = fopen(ep_path_of(path), "rb");
    if (!stream)
        return ep_fail(err, "%s: %s", path, strerror(errno));
    file_header header;
    char *body = NULL;
    int failed = read_header(stream, path, &header, err) ||
                 read_body(stream, path, &header, &model->pool, &body, err);
    fclose(stream);
    return failed || take_model(model, path, &header, body, err);
}

int ep_model_read_header(ep_model *model, const char *path, ep_error *err) {
    FILE *stream = fopen(ep_path_of(path), "rb");
    if (!stream)
        return ep_fail(err, "%s: %s", path, strerror(errno));
    file_header header;
    int failed = read_header(stream, path, &header, err);
    fclose(stream);
    return failed || (!take_header(model, &header) &&
                      damaged(path, "its header holds an impossible value", err));
}

int ep_model_check_use(const ep_model *model, const char *path, ep_log *log, ep_error *err) {
    if (model->axes == 0)
        return ep_fail(err,
                       "%s holds only allele frequencies, so no sample can be placed on it. Its "
                       "axes were left out, because they would reveal the calls of its %s members. "
                       "For private use, repeat the pca run with --model-axes all",
                       path, ep_count_text(model->members).text);
    if (model->personal)
        ep_log_note(log,
                    "%s holds personal data: its members' calls may be rebuilt from it, so guard "
                    "it as you would their genotypes.",
                    path);
    return 0;
}

void ep_model_free(ep_model *model) {
    ep_pool_free(&model->pool);
    *model = (ep_model){0};
}
