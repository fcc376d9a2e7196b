/* How to solve the replicates. No communication, so a plan can ask too. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_SENSITIVITY_COST_H
#define EVENPCA_ANALYSIS_SENSITIVITY_SENSITIVITY_COST_H

#include "analysis/plan/job.h"
#include "solver/teams.h"

/* Takes the quickest way that fits `room`; if none does, the smallest, whose `bytes` then exceed
 * it. Sets all of the teams' settings but the marks in `shared`. */
ep_sensitivity_cost ep_plan_teams(const ep_job *job, double room, ep_team_settings *teams);

/* Sets the job's `draw` and `drawn` to what these weights will give. */
void ep_expect_draws(ep_job *job, const ep_weights *weights);

#endif
