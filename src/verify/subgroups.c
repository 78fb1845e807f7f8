/* A kernel that uses sub-groups of no stated size is checked for each of the usual ones. */
#include "verify/case.h"

#include <string.h>

enum { CUDA_WARP_SIZE = 32 };

static Outcome fails_for_some(Outcome outcome)
{
    outcome.verdict = VERDICT_UNKNOWN;
    outcome.reason = "it fails for some sub-group sizes, and is not proved for any other";
    outcome.help = "give the size with --sub-group-size";
    return outcome;
}

Outcome verify_kernel(Arena *arena, const Kernel *kernel, const Problem *problem)
{
    static const uint32_t USUAL_SIZES[] = {32, 64, 16, 8};
    uint32_t stated = kernel->required_warp_size ? kernel->required_warp_size : problem->warp_size;
    if (stated || kernel->language == LANGUAGE_CUDA || !kernel_uses_warps(kernel))
        return verify_for_warp_size(arena, kernel, problem, stated ? stated : CUDA_WARP_SIZE);
    Outcome outcomes[COUNT_OF(USUAL_SIZES)];
    const Outcome *safest = nullptr, *faulty = nullptr, *unproved = nullptr;
    Strings sizes = {};
    for (size_t i = 0; i < COUNT_OF(USUAL_SIZES); i++) {
        const Outcome *outcome = &outcomes[i];
        outcomes[i] = verify_for_warp_size(arena, kernel, problem, USUAL_SIZES[i]);
        if (outcome->verdict > VERDICT_CONDITIONAL)
            return *outcome;
        bool is_safe = outcome->verdict == VERDICT_VERIFIED || outcome->verdict == VERDICT_CONDITIONAL;
        if (is_safe && !safest)
            safest = outcome;
        if (is_safe &&
            strcmp(strings_join(arena, outcome->safe_if, ";"), strings_join(arena, safest->safe_if, ";")) == 0) {
            VEC_PUSH(arena, sizes, arena_printf(arena, "%u", USUAL_SIZES[i]));
            VEC_EACH (text, outcome->assumptions)
                strings_add_once(arena, &outcomes[safest - outcomes].assumptions, *text);
        }
        if (outcome->findings.count && (!faulty || faulty->verdict == VERDICT_DEFECT))
            faulty = outcome;
        if (!unproved && outcome->verdict != VERDICT_VERIFIED)
            unproved = outcome;
    }
    for (size_t i = 0; i < COUNT_OF(USUAL_SIZES) && !safest && faulty && faulty->verdict == VERDICT_DEFECT; i++)
        if (!outcomes[i].findings.count)
            return fails_for_some(*faulty);
    if (!safest || (unproved && !faulty))
        return faulty ? *faulty : *unproved;
    Outcome worst = *safest;
    const char *text = arena_printf(arena, "the sub-group size is %s", strings_join(arena, sizes, " or "));
    strings_add_once(arena, sizes.count == COUNT_OF(USUAL_SIZES) ? &worst.assumptions : &worst.safe_if, text);
    if (unproved && worst.verdict == VERDICT_VERIFIED) {
        worst.verdict = VERDICT_CONDITIONAL;
        worst.findings = faulty->findings;
    }
    return worst;
}
