/* The program, which is a caller of evenpca.h like any other. */
#include "cli/launch.h"
#include "cli/progress.h"
#include "cli/world.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A closed standard stream would lend its number to the next file opened, and text meant for the
 * stream would land there. Writing to these stand-ins fails. */
static void occupy_standard_streams(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

/* Outputs stay open until the commit, and a command may write one for each group. */
static void allow_many_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* Rank 0. Returns the exit status. */
static int show(const evenpca_result *result) {
    evenpca_status status = evenpca_result_status(result);
    FILE *stream = status == EVENPCA_OK ? stdout : stderr;
    bool shown = fputs(evenpca_result_summary(result), stream) >= 0 && fflush(stream) == 0;
    if (status != EVENPCA_OK)
        fprintf(stderr, "evenpca: error: %s\n", evenpca_result_error(result));
    else if (!shown)
        fprintf(stderr, "evenpca: error: cannot write to standard output: %s\n", strerror(errno));
    return status == EVENPCA_OK && !shown ? EVENPCA_FAILED : (int)status;
}

static int run_command(int argc, char **argv, ep_world world) {
    ep_progress progress = {0};
    evenpca_run *run = evenpca_run_from_command_line(argc, argv);
    ep_world_share(run);
    evenpca_run_set_callbacks(run, ep_progress_show, NULL, &progress);
    evenpca_result *result = evenpca_run_execute(run);
    ep_progress_clear(&progress);
    int status = world.rank == 0 ? show(result) : (int)evenpca_result_status(result);
    evenpca_result_free(result);
    evenpca_run_free(run);
    return status;
}

int main(int argc, char **argv) {
    occupy_standard_streams();
    ep_launch launch = ep_launch_prepare();
    ep_world world = ep_world_start();
    allow_many_files();
    int status = ep_launch_refuses(&launch, world.size, argc, argv)
                     ? EVENPCA_FAILED
                     : run_command(argc, argv, world);
    ep_world_finish();
    return status;
}
