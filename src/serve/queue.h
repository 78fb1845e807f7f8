/* The checks that wait and the few that run, first come first served. */
#pragma once

#include <poll.h>

#include "serve/request.h"
#include "serve/sandbox.h"

enum { QUEUE_MOST_WAITING = 32 };

typedef enum { TICKET_WAITING, TICKET_RUNNING, TICKET_ANSWERED, TICKET_REFUSED, TICKET_CUT_SHORT } TicketState;

typedef struct Ticket Ticket;
struct Ticket {
    Request request;
    int client; /* a socket, watched only to see the client leave; or -1 */
    void (*ended)(Ticket *ticket);
    void *owner;

    TicketState state;
    const char *reason; /* if it was refused or cut short */
    char *output;       /* from malloc, and the owner's to free */
    size_t length;

    Ticket *next;
    double deadline;
    pid_t pid;
    int pipe;
};

typedef struct {
    const Sandbox *sandbox;
    uint32_t most_running;
    Ticket *first;
    uint32_t count, running;
} Queue;

/* False if the queue is full. Else `ended` is called once, from queue_wait, and until then the ticket must live. */
bool queue_add(Queue *queue, Ticket *ticket);
/* Moves the checks along, waiting at most `milliseconds` for one of them or for `other` to be readable. */
void queue_wait(Queue *queue, int other, int milliseconds);
