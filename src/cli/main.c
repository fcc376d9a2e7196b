#include "base/sizes.h"
#include "cli/launch.h"
#include "cli/progress.h"
#include "cli/session.h"
#include "cli/world.h"
#include "evenpca/version.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef enum { RUN, HELP, VERSION, NOTHING } action;

typedef struct {
    action action;
    const ep_command *command; /* NULL if none is named */
} request;

static bool is_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static int unknown_command(const char *name, ep_error *err) {
    ep_error_set(err, EP_WRONG_CALL, "there is no command \"%s\"", name);
    for (const ep_command *const *command = ep_commands; *command; command++)
        if (ep_nearest_name(name, &(*command)->name, 1)) {
            ep_error_add(err, ". Did you mean %s?", (*command)->name);
            return 1;
        }
    ep_error_add(err, ". See evenpca --help");
    return 1;
}

static int read_request(request *asked, int argc, char **argv, ep_error *err) {
    if (argc < 2 || strcmp(argv[1], "--version") == 0) {
        *asked = (request){.action = argc < 2 ? NOTHING : VERSION};
        return 0;
    }
    bool help = is_help(argv[1]) || strcmp(argv[1], "help") == 0;
    const char *name = argv[1 + help];
    for (int i = 2; i < argc; i++)
        help = help || is_help(argv[i]);
    *asked = (request){help ? HELP : RUN, name ? ep_command_find(name) : NULL};
    return name && !asked->command && unknown_command(name, err);
}

/* Collective. */
static int compare_requests(const request *asked, const ep_comm *world, ep_error *err) {
    static const char *const actions[] = {"a run", "--help", "--version", "no arguments"};
    const char *phrases[] = {"evenpca " EP_VERSION, actions[asked->action],
                             asked->command ? asked->command->name : "no command"};
    return ep_launch_compare(world, phrases, EP_COUNT(phrases), err);
}

/* Collective. */
static int dispatch(int argc, char **argv, const ep_launch *launch, const ep_comm *world,
                    ep_error *err) {
    request asked;
    if (ep_comm_agree(world, read_request(&asked, argc, argv, err), err) ||
        compare_requests(&asked, world, err))
        return 1;
    if (asked.action == RUN)
        return ep_launch_check(launch, world, err) ||
               ep_session_run(asked.command, world, argc - 2, argv + 2, err);
    if (world->rank == 0 && asked.action == VERSION)
        puts("evenpca " EP_VERSION);
    else if (world->rank == 0)
        ep_help_print(asked.action == HELP ? stdout : stderr, asked.command);
    return asked.action == NOTHING && ep_wrong_call(err, "name a command");
}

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

static int flush_stdout(ep_error *err) {
    int cause = ep_flush_cause(stdout);
    return cause && ep_fail(err, "cannot write to standard output: %s", strerror(cause));
}

int main(int argc, char **argv) {
    occupy_standard_streams();
    ep_launch launch = ep_launch_prepare();
    allow_many_files();
    ep_log log;
    ep_comm world = ep_world_start(&log);
    ep_progress progress = {0};
    ep_log_init(&log, &(ep_listener){.say = ep_progress_show, .context = &progress});
    log.silent = world.rank != 0;
    log.whole_process = true;

    ep_error err = {0};
    int failed = dispatch(argc, argv, &launch, &world, &err) ||
                 ep_comm_agree(&world, flush_stdout(&err), &err);
    if (failed && world.rank == 0) {
        ep_progress_clear(&progress);
        fprintf(stderr, "evenpca: error: %s\n", err.message);
    }
    ep_log_free(&log);
    ep_world_finish();
    return (int)(failed ? err.status : EP_OK);
}
