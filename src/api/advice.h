/* The job that a session's options describe, for plans and for advice after a refusal. */
#ifndef EVENPCA_API_ADVICE_H
#define EVENPCA_API_ADVICE_H

#include "analysis/plan/job.h"
#include "api/session.h"

/* Sets the settings of a job of the command with this bit, and takes the session's resources. */
EP_CHECKED int ep_session_job(const ep_session *session, int command, ep_job *job, ep_error *err);
/* Gives it the sizes of an input that no filter narrows. */
void ep_session_size_job(const ep_session *session, int64_t samples, int64_t markers,
                         int64_t groups, ep_job *job);
/* Gives a job of project the sizes of its --model. */
EP_CHECKED int ep_session_size_model(const ep_session *session, ep_job *job, ep_error *err);

/* Collective, after the run has failed. If a pool refused, adds the --memory that would do. */
void ep_session_advise(ep_session *session, ep_error *err);

#endif
