#include "serve/http.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "report/json.h"

enum {
    BODY_LIMIT = 256 << 10,
    DRAIN_LIMIT = 8 << 20, /* a body up to this size is read and dropped, so that its sender sees the refusal */
    MOST_CLIENTS = 256,
    SPARE_CLIENTS = 32,
    PATIENCE_S = 10, /* to send a whole request, or to take a whole answer */
    TICK_MS = 250,
    STATUS_USAGE = 1,
    STATUS_UNDECIDED = 7,
};

typedef struct Client {
    TAILQ_ENTRY(Client) link;
    int socket;
    double since;
    bool on_clock; /* not while its check is queued, nor once it has been cut off */
} Client;

typedef struct {
    Service *service;
    TAILQ_HEAD(, Client) on_clock; /* the longest there first */
    uint32_t on_clock_count;
} Server;

/* One request and its answer. */
typedef struct {
    Arena arena;
    struct MHD_Connection *connection;
    char *body;
    size_t received;
    Ticket ticket;
} Exchange;

static void stop_clock(Server *server, Client *client)
{
    if (!client || !client->on_clock)
        return;
    TAILQ_REMOVE(&server->on_clock, client, link);
    server->on_clock_count--;
    client->on_clock = false;
}

static void restart_clock(Server *server, Client *client)
{
    if (!client)
        return;
    stop_clock(server, client);
    client->since = clock_now();
    client->on_clock = true;
    TAILQ_INSERT_TAIL(&server->on_clock, client, link);
    server->on_clock_count++;
}

/* The library's own timeout starts again at every byte, so a client could keep its place for ever by dripping. */
static void cut_off_slow_clients(Server *server)
{
    for (Client *client; (client = TAILQ_FIRST(&server->on_clock));) {
        if (server->on_clock_count <= MOST_CLIENTS && clock_now() - client->since < PATIENCE_S)
            return;
        shutdown(client->socket, SHUT_RDWR);
        stop_clock(server, client);
    }
}

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static Client *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code)
{
    Client *client = *slot;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        stop_clock(context, client);
        free(client);
    } else if ((*slot = client = calloc(1, sizeof *client))) {
        client->socket = socket_of(connection);
        restart_clock(context, client);
    }
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type, Text content,
                               enum MHD_ResponseMemoryMode mode)
{
    static const char *const headers[][2] = {
        {"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                                    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cache-Control", "no-cache"},
    };
    struct MHD_Response *response = MHD_create_response_from_buffer(content.length, (void *)content.bytes, mode);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, "Retry-After", "1");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

/* Takes over `value`. */
static enum MHD_Result respond_json(struct MHD_Connection *connection, unsigned status, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    json_decref(value);
    if (!text)
        return MHD_NO;
    return respond(connection, status, "application/json", (Text){text, strlen(text)}, MHD_RESPMEM_MUST_FREE);
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *reason)
{
    return respond_json(connection, status, json_pack("{so}", "error", json_text(reason)));
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Another site's name may be made to resolve to this machine, and its pages would then count as our own. */
static bool is_our_host(const Service *service, const char *host)
{
    VEC_EACH (name, service->hosts) {
        size_t length = strlen(*name);
        if (!host || strncasecmp(host, *name, length) != 0)
            continue;
        const char *port = host + length;
        if (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]))
            return true;
    }
    return false;
}

static bool is_own_origin(const char *origin, const char *host)
{
    return (starts_with(origin, "http://") && strcasecmp(origin + 7, host) == 0) ||
           (starts_with(origin, "https://") && strcasecmp(origin + 8, host) == 0);
}

static enum MHD_Result serve_page(const Service *service, struct MHD_Connection *connection, const char *url,
                                  const char *method)
{
    VEC_EACH (page, service->site) {
        if (strcmp(page->url, url) != 0)
            continue;
        if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
            return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "this page takes only GET");
        return respond(connection, MHD_HTTP_OK, page->type, page->content, MHD_RESPMEM_PERSISTENT);
    }
    return refuse(connection, MHD_HTTP_NOT_FOUND, "there is no such page");
}

static enum MHD_Result refuse_body(struct MHD_Connection *connection, Arena *arena)
{
    return refuse(connection, 413, arena_printf(arena, "the request is larger than %d KB", BODY_LIMIT >> 10));
}

/* A fault in what was asked is a 400; whatever became of the source is a report. */
static enum MHD_Result answer_check(const Exchange *exchange)
{
    const Ticket *ticket = &exchange->ticket;
    if (ticket->state == TICKET_REFUSED)
        return refuse(exchange->connection, MHD_HTTP_SERVICE_UNAVAILABLE, ticket->reason);
    json_t *report =
        ticket->state == TICKET_ANSWERED ? json_loadb(ticket->output, ticket->length, 0, nullptr) : nullptr;
    const json_t *error = json_array_get(json_object_get(report, "errors"), 0);
    if (error && json_get_integer(error, "status") == STATUS_USAGE) {
        json_object_set(report, "error", json_object_get(error, "message"));
        return respond_json(exchange->connection, MHD_HTTP_BAD_REQUEST, report);
    }
    if (!report)
        report = json_pack("{si s[] s[{si ss}] s[] si}", "version", 1, "kernels", "errors", "status", STATUS_UNDECIDED,
                           "message", ticket->reason ? ticket->reason : "the check ended without a report", "notes",
                           "status", STATUS_UNDECIDED);
    return respond_json(exchange->connection, MHD_HTTP_OK, report);
}

static void on_check_ended(Ticket *ticket)
{
    MHD_resume_connection(((Exchange *)ticket->owner)->connection);
}

static enum MHD_Result begin_check(Server *server, Exchange *exchange, Action action)
{
    struct MHD_Connection *connection = exchange->connection;
    if (exchange->received > BODY_LIMIT)
        return refuse_body(connection, &exchange->arena);
    Ticket *ticket = &exchange->ticket;
    *ticket = (Ticket){.client = socket_of(connection), .ended = on_check_ended, .owner = exchange};
    const char *error =
        request_parse(&exchange->arena, action, (Text){exchange->body, exchange->received}, &ticket->request);
    if (error)
        return refuse(connection, MHD_HTTP_BAD_REQUEST, error);
    if (!queue_add(&server->service->queue, ticket))
        return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is busy; try again in a moment");
    stop_clock(server, client_of(connection));
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static enum MHD_Result receive(Exchange *exchange, const char *data, size_t *size)
{
    if (exchange->received + *size <= BODY_LIMIT) {
        char *grown = realloc(exchange->body, exchange->received + *size);
        if (!grown)
            return MHD_NO;
        exchange->body = grown;
        memcpy(grown + exchange->received, data, *size);
    }
    exchange->received += *size;
    *size = 0;
    return exchange->received <= DRAIN_LIMIT ? MHD_YES : MHD_NO;
}

static enum MHD_Result route(Server *server, Exchange *exchange, const char *url, const char *method)
{
    struct MHD_Connection *connection = exchange->connection;
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin");
    if (!is_our_host(server->service, host))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "this server does not answer to that Host; see --host");
    if (origin && !is_own_origin(origin, host))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "requests from another Origin are refused");
    bool advises = strcmp(url, "/api/advise") == 0;
    if (!advises && strcmp(url, "/api/check") != 0)
        return serve_page(server->service, connection, url, method);
    if (strcmp(method, "POST") != 0)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "this takes only POST");
    return begin_check(server, exchange, advises ? ACTION_ADVISE : ACTION_CHECK);
}

/* Called when the headers are in, for each piece of the body, when all is in, and again when a check has ended. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url, const char *method,
                                  const char *version, const char *data, size_t *size, void **slot)
{
    (void)version;
    Exchange *exchange = *slot;
    if (!exchange) {
        if (!(*slot = exchange = calloc(1, sizeof *exchange)))
            return MHD_NO;
        exchange->connection = connection;
        const char *length = header(connection, "Content-Length");
        return length && strtoull(length, nullptr, 10) > DRAIN_LIMIT ? refuse_body(connection, &exchange->arena)
                                                                     : MHD_YES;
    }
    if (*size)
        return receive(exchange, data, size);
    restart_clock(context, client_of(connection));
    return exchange->ticket.state == TICKET_WAITING ? route(context, exchange, url, method) : answer_check(exchange);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode code)
{
    Exchange *exchange = *slot;
    if (code == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        restart_clock(context, client_of(connection));
    if (!exchange)
        return;
    arena_free(&exchange->arena);
    free(exchange->body);
    free(exchange->ticket.output);
    free(exchange);
    *slot = nullptr;
}

const char *http_serve(Service *service)
{
    Server server = {service, TAILQ_HEAD_INITIALIZER(server.on_clock), 0};
    unsigned most_connections = MOST_CLIENTS + SPARE_CLIENTS + QUEUE_MOST_WAITING + service->queue.most_running;
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr, on_request, &server,
                         MHD_OPTION_LISTEN_SOCKET, service->socket, MHD_OPTION_CONNECTION_LIMIT, most_connections,
                         MHD_OPTION_NOTIFY_COMPLETED, on_completed, &server, MHD_OPTION_NOTIFY_CONNECTION,
                         on_connection, &server, MHD_OPTION_CONNECTION_TIMEOUT, 2U * PATIENCE_S, MHD_OPTION_END);
    if (!daemon)
        return "libmicrohttpd cannot start";
    int events = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    for (;;) {
        MHD_run(daemon);
        cut_off_slow_clients(&server);
        MHD_UNSIGNED_LONG_LONG wanted = TICK_MS;
        MHD_get_timeout(daemon, &wanted);
        queue_wait(&service->queue, events, wanted < TICK_MS ? (int)wanted : TICK_MS);
    }
}
