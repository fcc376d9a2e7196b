#include "api/compare.h"
#include "api/host.h"
#include "api/session.h"
#include "base/sizes.h"
#include "base/version.h"

#include <stdlib.h>

_Static_assert((int)EP_FAILED == (int)EVENPCA_FAILED &&
                   (int)EP_WRONG_CALL == (int)EVENPCA_WRONG_CALL &&
                   (int)EP_CANCELLED == (int)EVENPCA_CANCELLED,
               "a status is handed on as it is");

/* Collective. */
static int compare_requests(const evenpca_run *run, const ep_comm *world, ep_error *err) {
    static const char *const actions[] = {"a run", "--help", "--version", "no arguments"};
    const char *phrases[] = {"evenpca " EP_VERSION, actions[run->action],
                             run->command ? run->command->name : "no command"};
    return ep_ranks_compare(world, phrases, EP_COUNT(phrases), err);
}

static int describe_program(const evenpca_run *run, evenpca_result *result, ep_error *err) {
    size_t size;
    FILE *stream = open_memstream(&result->summary, &size);
    if (!stream)
        return ep_fail(err, "out of memory");
    if (run->action == EP_ACTION_VERSION)
        fputs("evenpca " EP_VERSION "\n", stream);
    else
        ep_help_print(stream, run->command);
    fclose(stream);
    return 0;
}

/* Collective. */
static int dispatch(evenpca_run *run, evenpca_result *result, const ep_comm *world, ep_error *err) {
    *err = run->mistake;
    if (ep_comm_agree(world, err->status != EP_OK, err) || compare_requests(run, world, err))
        return 1;
    if (run->action == EP_ACTION_RUN)
        return ep_session_run(run, world, result, err);
    return ep_comm_agree(world, world->rank == 0 && describe_program(run, result, err), err) ||
           (run->action == EP_ACTION_NONE && ep_wrong_call(err, "name a command"));
}

evenpca_result *evenpca_run_execute(evenpca_run *run) {
    evenpca_result *result = run ? calloc(1, sizeof *result) : NULL;
    if (!result)
        return NULL;
    ep_host host;
    ep_listener listener = ep_host_enter(&host, run->listener, &run->given.inputs);
    ep_log log;
    ep_log_init(&log, &listener);
    ep_comm callers =
        run->comm == EP_NO_HANDLE ? ep_comm_alone(&log) : ep_comm_wrap(run->comm, &log);
    /* A communicator of its own keeps the run's messages apart from the caller's. */
    ep_comm world = ep_comm_split(&callers, 0);
    log.silent = world.rank != 0;
    log.whole_process = run->is_program;

    ep_error err;
    if (dispatch(run, result, &world, &err)) {
        /* Callers on the way up may have explained a cancellation as something else. */
        int32_t cancelled = log.cancelled;
        ep_comm_reduce(&world, &cancelled, 1, EP_INT32, EP_MAX);
        if (cancelled)
            ep_error_set(&err, EP_CANCELLED, "the run was cancelled");
        result->error = err;
    }
    if (!run->is_program)
        ep_result_drop_flags(result);
    ep_comm_free(&world);
    ep_log_free(&log);
    ep_host_leave(&host);
    return result;
}
