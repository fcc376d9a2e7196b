#include "base/resident.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* A line such as "VmRSS:  1234 kB"; 0 if there is none. */
static int64_t status_bytes(const char *key) {
    char line[256];
    int64_t kibibytes = 0;
    FILE *file = fopen("/proc/self/status", "r");
    while (file && kibibytes == 0 && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoll(line + strlen(key), NULL, 10);
    if (file)
        fclose(file);
    return 1024 * kibibytes;
}

int64_t ep_resident_bytes(void) {
    return status_bytes("VmRSS:");
}

int64_t ep_peak_resident_bytes(void) {
    return status_bytes("VmHWM:");
}

double ep_address_space_left(void) {
    struct rlimit all, data;
    double left = INFINITY;
    if (getrlimit(RLIMIT_AS, &all) == 0 && all.rlim_cur != RLIM_INFINITY)
        left = (double)all.rlim_cur - (double)status_bytes("VmSize:");
    if (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur != RLIM_INFINITY)
        left = fmin(left, (double)data.rlim_cur - (double)status_bytes("VmData:"));
    return left;
}
