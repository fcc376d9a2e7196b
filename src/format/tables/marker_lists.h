/* Users' lists of markers and of regions, matched to the markers of an input. No MPI.
 * `listed` has one entry per marker, and is filled whole. */
#ifndef EVENPCA_FORMAT_TABLES_MARKER_LISTS_H
#define EVENPCA_FORMAT_TABLES_MARKER_LISTS_H

#include "base/log.h"
#include "format/input.h"

/* Marks the markers whose ID the file names, as for --extract and --exclude. An empty list is
 * noted; one whose IDs all match nothing is an error. */
EP_CHECKED int ep_marker_list_read(const char *path, const ep_markers *markers, bool *listed,
                                   ep_log *log, ep_error *err);

/* Marks the markers inside the file's regions, as for --exclude-regions: chromosome, start and end,
 * counted from 1 with both ends included. A UCSC .bed counts from 0 and leaves the end out. */
EP_CHECKED int ep_region_list_read(const char *path, const ep_markers *markers, ep_species species,
                                   bool *listed, ep_log *log, ep_error *err);

/* Marks the markers on the chromosomes of a list such as "1-4,22,X" or "all", as for --chr. A name
 * that the input lacks is noted; a list that selects nothing is an error. */
EP_CHECKED int ep_chromosome_list_read(const char *text, const ep_markers *markers,
                                       ep_species species, bool *listed, ep_log *log,
                                       ep_error *err);
/* Adds sentences on the chromosomes that are not autosomes: how many markers each has `dropped`,
 * why, and how to keep them. Adds nothing if none has. */
void ep_chromosomes_explain(const ep_markers *markers, ep_species species, const int64_t *dropped,
                            ep_error *text);

#endif
