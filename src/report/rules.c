#include "report/rules.h"

const RuleGuide rule_guides[RULE_COUNT + 1] = {
    [RULE_RACE] = {"DataRace", "Two threads touch the same byte, one of them writes, and nothing orders them.",
                   "Put a barrier between the accesses, make them atomic, or give each thread its own element.",
                   "tree-reduction", "cl", "--local_size=64 --num_groups=4"},
    [RULE_DIVERGENCE] = {"BarrierDivergence",
                         "A barrier or warp operation is reached by only some of the threads that must take part.",
                         "Move it out of the code that only some threads run, or narrow its mask.", "image-filter",
                         "cl", "--local_size=64,1 --num_groups=2,8 --kernel-args=blur_rows,width=100"},
    [RULE_BOUNDS] = {"OutOfBounds", "An access leaves an object of known size.",
                     "Guard the index, or make the object large enough for the launch.", "vector-add", "cu",
                     "--blockDim=256 --gridDim=4 --kernel-args=vector_add,n=1000 --kernel-arrays=vector_add,sum=4000"},
    [RULE_ASSERTION] = {"FailedAssertion", "An assertion, an annotation or a precondition is false.",
                        "Run the launch and arguments in the message to see it fail.", "ring-slot", "cu",
                        "--blockDim=64 --gridDim=1"},
    [RULE_NULL] = {"NullAccess", "An access goes through a null pointer.", "Test the pointer first, or pass a buffer.",
                   "optional-bias", "cu", ""},
    [RULE_CONSTANT] = {"ForbiddenAccess", "A write to read-only memory, or a read of write-only memory.",
                       "Change the access, or how the memory is declared or created.", "rescale-table", "cu",
                       "--blockDim=64 --gridDim=1"},
    [RULE_UNINIT] = {"UninitialisedRead", "A read of shared memory that nothing has written.",
                     "Write every element that is read, then put a barrier before the read.", "short-tile", "cl",
                     "--local_size=64 --num_groups=1 --kernel-args=total,n=50"},
    [RULE_COUNT] = {"NotProved", "The kernel was neither proved safe nor seen to fail.",
                    "State its launch or its preconditions in gridproof.ini.", nullptr, nullptr, nullptr},
};

const char *rule_guide_id(Rule rule)
{
    return rule == RULE_COUNT ? "unknown" : rule_name(rule);
}
