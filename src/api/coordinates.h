/* What the commands that start from a table of coordinates share. */
#ifndef EVENPCA_API_COORDINATES_H
#define EVENPCA_API_COORDINATES_H

#include "api/session.h"
#include "format/tables/coordinates.h"

/* Rank 0. Reads the session's table, records its counts, and begins the summary. */
EP_CHECKED int ep_session_coordinates(ep_session *session, ep_coordinates *table, ep_error *err);

#endif
