#include "cli/failure.h"

#include <stdarg.h>

#include "report/report.h"

Failure failure_of(Arena *arena, Status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Failure failure = {.status = status, .message = arena_vprintf(arena, format, arguments)};
    va_end(arguments);
    return failure;
}

json_t *failure_json(const Failure *failure, const char *file)
{
    json_t *error = json_pack("{si}", "status", (int)failure->status);
    json_put(error, "file", json_text(file));
    json_put(error, "message", json_text(failure->message));
    json_put(error, "diagnostics", json_text(failure->diagnostics));
    return error;
}

Status failure_print(const Failure *failure)
{
    Printer printer = report_printer(stderr);
    json_t *error = failure_json(failure, nullptr);
    report_print_error(&printer, error);
    json_decref(error);
    return failure->status;
}

Status status_worst(Status a, Status b)
{
    static const Status worst_first[] = {STATUS_INTERNAL, STATUS_USAGE,  STATUS_LAUNCH_FILE,
                                         STATUS_COMPILE,  STATUS_DEFECT, STATUS_UNDECIDED};
    for (size_t i = 0; i < COUNT_OF(worst_first); i++)
        if (a == worst_first[i] || b == worst_first[i])
            return worst_first[i];
    return STATUS_OK;
}
