/* The command line: one table of options and one of commands, which the parser, the help and the manual all read. */
#pragma once

#include "frontend/frontend.h"
#include "ir/problem.h"
#include "report/words.h"

/* Exit statuses, which are GPUVerify's. */
typedef enum {
    STATUS_OK = 0,
    STATUS_USAGE = 1,
    STATUS_COMPILE = 2,
    STATUS_DEFECT = 6,
    STATUS_UNDECIDED = 7,
    STATUS_LAUNCH_FILE = 10,
    STATUS_INTERNAL = 11,
} Status;
#define EXIT_STATUSES                                                                                           \
    "0 verified, 6 defect, 7 conditional or unknown, 1 bad usage, 2 does not compile,\n10 bad launch file, 11 " \
    "internal error."

/* A bit for each command, so that an option can name those that take it. */
enum {
    FOR_VERIFY = 1,
    FOR_RUN = 2,
    FOR_REPLAY = 4,
    FOR_ADVISE = 8,
    FOR_SERVE = 16,
    FOR_CAPTURE = 32,
    FOR_EXPLAIN = 64,
    FOR_SOURCES = FOR_VERIFY | FOR_RUN | FOR_ADVISE,
    FOR_ALL = 255,
};

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF };
enum { DUMP_LLVM = 8, DUMP_IR = 16, DUMP_LAUNCHES = 32 }; /* beside the prover's DUMP_ bits */
enum { FIXES_IN_TEXT, FIXES_ALWAYS, FIXES_NEVER };
enum { GENERATE_MAN = 1, GENERATE_BASH = 2, GENERATE_ZSH = 4, GENERATE_FISH = 8 };

/* One --kernel-args or --kernel-arrays. An item is VALUE, NAME=VALUE or `*`. */
typedef struct {
    const char *kernel;
    Strings items;
} Statement;
typedef VEC(Statement) Statements;

typedef struct Command Command;

typedef struct {
    Arena *arena;
    const Command *command;
    Strings files;
    Strings notes; /* about flags that have no effect */
    Strings given; /* each option, as --name=value */
    bool help, version;
    unsigned generate;

    Source source;         /* less the path, the text and the language */
    const Words *language; /* or nullptr, to go by each file */
    const char *stdin_name;
    Strings kernels; /* the patterns of --kernel */

    Problem problem; /* less the stated values and sizes, which are bound to each kernel */
    Extent global_offset;
    bool any_launch;
    Statements arguments, arrays;
    bool only_divergence, check_array_bounds, only_verify;

    bool launch_file, list_launches, all_launches;
    uint32_t chosen_launch; /* or NO_LAUNCH */

    const char *build, *project, *accept, *baseline, *new_baseline, *cache, *output;
    uint32_t shard, shard_count; /* the first counts from 0; the second is 0 for the whole */
    bool if_any;

    unsigned format, fixes, dumps;
    uint32_t jobs, memory_mb, error_limit;
    bool silent, time;

    Strings inputs, prints, saves; /* of --arg, --print and --save */
    uint32_t seed, finding, steps, sample;
    uint32_t registers; /* or REGISTERS_FROM_PTXAS */
    unsigned device;

    uint32_t port;
    const char *listen;
    Strings hosts;
} Options;

constexpr uint32_t NO_LAUNCH = UINT32_MAX;
constexpr uint32_t REGISTERS_FROM_PTXAS = UINT32_MAX;

typedef struct Option Option;
/* Stores an option's value. Returns nullptr, or what is wrong with the value. */
typedef const char *Setter(Options *options, const Option *option, const char *value);

struct Option {
    const char *name;  /* with its dashes */
    const char *value; /* how the help names its value; nullptr for a switch */
    const char *help;  /* nullptr to leave it out of the help */
    unsigned commands; /* FOR_ bits */
    Setter *set;
    size_t field;               /* the offset in Options of what a general setter fills */
    uint32_t least, most;       /* of a number; for set_constant, `least` is the constant */
    const char *const *choices; /* for set_choice and set_bits: the name of each value or bit, then nullptr */
    const char *heading;        /* starts a section of the help */
};

struct Command {
    const char *name, *operands, *summary;
    unsigned bit;
    Status (*run)(const Options *options);
};

extern const Option option_table[];
extern const size_t option_count;
/* GPUVerify's flags that only tuned its internals. One that ends in `=` takes a value. */
extern const char *const ignored_options[];
extern const size_t ignored_option_count;
/* The first is the default. */
extern const Command command_table[];
extern const size_t command_count;

/* Returns nullptr, or one message that says what is wrong. */
const char *options_parse(Arena *arena, int count, char **words, Options *options);
/* nullptr if the sizes can describe a launch, else why not. */
const char *options_check_launch(Arena *arena, const Problem *problem, uint32_t offset_count);
/* What the help puts between an option and its value. */
char option_separator(const Option *option);
void options_print_help(FILE *out, const Command *command);
