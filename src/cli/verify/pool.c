#include "cli/verify/pool.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { TICK_MS = 50 };

/* Goes before each JSON text that a worker sends. */
typedef struct {
    uint64_t length;
    double seconds;
    uint64_t is_final;
} Header;

typedef struct {
    pid_t pid;
    int socket;
    uint32_t task;
    double deadline; /* or 0 */
    char *message;   /* its last for this task, or nullptr. Most checkpoints are never needed, so it is parsed late. */
    size_t length;
} Worker;

typedef struct {
    const Pool *pool;
    Arena arena;
    VEC(Worker) workers; /* each is busy */
    TaskResult *results;
    bool *begun, *ended;
    uint32_t next; /* the first task that any worker may begin, or the count */
    uint32_t delivered;
} Foreman;

static bool send_all(int socket, const void *data, size_t length)
{
    for (const char *bytes = data; length;) {
        ssize_t sent = send(socket, bytes, length, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += sent > 0 ? sent : 0;
        length -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t length)
{
    for (char *bytes = data; length;) {
        ssize_t got = recv(socket, bytes, length, MSG_WAITALL);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        bytes += got > 0 ? got : 0;
        length -= got > 0 ? (size_t)got : 0;
    }
    return true;
}

static void send_result(const Link *link, const json_t *result, double seconds, bool is_final)
{
    char *text = json_dumps(result, JSON_COMPACT);
    if (!text)
        abort();
    Header header = {strlen(text), seconds, is_final};
    char *message = realloc(text, sizeof header + header.length); /* in one piece, it wakes the reader once */
    if (!message)
        abort();
    memmove(message + sizeof header, message, header.length);
    memcpy(message, &header, sizeof header);
    if (!send_all(link->socket, message, sizeof header + header.length))
        _exit(EXIT_FAILURE);
    free(message);
}

void pool_checkpoint(Link *link, const json_t *result, double seconds)
{
    send_result(link, result, seconds, false);
}

static void end_own_group(int number)
{
    (void)number;
    kill(0, SIGKILL);
}

/* A worker leads a process group, which holds the compilers that it starts, and takes that group down when its
 * parent dies. So Ctrl-C, or any other end of the main process, needs no handler there. */
[[noreturn]] static void run_worker(const Pool *pool, pid_t parent, int socket, uint32_t task)
{
    sigset_t none;
    sigemptyset(&none);
    if (setpgid(0, 0) != 0)
        _exit(EXIT_FAILURE);
    signal(SIGTERM, end_own_group);
    signal(SIGTTOU, SIG_IGN);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    Link link = {socket};
    do {
        json_t *result = pool->work(pool->context, task, &link);
        fflush(stderr);
        send_result(&link, result, 0, true);
        json_decref(result);
    } while (pool->count > 1 && receive_all(socket, &task, sizeof task));
    _exit(EXIT_SUCCESS);
}

static bool is_reserved(const Foreman *foreman, uint32_t task)
{
    const Pool *pool = foreman->pool;
    return task < pool->count && pool->follows && pool->follows[task] && !foreman->ended[task - 1];
}

static void find_next(Foreman *foreman)
{
    foreman->next = foreman->delivered;
    while (foreman->next < foreman->pool->count &&
           (foreman->begun[foreman->next] || is_reserved(foreman, foreman->next)))
        foreman->next++;
}

static void begin_task(Foreman *foreman, Worker *worker, uint32_t task)
{
    worker->task = task;
    foreman->begun[task] = true;
    find_next(foreman);
    worker->deadline = foreman->pool->seconds ? clock_now() + foreman->pool->seconds : 0;
}

static bool start_worker(Foreman *foreman)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return false;
    fflush(nullptr);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        close(sockets[0]);
        VEC_EACH (other, foreman->workers)
            close(other->socket);
        run_worker(foreman->pool, parent, sockets[1], foreman->next);
    }
    close(sockets[1]);
    if (pid < 0) {
        close(sockets[0]);
        return false;
    }
    Worker worker = {.pid = pid, .socket = sockets[0]};
    begin_task(foreman, &worker, foreman->next);
    VEC_PUSH(&foreman->arena, foreman->workers, worker);
    return true;
}

static bool take_spare(atomic_int *spare)
{
    if (atomic_fetch_sub(spare, 1) > 0)
        return true;
    atomic_fetch_add(spare, 1);
    return false;
}

static void hire(Foreman *foreman)
{
    const Pool *pool = foreman->pool;
    find_next(foreman);
    if (foreman->workers.count == 0 && foreman->next < pool->count && !start_worker(foreman)) {
        foreman->results[foreman->next] = (TaskResult){TASK_CRASHED, strerror(errno), nullptr};
        foreman->begun[foreman->next] = foreman->ended[foreman->next] = true;
        return;
    }
    while (foreman->next < pool->count && take_spare(pool->spare_workers))
        if (!start_worker(foreman)) {
            atomic_fetch_add(pool->spare_workers, 1);
            return;
        }
}

static void end_task(Foreman *foreman, Worker *worker)
{
    TaskResult *result = &foreman->results[worker->task];
    result->result = worker->message ? json_loadb(worker->message, worker->length, 0, nullptr) : nullptr;
    if (!result->result && result->end == TASK_FINISHED)
        *result = (TaskResult){TASK_CRASHED, "its report could not be read", nullptr};
    foreman->ended[worker->task] = true;
    free(worker->message);
    worker->message = nullptr;
}

/* Ends the worker, and with it its task. */
static void dismiss(Foreman *foreman, Worker *worker, TaskEnd end)
{
    close(worker->socket);
    if (end != TASK_FINISHED) {
        kill(-worker->pid, SIGKILL);
        kill(worker->pid, SIGKILL);
    }
    int status = 0;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    TaskResult *result = &foreman->results[worker->task];
    result->end = end;
    result->cause = WIFSIGNALED(status) ? arena_strdup(&foreman->arena, strsignal(WTERMSIG(status)))
                                        : arena_printf(&foreman->arena, "exit status %d", WEXITSTATUS(status));
    end_task(foreman, worker);
    *worker = foreman->workers.items[--foreman->workers.count];
    if (foreman->workers.count)
        atomic_fetch_add(foreman->pool->spare_workers, 1);
}

static bool receive_message(Worker *worker, Header *header)
{
    char *message = receive_all(worker->socket, header, sizeof *header) ? malloc(header->length) : nullptr;
    if (!message || !receive_all(worker->socket, message, header->length)) {
        free(message);
        return false;
    }
    free(worker->message);
    worker->message = message;
    worker->length = header->length;
    return true;
}

static void hear(Foreman *foreman, Worker *worker)
{
    Header header;
    if (!receive_message(worker, &header)) {
        dismiss(foreman, worker, TASK_CRASHED);
        return;
    }
    uint32_t task = is_reserved(foreman, worker->task + 1) ? worker->task + 1 : foreman->next;
    if (!header.is_final) {
        worker->deadline = header.seconds ? clock_now() + header.seconds : 0;
    } else if (task == foreman->pool->count) {
        dismiss(foreman, worker, TASK_FINISHED);
    } else {
        send_all(worker->socket, &task, sizeof task);
        end_task(foreman, worker);
        begin_task(foreman, worker, task);
    }
}

static uint64_t resident_bytes(pid_t pid)
{
    Arena scratch = {};
    Text text;
    const char *pages = text_read_file(&scratch, arena_printf(&scratch, "/proc/%d/statm", pid), 1024, &text)
                            ? strchr(text.bytes, ' ')
                            : nullptr;
    uint64_t bytes = pages ? strtoull(pages, nullptr, 10) * (uint64_t)getpagesize() : 0;
    arena_free(&scratch);
    return bytes;
}

static void attend(Foreman *foreman, struct pollfd *watched, bool is_tick)
{
    uint32_t count = foreman->workers.count;
    for (uint32_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = foreman->workers.items[i].socket, .events = POLLIN};
    if (poll(watched, count, count ? TICK_MS : 0) < 0)
        return;
    for (uint32_t i = count; i-- > 0;) { /* backwards, since dismissing one moves the last into its place */
        Worker *worker = &foreman->workers.items[i];
        if (watched[i].revents)
            hear(foreman, worker);
        else if (worker->deadline && clock_now() > worker->deadline)
            dismiss(foreman, worker, TASK_OUT_OF_TIME);
        else if (is_tick && foreman->pool->memory && resident_bytes(worker->pid) > foreman->pool->memory)
            dismiss(foreman, worker, TASK_OUT_OF_MEMORY);
    }
}

void pool_run(const Pool *pool)
{
    Foreman foreman = {.pool = pool};
    foreman.results = ARENA_ARRAY(&foreman.arena, TaskResult, pool->count);
    foreman.begun = ARENA_ARRAY(&foreman.arena, bool, pool->count);
    foreman.ended = ARENA_ARRAY(&foreman.arena, bool, pool->count);
    struct pollfd *watched = ARENA_ARRAY(&foreman.arena, struct pollfd, pool->count);
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would hide how each child ended */
    for (double last_tick = clock_now(); foreman.delivered < pool->count;) {
        bool is_tick = clock_now() - last_tick >= TICK_MS / 1000.0;
        last_tick = is_tick ? clock_now() : last_tick;
        hire(&foreman);
        attend(&foreman, watched, is_tick);
        for (; foreman.delivered < pool->count && foreman.ended[foreman.delivered]; foreman.delivered++) {
            pool->done(pool->context, foreman.delivered, &foreman.results[foreman.delivered]);
            json_decref(foreman.results[foreman.delivered].result);
        }
        if (is_tick && pool->tick)
            pool->tick(pool->context);
    }
    arena_free(&foreman.arena);
}
