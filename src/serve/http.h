/* The web server. It has one thread, which never waits for a client or for a check. */
#pragma once

#include "serve/queue.h"
#include "serve/site.h"

typedef struct {
    int socket;    /* bound and listening */
    Strings hosts; /* the names that a Host header may give, without a port */
    Site site;
    Queue queue;
} Service;

/* Returns only if the server cannot start, with the reason. */
const char *http_serve(Service *service);
