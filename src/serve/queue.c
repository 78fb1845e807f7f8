#include "serve/queue.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum { LONGEST_WAIT_S = 20, LONGEST_RUN_S = 15, OUTPUT_LIMIT = 2 << 20, READ_SIZE = 32 << 10 };

bool queue_add(Queue *queue, Ticket *ticket)
{
    if (queue->count >= queue->most_running + QUEUE_MOST_WAITING)
        return false;
    Ticket **last = &queue->first;
    while (*last)
        last = &(*last)->next;
    *last = ticket;
    ticket->deadline = clock_now() + LONGEST_WAIT_S;
    queue->count++;
    return true;
}

static void finish(Queue *queue, Ticket *ticket, TicketState state, const char *reason)
{
    if (ticket->state == TICKET_RUNNING) {
        if (ticket->pid)
            sandbox_kill(ticket->pid);
        close(ticket->pipe);
        queue->running--;
    }
    Ticket **place = &queue->first;
    while (*place != ticket)
        place = &(*place)->next;
    *place = ticket->next;
    queue->count--;
    ticket->state = state;
    ticket->reason = reason;
    ticket->ended(ticket);
}

static void start_waiting(Queue *queue)
{
    for (Ticket *ticket = queue->first, *next; ticket && queue->running < queue->most_running; ticket = next) {
        next = ticket->next;
        if (ticket->state != TICKET_WAITING)
            continue;
        ticket->pid = sandbox_start(queue->sandbox, &ticket->request.arguments, ticket->request.source, &ticket->pipe);
        if (ticket->pid < 0) {
            finish(queue, ticket, TICKET_REFUSED, "the server cannot start a check just now");
            continue;
        }
        ticket->state = TICKET_RUNNING;
        ticket->deadline = clock_now() + LONGEST_RUN_S;
        queue->running++;
    }
}

static void read_output(Queue *queue, Ticket *ticket)
{
    char *grown = realloc(ticket->output, ticket->length + READ_SIZE);
    if (!grown) {
        finish(queue, ticket, TICKET_REFUSED, "the server is out of memory");
        return;
    }
    ticket->output = grown;
    ssize_t got = read(ticket->pipe, grown + ticket->length, READ_SIZE);
    ticket->length += got > 0 ? (size_t)got : 0;
    if (ticket->length > OUTPUT_LIMIT)
        finish(queue, ticket, TICKET_CUT_SHORT, "the report is larger than the playground allows");
    else if (got == 0 || (got < 0 && errno != EINTR))
        finish(queue, ticket, TICKET_ANSWERED, nullptr);
}

/* The server adopts the workers of a check that it kills, so this reaps those too. */
static void reap(Queue *queue)
{
    for (pid_t pid; (pid = waitpid(-1, nullptr, WNOHANG)) > 0;)
        for (Ticket *ticket = queue->first; ticket; ticket = ticket->next)
            ticket->pid = ticket->pid == pid ? 0 : ticket->pid;
}

void queue_wait(Queue *queue, int other, int milliseconds)
{
    uint32_t before = queue->count;
    start_waiting(queue);
    struct pollfd watched[1 + 2 * queue->count], *pair = watched + 1;
    watched[0] = (struct pollfd){.fd = other, .events = POLLIN};
    for (Ticket *ticket = queue->first; ticket; ticket = ticket->next, pair += 2) {
        pair[0] = (struct pollfd){.fd = ticket->client, .events = POLLRDHUP};
        pair[1] = (struct pollfd){.fd = ticket->state == TICKET_RUNNING ? ticket->pipe : -1, .events = POLLIN};
    }
    poll(watched, COUNT_OF(watched), queue->count == before ? milliseconds : 0);
    pair = watched + 1;
    for (Ticket *ticket = queue->first, *next; ticket; ticket = next, pair += 2) {
        next = ticket->next;
        bool late = clock_now() > ticket->deadline;
        if (pair[0].revents)
            finish(queue, ticket, TICKET_REFUSED, "the client closed its connection");
        else if (late && ticket->state == TICKET_WAITING)
            finish(queue, ticket, TICKET_REFUSED, "the server is busy; try again in a moment");
        else if (late)
            finish(queue, ticket, TICKET_CUT_SHORT, "the check took longer than the playground allows");
        else if (pair[1].revents)
            read_output(queue, ticket);
    }
    reap(queue);
}
