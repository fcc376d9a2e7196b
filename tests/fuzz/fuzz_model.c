/* The input is a model. It is read as it is, and again with its length and checksum made right,
 * which a fuzzer would never find. A model that is accepted must survive writing and reading. */
#include "files.h"
#include "format/model.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { LENGTH_AT = 24 };

static void check_round_trip(ep_pool *pool, const ep_model *model, size_t size) {
    EP_CLEANUP(ep_model_free) ep_model again = {0};
    ep_error err;
    char *bytes = NULL;
    size_t written;
    FILE *stream = open_memstream(&bytes, &written);
    ep_model_write(model, stream);
    fclose(stream);
    const char *path = fuzz_file(pool, "b.model", (const uint8_t *)bytes, written);
    free(bytes);
    if (written != size || ep_model_read(&again, path, &err))
        abort();
}

static void read_model(ep_pool *pool, const uint8_t *data, size_t size) {
    EP_CLEANUP(ep_model_free) ep_model model = {0};
    ep_error err;
    if (!ep_model_read(&model, fuzz_file(pool, "a.model", data, size), &err))
        check_round_trip(pool, &model, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EP_SCOPED ep_pool pool = {0};
    uint64_t length = size;
    read_model(&pool, data, size);
    if (size < LENGTH_AT + sizeof length + sizeof(uint32_t))
        return 0;
    uint8_t *sealed = memcpy(ep_alloc(&pool, (int64_t)size, 1), data, size);
    memcpy(sealed + LENGTH_AT, &length, sizeof length);
    uint32_t checksum = (uint32_t)crc32_z(0, sealed, size - sizeof checksum);
    memcpy(sealed + size - sizeof checksum, &checksum, sizeof checksum);
    read_model(&pool, sealed, size);
    return 0;
}
