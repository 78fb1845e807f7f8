/* A compile costs more than all else here. So edits are first mimicked in the IR, where they must stop the faults of
 * the known witnesses and then give a proof. Only those that do are compiled, and proved again. */
#include "cli/verify/fix.h"

#include <string.h>

#include "base/clock.h"
#include "cli/jobs/settings.h"
#include "emulate/emulate.h"
#include "report/mimic.h"

enum { MOST_GUESSES = 32, MOST_TRIALS = 64, MOST_PROOFS = 8, MOST_WITNESSES = 4 };
enum { REPLAY_BUDGET = 10'000'000, REPLAY_PATIENCE = 1'000'000 }; /* those that the witnesses had */
enum { MOST_INSTS_PROVED_TWICE = 2000 }; /* past this, a proof costs about as much as the compile that it may save */
enum { PROMISING = -1, NO_BETTER = INT32_MAX };

typedef VEC(Input) Inputs;
typedef uint32_t Selection; /* a bit for each guess */

typedef struct {
    Arena *arena;
    const Job *job;
    const Kernel *kernel;
    Problem problem;
    const SourceFile *file;
    Guesses guesses;
    Inputs witnesses;        /* of the findings */
    Inputs learnt;           /* of the proofs that have failed since */
    VEC(Selection) attempts; /* those that have come as far as a proof */
    uint32_t trials;
    double deadline; /* for clock_spent */
} Search;

/* Races that are benign on one input may not be on the next, so those count too, though they need not all go. */
typedef struct {
    uint32_t faults, clashes;
} Replay;

/* A new barrier, which has no location, hides the faults after it if it diverges. */
static Replay replay(Arena *arena, const Search *search, const Mimicry *mimicry, const Inputs *inputs)
{
    RunOptions options = {search->problem.semantics, REPLAY_BUDGET, REPLAY_PATIENCE, .want_coincidences = true};
    const Kernel *kernel = mimicry->kernel;
    Replay seen = {};
    VEC_EACH (witness, *inputs) {
        Input input = *witness;
        input.choices = (typeof(input.choices)){};
        VEC_EACH (choice, witness->choices)
            VEC_PUSH(arena, input.choices, (Choice){mimicry->places[choice->inst], choice->bits});
        Run run = emulate(arena, kernel, &input, &options);
        VEC_EACH (fault, run.faults)
            if (fault->rule == RULE_DIVERGENCE && !kernel->insts.items[fault->parties[0].inst].loc)
                return (Replay){NO_BETTER, NO_BETTER};
        seen.faults += run.faults.count;
        seen.clashes += run.faults.count + run.coincidences.count;
    }
    return seen;
}

static bool is_proved_in_ir(Search *search, const Kernel *kernel)
{
    if (kernel->insts.count > MOST_INSTS_PROVED_TWICE)
        return true;
    Outcome outcome = verify_kernel(search->arena, kernel, &search->problem);
    const Finding *finding = outcome.findings.items;
    if (finding && finding->confirmed && !finding->input.choices.count) /* whose numbers are this copy's */
        VEC_PUSH(search->arena, search->learnt, finding->input);
    return outcome.verdict == VERDICT_VERIFIED;
}

static bool is_proved_in_source(const Search *search, Edits edits)
{
    Arena arena = {};
    Text text = edits_apply(&arena, search->file, &edits);
    Source source = search->job->source;
    source.text = text.bytes;
    source.text_length = text.length;
    source.first_library = search->job->library;
    source.keeps_library = true;
    bool is_proved = false;
    Unit unit = frontend_compile(&arena, &source);
    VEC_EACH (kernel, unit.kernels) {
        Problem problem;
        const Kernel *bound = *kernel;
        if (unit.status != UNIT_READY || strcmp((*kernel)->instance, search->kernel->instance) != 0 ||
            (*kernel)->locs.items[0].line + edits.count < search->kernel->locs.items[0].line ||
            settings_bind(&arena, search->job, &bound, &problem).status)
            continue;
        is_proved = verify_launches(&arena, bound, &problem).outcome.verdict == VERDICT_VERIFIED;
        break;
    }
    arena_free(&arena);
    return is_proved;
}

/* The message is nullptr if two of the guesses would both change a line. */
static Guess combine(const Search *search, Selection selection)
{
    Guess all = {};
    for (; selection; selection &= selection - 1) {
        const Guess *guess = &search->guesses.items[__builtin_ctz(selection)];
        all.message = text_join(search->arena, all.message, ", and ", guess->message);
        VEC_EACH (edit, guess->edits) {
            VEC_EACH (earlier, all.edits)
                if (earlier->line == edit->line && earlier->replaces == edit->replaces)
                    return (Guess){};
            VEC_PUSH(search->arena, all.edits, *edit);
        }
    }
    return all;
}

static bool was_attempted(const Search *search, Selection selection)
{
    VEC_EACH (attempt, search->attempts)
        if (*attempt == selection)
            return true;
    return false;
}

static bool is_spent(const Search *search)
{
    return search->trials == MOST_TRIALS || search->attempts.count == MOST_PROOFS || clock_spent() > search->deadline;
}

/* The clashes that remain: PROMISING if the edits are worth a compile, and NO_BETTER if their proof has just failed. */
static int64_t screen(Search *search, Selection selection)
{
    Guess guess = combine(search, selection);
    if (!guess.message || is_spent(search))
        return NO_BETTER;
    Arena arena = {};
    search->trials++;
    Mimicry mimicry = edits_mimic(&arena, search->file, search->kernel, &guess.edits);
    const Kernel *kernel = mimicry.kernel;
    Replay seen = kernel ? replay(&arena, search, &mimicry, &search->witnesses) : (Replay){mimicry.is_idle, NO_BETTER};
    int64_t left = seen.clashes;
    if (!seen.faults && kernel && replay(&arena, search, &mimicry, &search->learnt).faults) {
        left = NO_BETTER;
    } else if (!seen.faults && !was_attempted(search, selection)) {
        VEC_PUSH(search->arena, search->attempts, selection);
        left = !kernel || is_proved_in_ir(search, kernel) ? PROMISING : NO_BETTER;
    }
    arena_free(&arena);
    return left;
}

/* Without the guesses that the others do as well without. */
static Selection trimmed(Search *search, Selection kept, Selection last)
{
    for (Selection rest = kept; rest; rest &= rest - 1)
        if (screen(search, (kept & ~(rest & -rest)) | last) == PROMISING)
            kept &= ~(rest & -rest);
    return kept | last;
}

static int64_t clashes_at_first(const Search *search)
{
    Arena arena = {};
    Mimicry unchanged = edits_mimic(&arena, search->file, search->kernel, &(Edits){});
    uint32_t clashes = replay(&arena, search, &unchanged, &search->witnesses).clashes;
    arena_free(&arena);
    return clashes;
}

/* Greedy: a guess stays if it leaves fewer clashes. Gives 0 if that leads to no fix. */
static Selection try_in_turn(Search *search)
{
    int64_t fewest = NO_BETTER;
    Selection kept = 0;
    for (uint32_t i = 0; i < search->guesses.count && i < MOST_GUESSES; i++) {
        Selection next = 1U << i;
        int64_t left = screen(search, kept | next);
        if (fewest == NO_BETTER && left != NO_BETTER && left != PROMISING)
            fewest = clashes_at_first(search);
        if (left == PROMISING) {
            Selection least = trimmed(search, kept, next);
            if (is_proved_in_source(search, combine(search, least).edits))
                return least;
            if (least != (kept | next) && is_proved_in_source(search, combine(search, kept | next).edits))
                return kept | next;
        } else if (left < fewest) {
            kept |= next;
            fewest = left;
        }
    }
    return 0;
}

/* The findings of one run are next to each other, and share its input. */
static Inputs witnesses_of(Arena *arena, const Outcome *outcome)
{
    Inputs inputs = {};
    VEC_EACH (finding, outcome->findings) {
        const Input *last = inputs.count ? &inputs.items[inputs.count - 1] : nullptr, *input = &finding->input;
        if (finding->confirmed && inputs.count < MOST_WITNESSES &&
            (!last || last->params != input->params || last->groups.items != input->groups.items))
            VEC_PUSH(arena, inputs, *input);
    }
    return inputs;
}

/* Edits whose proof fails are passed over at first, as others may do alone. The next round may build on them. */
static Selection find_fix(Search *search)
{
    for (;;) {
        uint32_t attempts = search->attempts.count;
        Selection fix = try_in_turn(search);
        if (fix || search->attempts.count == attempts || is_spent(search))
            return fix;
        VEC_EACH (input, search->learnt)
            VEC_PUSH(search->arena, search->witnesses, *input);
        search->learnt.count = 0;
    }
}

json_t *fix_search(const Job *job, Places *places, const Judgement *judgement, double seconds)
{
    Arena arena = {};
    Search search = {&arena,
                     job,
                     judgement->instance.kernel,
                     judgement->instance.problem,
                     places_file(places, job->source.path),
                     .witnesses = witnesses_of(&arena, &judgement->outcome),
                     .deadline = clock_spent() + seconds};
    search.problem.only_prove = true;
    search.problem.is_frugal = false;
    search.problem.timeout_s = job->problem.timeout_s;
    search.problem.experience = nullptr;
    search.guesses = edits_guess(&arena, search.file, search.kernel, &judgement->outcome);
    Guess fix = combine(&search, search.guesses.count && !job->problem.only_find_bugs ? find_fix(&search) : 0);
    json_t *report = fix.message ? json_pack("{so so}", "message", json_text(fix.message), "edits",
                                             edits_json(&arena, search.file, &fix.edits))
                                 : nullptr;
    arena_free(&arena);
    return report;
}
