/* A report as SARIF 2.1.0, for code scanning services and editors. */
#pragma once

#include "report/json.h"

/* Takes a report's "kernels" and "errors". Paths are relative to the working folder. */
json_t *sarif_log(json_t *kernels, const json_t *errors, int status);
