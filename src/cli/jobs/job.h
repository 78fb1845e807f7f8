/* A job is one source file with what the user says of its launch: a FILE operand, or an entry of a launch file. */
#pragma once

#include "cli/failure.h"
#include "project/config.h"

typedef struct {
    Source source;         /* the language is set by job_compile */
    const Words *language; /* or nullptr, to go by the file */
    Problem problem;       /* less the stated values and sizes: see job_bind */
    Strings kernels;       /* patterns; none means every kernel */
    Statements arguments, arrays;
    const json_t *launch;      /* its entry in a launch file, or nullptr */
    const char *launch_folder; /* what that entry's paths are relative to */
    uint32_t launch_index;
    const Project *project; /* or nullptr */
    Library library;        /* set by job_compile */
    bool is_in_folder;
    bool was_found; /* in a folder or a build, so it may well have no kernel */
} Job;

typedef struct {
    VEC(Job) list;
    json_t *launch_files; /* owns each Job.launch */
} Jobs;

typedef VEC(Kernel *) Kernels;

/* Reads standard input and launch files, but no other source. */
Failure jobs_collect(const Options *options, Jobs *jobs);
void jobs_free(Jobs *jobs);

/* Sets Source.language. */
Failure job_choose_language(Arena *arena, Job *job);
/* Reads and compiles the source, and gives all of its kernels. To have none is a failure, unless it was found. */
Failure job_compile(Arena *arena, Job *job, Kernels *kernels);
/* Whether the user means this kernel: by its name, with or without its namespace, or its instance; or by a pattern. */
bool kernel_is_named(const char *pattern, const char *name, const char *instance);
bool job_selects(const Job *job, const Kernel *kernel);
/* The job's problem for one kernel, with the stated values and sizes bound to its params and objects. */
Failure job_bind(Arena *arena, const Job *job, const Kernel *kernel, Problem *problem);

/* Adds a job for each launch in the file that the options select. */
Failure launch_file_read(const Options *options, const char *path, const Job *defaults, Jobs *jobs);
void launch_file_list(FILE *out, const Job *job);
