/* gridproof-serve ADDRESS PORT JOBS [HOST...], which `gridproof serve` runs. It is a program of its own so that its
 * libraries add nothing to the verifier's start-up. */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "report/json.h"
#include "serve/http.h"

enum { FIRST_HOST = 4 };

static void ignore_ending(Ticket *ticket)
{
    (void)ticket;
}

/* Checks `source` just as a visitor's would be. Gives the report, or "" if there is none. */
static const char *probe(Arena *arena, Queue *queue, const char *source)
{
    json_t *body = json_pack("{ss so s[i] s[i]}", "language", "opencl", "source", json_text(source), "local_size", 2,
                             "num_groups", 1);
    char *text = json_dumps(body, 0);
    Ticket ticket = {.client = -1, .ended = ignore_ending};
    if (text && !request_parse(arena, ACTION_CHECK, (Text){text, strlen(text)}, &ticket.request) &&
        queue_add(queue, &ticket))
        while (queue->count)
            queue_wait(queue, -1, 100);
    const char *report = arena_strndup(arena, ticket.output, ticket.length);
    free(ticket.output);
    free(text);
    json_decref(body);
    return report;
}

/* A kernel must verify in the sandbox, and must fail to include a file that the server itself can read. */
static const char *test_sandbox(Arena *arena, Queue *queue)
{
    static const char kernel[] = "__kernel void k(__global int *a) { a[get_global_id(0)] = 1; }\n";
    static const char canary[] = "#error the canary sings\n";
    if (!strstr(probe(arena, queue, kernel), "\"verified\""))
        return "the verifier does not work inside the sandbox";
    const char *folder = getenv("TMPDIR");
    char *path = arena_printf(arena, "%s/gridproof-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return arena_printf(arena, "cannot make %s to test the sandbox: %s", path, strerror(errno));
    bool written = write(file, canary, strlen(canary)) == (ssize_t)strlen(canary);
    close(file);
    const char *report = probe(arena, queue, arena_printf(arena, "#include \"%s\"\n", path));
    unlink(path);
    if (strstr(report, "the canary sings"))
        return "the sandbox does not hold: a kernel could read the canary file";
    return written && strstr(report, strerror(EACCES)) ? nullptr : "the test of the sandbox did not end in a refusal";
}

static const char *bracketed(Arena *arena, const char *address)
{
    return strchr(address, ':') && *address != '[' ? arena_printf(arena, "[%s]", address) : address;
}

/* Sets `url` to where the socket listens. */
static const char *open_socket(Arena *arena, const char *address, const char *port, int *listener, const char **url)
{
    struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(address, port, &wanted, &found) != 0)
        return arena_printf(arena, "--listen takes an IP address, which `%s` is not", address);
    struct sockaddr_storage bound;
    socklen_t length = sizeof bound;
    char chosen[NI_MAXSERV];
    *listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool listening =
        *listener >= 0 && setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(*listener, found->ai_addr, found->ai_addrlen) == 0 && listen(*listener, SOMAXCONN) == 0 &&
        getsockname(*listener, (struct sockaddr *)&bound, &length) == 0 &&
        getnameinfo((struct sockaddr *)&bound, length, nullptr, 0, chosen, sizeof chosen, NI_NUMERICSERV) == 0;
    const char *cause = strerror(errno);
    freeaddrinfo(found);
    if (!listening)
        return arena_printf(arena, "cannot listen on port %s of %s: %s", port, address, cause);
    *url = arena_printf(arena, "http://%s:%s/", bracketed(arena, address), chosen);
    return nullptr;
}

static const char *serve(Arena *arena, Sandbox *sandbox, int count, char **words)
{
    if (count < FIRST_HOST)
        return "run this as `gridproof serve`";
    Service service = {.queue = {.sandbox = sandbox, .most_running = (uint32_t)strtoul(words[3], nullptr, 10)}};
    const char *own_names[] = {"localhost", "127.0.0.1", "::1", words[1]}, *url = nullptr, *error;
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        VEC_PUSH(arena, service.hosts, bracketed(arena, own_names[i]));
    for (int i = FIRST_HOST; i < count; i++)
        VEC_PUSH(arena, service.hosts, bracketed(arena, words[i]));
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if ((error = site_load(arena, &service.site)) || (error = sandbox_create(arena, sandbox)) ||
        (error = test_sandbox(arena, &service.queue)) ||
        (error = open_socket(arena, words[1], words[2], &service.socket, &url)))
        return error;
    printf("The playground is at %s (Ctrl-C stops it)\n", url);
    fflush(stdout);
    return http_serve(&service);
}

int main(int count, char **words)
{
    Arena arena = {};
    Sandbox sandbox = {};
    const char *error = serve(&arena, &sandbox, count, words);
    fputs("error: cannot serve: ", stderr);
    text_print(stderr, error);
    fputc('\n', stderr);
    sandbox_free(&sandbox);
    arena_free(&arena);
    return EXIT_FAILURE;
}
