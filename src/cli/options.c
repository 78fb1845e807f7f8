/* The table of options. */
#include "cli/options.h"

#include "advise/device.h"
#include "cli/project.h"
#include "cli/setters.h"

#define AT(member) .field = offsetof(Options, member)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define RULE_NAME(id, name) name,

enum { MOST_LANES = 1024 };

/* clang-format off */
const Option option_table[] = {
    {"--local_size", "SIZES", "work-items in a work-group, such as 64, [16,16] or *", FOR_SOURCES,
     set_sizes, AT(problem.local_size), .heading = "Launch (a size that is not given, or is *, is free)"},
    {"--num_groups", "SIZES", "work-groups in the launch", FOR_SOURCES, set_sizes, AT(problem.num_groups)},
    {"--global_size", "SIZES", "work-items in the launch, instead of --num_groups", FOR_SOURCES,
     set_sizes, AT(problem.global_size)},
    {"--global_offset", "OFFSETS", "OpenCL's global work offset", FOR_SOURCES, set_offsets, AT(global_offset)},
    {"--blockDim", "SIZES", "threads in a block: CUDA's name for --local_size", FOR_SOURCES,
     set_sizes, AT(problem.local_size)},
    {"--gridDim", "SIZES", "blocks in the grid: CUDA's name for --num_groups", FOR_SOURCES,
     set_sizes, AT(problem.num_groups)},
    {"--sub-group-size", "N", "threads in a sub-group or warp", FOR_SOURCES,
     set_number, AT(problem.warp_size), .least = 1, .most = 64},
    {"--kernel-args", "K,V...", "values of kernel K's scalar arguments, in order (* skips one) or as NAME=VALUE",
     FOR_SOURCES, set_statement, AT(arguments)},
    {"--kernel-arrays", "K,BYTES...", "sizes of kernel K's buffers, in order (* skips one) or as NAME=BYTES",
     FOR_SOURCES, set_statement, AT(arrays)},
    {"--any-launch", NULL, "do not read launches from the host code", FOR_VERIFY, set_true, AT(any_launch)},

    {"--kernel", "NAME", "take only this kernel; may be a pattern with *, and may be repeated", FOR_SOURCES,
     set_append, AT(kernels), .heading = "Source"},
    {"--language", "NAME", "opencl, cuda, glsl or hlsl, where the file's extension does not tell", FOR_SOURCES,
     .set = set_language},
    {"--opencl", NULL, "the same as --language=opencl", FOR_SOURCES, .set = set_language},
    {"--cuda", NULL, "the same as --language=cuda", FOR_SOURCES, .set = set_language},
    {"--stdin-name", "PATH", "what to call standard input, which the FILE - reads", FOR_SOURCES, set_text, AT(stdin_name)},
    {"-I", "DIR", "search DIR for included files", FOR_SOURCES, .set = set_compiler_flag},
    {"-D", "NAME[=VALUE]", "define a macro", FOR_SOURCES, .set = set_compiler_flag},
    {"-U", "NAME", "undefine a macro", FOR_SOURCES, .set = set_compiler_flag},
    {"-include", "FILE", "include FILE first", FOR_SOURCES, .set = set_compiler_flag},
    {"-isystem", "DIR", "search DIR for system headers", FOR_SOURCES, .set = set_compiler_flag},
    {"-std", "STANDARD", "the C++ standard of CUDA source, such as c++17", FOR_SOURCES, .set = set_compiler_flag},
    {"-cl-std", "VERSION", "the OpenCL C version, such as CL2.0", FOR_SOURCES, .set = set_compiler_flag},
    {"-arch", "GPU", "the CUDA architecture, such as sm_80", FOR_SOURCES, .set = set_compiler_flag},
    {"-rdc", "BOOL", "relocatable device code, as for nvcc", FOR_SOURCES, .set = set_compiler_flag},
    {"--target-env", "ENV", "a shader's environment, such as vulkan1.2", FOR_SOURCES, .set = set_compiler_flag},
    {"--clang-opt", "FLAGS", "pass any other flags to Clang", FOR_SOURCES | FOR_REPLAY, .set = set_clang_options},
    {"--pointer-bitwidth", "BITS", "32 or 64 (the default)", FOR_SOURCES, set_pointer_bits, CHOICES("32", "64")},
    {"--only-requires", NULL, "drop invariants and postconditions; keep __requires, __assume and __assert",
     FOR_SOURCES, set_constant, AT(source.annotations), .least = ANNOTATIONS_ONLY_REQUIRES},
    {"--no-annotations", NULL, "drop every annotation", FOR_SOURCES,
     set_constant, AT(source.annotations), .least = ANNOTATIONS_NONE},

    {"--checks", "LIST", "of race, divergence, bounds, assertion, null, constant and uninit (default: all)",
     FOR_VERIFY | FOR_RUN, set_checks, .choices = (const char *const[]){RULES(RULE_NAME) NULL}, .heading = "Checks"},
    {"--check-array-bounds", NULL, "check bounds, even if --checks leaves them out", FOR_VERIFY | FOR_RUN,
     set_true, AT(check_array_bounds)},
    {"--only-divergence", NULL, "do not check for races or uninitialised reads", FOR_VERIFY | FOR_RUN,
     set_true, AT(only_divergence)},
    {"--only-intra-group", NULL, "do not check for races between groups", FOR_VERIFY | FOR_RUN,
     set_true, AT(problem.semantics.only_intra_group)},
    {"--no-benign-tolerance", NULL, "report a race even where the write changes nothing, or both write the same",
     FOR_VERIFY | FOR_RUN, set_true, AT(problem.semantics.no_benign_tolerance)},
    {"--warp-sync", "N", "assume that each N threads run in lock-step", FOR_VERIFY | FOR_RUN,
     set_number, AT(problem.semantics.lockstep), .least = 1, .most = MOST_LANES},
    {"--findbugs", NULL, "only search for faults, and never answer `verified`", FOR_VERIFY,
     set_true, AT(problem.only_find_bugs)},
    {"--loop-unwind", "N", "as --findbugs, in the first N iterations of each loop", FOR_VERIFY,
     set_number, AT(problem.loop_unwind), .most = 1000000},
    {"--verify", NULL, "prove or refute, which is the default", FOR_VERIFY, set_true, AT(only_verify)},

    {"--json", NULL, "each FILE is a launch file, in GPUVerify's format", FOR_SOURCES,
     set_true, AT(launch_file), .heading = "Launch files"},
    {"--list-intercepted", NULL, "list its launches", FOR_VERIFY, set_true, AT(list_launches)},
    {"--verify-intercepted", "N", "take only its launch N, counting from 0", FOR_SOURCES,
     set_number, AT(chosen_launch), .most = NO_LAUNCH - 1},
    {"--verify-all-intercepted", NULL, "take all of its launches, which is the default", FOR_VERIFY,
     set_true, AT(all_launches)},

    {"--arg", "NAME=VALUE", "a number, or a buffer: zeros:N, fill:N:V, range:N, random:N, [A,B,...] or @FILE",
     FOR_RUN | FOR_ADVISE, set_append, AT(inputs), .heading = "Running"},
    {"--seed", "N", "of random contents (default: 0)", FOR_RUN | FOR_ADVISE, set_number, AT(seed), .most = UINT32_MAX},
    {"--print", "NAME", "print all of a buffer after the run; may be repeated", FOR_RUN, set_append, AT(prints)},
    {"--save", "NAME=FILE", "save a buffer after the run, as .npy or as bare bytes; may be repeated", FOR_RUN,
     set_append, AT(saves)},
    {"--finding", "N", "replay the report's finding N, counting from 1", FOR_REPLAY,
     set_number, AT(finding), .least = 1, .most = UINT32_MAX},
    {"--steps", "N", "show each thread's last N steps; 0 for all (default: 20)", FOR_REPLAY,
     set_number, AT(steps), .most = INT32_MAX},
    {"--device", "NAME", "h100 (the default), a100, v100, t4, rtx4090, rtx3090, mi300x, mi250, rx7900xtx, opencl or opencl-embedded",
     FOR_ADVISE, set_choice, AT(device), CHOICES(DEVICE_NAMES)},
    {"--registers", "N", "for each thread; 0 leaves them out of the occupancy (default: ask ptxas)", FOR_ADVISE,
     set_number, AT(registers), .most = 65535},
    {"--sample", "N", "run N of the groups (default: as many as are quick)", FOR_ADVISE,
     set_number, AT(sample), .least = 1, .most = INT32_MAX},

    {"-p", "BUILD", "take the CUDA files and their flags from BUILD/compile_commands.json", FOR_VERIFY,
     set_text, AT(build), .heading = "Projects (a FILE may be a folder)"},
    {"--project", "FILE", "the project file, or none (default: the gridproof.ini above each source)", FOR_SOURCES,
     set_text, AT(project)},
    {"--accept", "KERNEL", "write this kernel's conditions to the project file, as preconditions", FOR_VERIFY,
     set_text, AT(accept)},
    {"--baseline", "FILE", "do not fail for the findings in FILE", FOR_VERIFY, set_text, AT(baseline)},
    {"--write-baseline", "FILE", "save today's findings in FILE, and do not fail for them", FOR_VERIFY,
     set_text, AT(new_baseline)},
    {"--cache", "DIR", "keep reports in DIR, and reuse those whose source and options are unchanged", FOR_VERIFY,
     set_text, AT(cache)},
    {"--shard", "I/N", "take every Nth file, starting with number I", FOR_VERIFY, .set = set_shard},
    {"--if-any", NULL, "pass over files that are excluded or have no kernel, even if that leaves none", FOR_VERIFY,
     set_true, AT(if_any)},
    {"--output", "DIR", "where to put the recording (default: gridproof-capture)", FOR_CAPTURE, set_text, AT(output)},

    {"--format", "FORMAT", "text (the default), json, or for verify sarif", FOR_SOURCES | FOR_REPLAY,
     set_choice, AT(format), CHOICES("text", "json", "sarif"), .heading = "Output"},
    {"--fixes", "WHEN", "look for an edit that makes a faulty kernel verify: text (the default), always or never",
     FOR_VERIFY, set_choice, AT(fixes), CHOICES("text", "always", "never")},
    {"--error-limit", "N", "print at most N findings", FOR_VERIFY | FOR_RUN,
     set_number, AT(error_limit), .least = 1, .most = UINT32_MAX},
    {"--silent", NULL, "print nothing about verified kernels", FOR_VERIFY, set_true, AT(silent)},
    {"--verbose", NULL, "print the compiler's command, and how each verdict was reached", FOR_SOURCES | FOR_REPLAY,
     set_true, AT(source.verbose)},
    {"--time", NULL, "print the time taken", FOR_VERIFY | FOR_RUN, set_true, AT(time)},

    {"-j", "N", "work on N things at once (default: one for each processor)", FOR_SOURCES | FOR_SERVE,
     set_number, AT(jobs), .least = 1, .most = 1024, .heading = "Limits"},
    {"--jobs", "N", NULL, FOR_SOURCES | FOR_SERVE, set_number, AT(jobs), .least = 1, .most = 1024},
    {"--timeout", "SECONDS", "for each compile and for each kernel; 0 for none (default: 300)", FOR_VERIFY,
     set_seconds, AT(problem.timeout_s)},
    {"--memory-limit", "MB", "for each compile and for each kernel; 0 for none (default: 4096)", FOR_VERIFY | FOR_RUN,
     set_number, AT(memory_mb), .most = UINT32_MAX},

    {"--port", "N", "the port to serve on; 0 takes a free one (default: 8080)", FOR_SERVE,
     set_number, AT(port), .most = 65535, .heading = "Playground"},
    {"--listen", "ADDRESS", "the IP address to serve on (default: 127.0.0.1)", FOR_SERVE, set_text, AT(listen)},
    {"--host", "NAME", "also answer requests for this host name; may be repeated", FOR_SERVE, set_append, AT(hosts)},

    {"--dump", "LIST", "print stages to standard error: llvm, ir, launches, summary, obligations, smt", FOR_SOURCES,
     set_bits, AT(dumps), CHOICES("summary", "obligations", "smt", "llvm", "ir", "launches"), .heading = "Looking inside"},
    {"--disable", "LIST", "switch off deciders: algebra, z3, exhaustive", FOR_VERIFY,
     set_bits, AT(problem.deciders_off), CHOICES("algebra", "z3", "exhaustive")},
    {"--cross-check", NULL, "have Z3 and brute force repeat what the algebra claims", FOR_VERIFY,
     set_true, AT(problem.cross_check)},

    {"--help", NULL, "print this help", FOR_ALL, set_true, AT(help), .heading = "General"},
    {"-h", NULL, NULL, FOR_ALL, set_true, AT(help)},
    {"--version", NULL, "print the version", FOR_ALL, set_true, AT(version)},
};

const char *const ignored_options[] = {
    "--adversarial-abstraction", "--asymmetric-asserts", "--boogie-file=", "--boogie-opt=", "--bugle-opt=",
    "--cruncher-opt=", "--debug", "--equality-abstraction", "--gen-smt2", "--infer-info", "--invariants-as-candidates",
    "--k-induction-depth=", "--keep-temps", "--math-int", "--no-barrier-access-checks", "--no-infer", "--no-inline",
    "--omit-infer=", "--only-log", "--opt-opt=", "--race-instrumenter=", "--solver=", "--stop-at-bpl", "--stop-at-cbpl",
    "--stop-at-gbpl", "--stop-at-opt", "--time-as-csv=", "--vcgen-opt=",
};
/* clang-format on */

const size_t option_count = COUNT_OF(option_table);
const size_t ignored_option_count = COUNT_OF(ignored_options);
