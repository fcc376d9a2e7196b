#ifndef EVENPCA_VERSION_H
#define EVENPCA_VERSION_H

#define EP_VERSION "0.2.0"

#endif
