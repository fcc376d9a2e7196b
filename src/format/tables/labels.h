/* Users' tables about samples and groups, matched to the samples of an input. No MPI.
 * Arrays that are filled have one entry per sample, in input order. */
#ifndef EVENPCA_FORMAT_TABLES_LABELS_H
#define EVENPCA_FORMAT_TABLES_LABELS_H

#include "base/log.h"
#include "format/input.h"

/* Fills `group` with indices into `groups`, or -1 for a sample with no label. Groups are interned
 * in the order of their first sample. `column` is a name or a number from 1, or NULL. Without a
 * path, labels come from the input itself: its `column`, or samples->label, or there are none. */
EP_CHECKED int ep_groups_read(const char *path, const char *column, const ep_samples *samples,
                              ep_names *groups, int32_t *group, ep_log *log, ep_error *err);

/* The same for a table of batches. */
EP_CHECKED int ep_batches_read(const char *path, const ep_samples *samples, ep_names *batches,
                               int32_t *batch, ep_log *log, ep_error *err);

/* A weight per sample, as given: finite and not negative, or NAN for a sample that has none. */
EP_CHECKED int ep_weights_read(const char *path, const ep_samples *samples, double *weight,
                               ep_log *log, ep_error *err);

/* A share or head count for each of `groups`, as given: finite and not negative, or NAN for a
 * group that is not listed. A name that is not among `groups` is an error. */
EP_CHECKED int ep_target_read(const char *path, const ep_names *groups, double *share, ep_log *log,
                              ep_error *err);

/* Marks the samples that an option chooses: groups and files between commas, where a file lists
 * samples or groups. */
EP_CHECKED int ep_choice_read(const char *option, const char *text, const ep_samples *samples,
                              const ep_names *groups, const int32_t *group, bool *listed,
                              ep_log *log, ep_error *err);
/* Whether such a text holds anything but files. */
EP_CHECKED int ep_choice_names_groups(const char *text, bool *names_groups, ep_error *err);

#endif
