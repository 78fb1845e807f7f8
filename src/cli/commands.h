/* The commands of command_table. Each prints its own errors. */
#pragma once

#include "cli/options.h"

Status command_verify(const Options *options);
Status command_run(const Options *options);
Status command_replay(const Options *options);
Status command_advise(const Options *options);
Status command_capture(const Options *options);
Status command_explain(const Options *options);
Status command_serve(const Options *options);
