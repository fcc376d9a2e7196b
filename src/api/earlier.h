/* What earlier runs left under this run's prefix. Their records say which files are theirs, so no
 * other program's file is moved. Rank 0 only. */
#ifndef EVENPCA_API_EARLIER_H
#define EVENPCA_API_EARLIER_H

#include "api/session.h"

/* Once all outputs but the record are open. Has the commit keep another command's files that this
 * run would replace, and move away this command's own that would pass for this run's. */
EP_CHECKED int ep_earlier_set_aside(ep_session *session, ep_error *err);

#endif
