/* The instruction set of the kernel IR. Operands are a, b, c, d, e in the order of Inst.args.
 * Integers wrap. A shift by the width or more, and a division by zero, give an unspecified value. */
#pragma once

enum { OPF_PURE = 0, OPF_READS = 1, OPF_WRITES = 2, OPF_COLLECTIVE = 4, OPF_EFFECT = 8 };

/* X(name, operand count or -1 if it varies, flags) */
#define IR_OPS(X)                                                                                                    \
    X(NOP, 0, OPF_PURE)                                                                                              \
    X(CONST, 0, OPF_PURE)   /* imm holds the bits, zero-extended; a PTR constant 0 is null */                        \
    X(UNDEF, 0, OPF_PURE)   /* an uninitialised private value: any, and it may differ between threads */             \
    X(PARAM, 0, OPF_PURE)   /* Kernel.params[imm] */                                                                 \
    X(OBJECT, 0, OPF_PURE)  /* the address of Kernel.objects[imm] */                                                 \
    X(SPECIAL, 0, OPF_PURE) /* sub is a Special, imm the dimension; of type I32 or I64 */                            \
    X(PHI, 0, OPF_PURE)     /* incoming[i] is the value from Block.preds[i] */                                       \
    X(ADD, 2, OPF_PURE)                                                                                              \
    X(SUB, 2, OPF_PURE)                                                                                              \
    X(MUL, 2, OPF_PURE)                                                                                              \
    X(UDIV, 2, OPF_PURE)                                                                                             \
    X(SDIV, 2, OPF_PURE)                                                                                             \
    X(UREM, 2, OPF_PURE)                                                                                             \
    X(SREM, 2, OPF_PURE)                                                                                             \
    X(SHL, 2, OPF_PURE)                                                                                              \
    X(LSHR, 2, OPF_PURE)                                                                                             \
    X(ASHR, 2, OPF_PURE)                                                                                             \
    X(AND, 2, OPF_PURE)                                                                                              \
    X(OR, 2, OPF_PURE)                                                                                               \
    X(XOR, 2, OPF_PURE)                                                                                              \
    X(UMIN, 2, OPF_PURE)                                                                                             \
    X(SMIN, 2, OPF_PURE)                                                                                             \
    X(UMAX, 2, OPF_PURE)                                                                                             \
    X(SMAX, 2, OPF_PURE)                                                                                             \
    X(UMULHI, 2, OPF_PURE)                                                                                           \
    X(SMULHI, 2, OPF_PURE)                                                                                           \
    X(POPCOUNT, 1, OPF_PURE)                                                                                         \
    X(CLZ, 1, OPF_PURE) /* of 0, the width; CTZ too */                                                               \
    X(CTZ, 1, OPF_PURE)                                                                                              \
    X(BITREVERSE, 1, OPF_PURE)                                                                                       \
    X(EQ, 2, OPF_PURE) /* comparisons take integers or pointers and give I1 */                                       \
    X(NE, 2, OPF_PURE)                                                                                               \
    X(ULT, 2, OPF_PURE)                                                                                              \
    X(ULE, 2, OPF_PURE)                                                                                              \
    X(SLT, 2, OPF_PURE)                                                                                              \
    X(SLE, 2, OPF_PURE)                                                                                              \
    X(SELECT, 3, OPF_PURE) /* a ? b : c */                                                                           \
    X(ZEXT, 1, OPF_PURE)                                                                                             \
    X(SEXT, 1, OPF_PURE)                                                                                             \
    X(TRUNC, 1, OPF_PURE)                                                                                            \
    X(BITCAST, 1, OPF_PURE) /* between types of one width; PTR pairs with I64 */                                     \
    X(PTRADD, 2, OPF_PURE)  /* a + b bytes; b is a signed I64 */                                                     \
    X(FADD, 2, OPF_PURE)                                                                                             \
    X(FSUB, 2, OPF_PURE)                                                                                             \
    X(FMUL, 2, OPF_PURE)                                                                                             \
    X(FDIV, 2, OPF_PURE)                                                                                             \
    X(FNEG, 1, OPF_PURE)                                                                                             \
    X(FCMP, 2, OPF_PURE)     /* sub is the set of FCMP_ outcomes for which it is true */                             \
    X(FCONVERT, 1, OPF_PURE) /* between float types, to nearest even */                                              \
    X(FTOS, 1, OPF_PURE)     /* toward zero, saturating, NaN to 0; FTOU too */                                       \
    X(FTOU, 1, OPF_PURE)                                                                                             \
    X(STOF, 1, OPF_PURE)                                                                                             \
    X(UTOF, 1, OPF_PURE)                                                                                             \
    X(MATH, -1, OPF_PURE)      /* sub is a MathFunction; operands and result have one float type */                  \
    X(OPAQUE, -1, OPF_PURE)    /* component imm of the function `name` of its operands, which we cannot compute */   \
    X(ANY, 0, OPF_EFFECT)      /* truly any value, anew each time: a clock, the user's function without a body */    \
    X(IMAGE_READ, 5, OPF_PURE) /* channel imm of read-only image a, through sampler b, at (c, d, e) */               \
    X(LOAD, 1, OPF_READS)      /* *a; never of type I1 */                                                            \
    X(STORE, 2, OPF_WRITES)    /* *a = b */                                                                          \
    X(ATOMIC, -1,                                                                                                    \
      OPF_READS | OPF_WRITES)          /* sub is an AtomicOp on *a with b (CAS: expect b, store c); the old value */ \
    X(COPY, 3, OPF_READS | OPF_WRITES) /* c bytes (I64) from b to a, as memmove; imm is their alignment */           \
    X(FILL, 3, OPF_WRITES)             /* c bytes (I64) at a become the I8 b */                                      \
    /* If sub is 1, a BARRIER also orders, in any space, what each thread's FENCEs have released. */                 \
    X(BARRIER, 0, OPF_COLLECTIVE)       /* every thread of `scope` meets; orders `spaces`, which may be none */      \
    X(NAMED_BARRIER, 2, OPF_COLLECTIVE) /* b threads meet at barrier a; sub is 1 to arrive without waiting */        \
    X(FENCE, 0, OPF_EFFECT)             /* `order`, `scope`, `spaces` */                                             \
    X(WARP_SYNC, 1, OPF_COLLECTIVE)     /* the lanes of the I32 mask a meet, and their memory is ordered */          \
    X(SHUFFLE, 3, OPF_COLLECTIVE)       /* the lanes of mask a meet; b as lane c (I32) has it */                     \
    X(BALLOT, 2, OPF_COLLECTIVE)        /* the lanes of mask a meet; the mask of those whose b is true */            \
    X(MATCH, 2, OPF_COLLECTIVE)         /* the lanes of mask a meet; the mask of those whose b equals ours */        \
    X(WARP_REDUCE, 2, OPF_COLLECTIVE)   /* the lanes of mask a meet; b folded by the AtomicOp sub */                 \
    X(ACTIVE_MASK, 0, OPF_EFFECT)       /* some of the lanes that are here, ours among them */                       \
    X(COLLECT, -1, OPF_COLLECTIVE)      /* all of `scope` meet; imm is a Collect of a, by the AtomicOp sub */        \
    X(ASYNC_COPY, 4,                                                                                                 \
      OPF_READS | OPF_WRITES)      /* d bytes from b to a, then zeroes up to c (I64s), by the matching wait */       \
    X(ASYNC_COMMIT, 0, OPF_EFFECT) /* closes this thread's batch of ASYNC_COPYs */                                   \
    X(ASYNC_WAIT, 0, OPF_EFFECT)   /* all of this thread's batches but the newest imm are complete */                \
    /* The group copies c elements of imm bytes from b to a; d (I64s) is the stride of the source if sub is 0, else  \
     * of the destination. Its value is the event e (I64), or a new non-zero one if e is 0. */                       \
    X(GROUP_COPY, 5, OPF_READS | OPF_WRITES | OPF_COLLECTIVE)                                                        \
    X(GROUP_WAIT, 1, OPF_COLLECTIVE) /* the copies of event a are complete; orders nothing else */                   \
    X(ASSERT, 1, OPF_EFFECT)         /* a must hold; `name` says what it is, such as "loop invariant" */             \
    X(ASSUME, 1, OPF_EFFECT)         /* runs in which a is false are not considered; `name` is its source text */    \
    X(PRINT, -1, OPF_EFFECT)         /* prints the printf format `name`, which takes at most the one operand */      \
    X(UNSUPPORTED, 0, OPF_EFFECT)    /* has no model; `name` says what. No thread may get here in a proof. */

typedef enum {
#define X(name, operands, flags) OP_##name,
    IR_OPS(X)
#undef X
        OP_COUNT
} Op;

/* A thread's lane is its linear local id (x fastest) modulo the warp size. */
typedef enum {
    SPECIAL_LOCAL_ID,
    SPECIAL_GROUP_ID,
    SPECIAL_LOCAL_SIZE,
    SPECIAL_NUM_GROUPS,
    SPECIAL_GLOBAL_OFFSET,
    SPECIAL_WORK_DIM,
    SPECIAL_WARP_SIZE,
} Special;

enum { FCMP_EQUAL = 1, FCMP_GREATER = 2, FCMP_LESS = 4, FCMP_UNORDERED = 8 };

/* ADD, SUB, MUL, SMIN and SMAX also apply to floats. INC and DEC wrap at b, as CUDA's do. */
#define IR_ATOMIC_OPS(X) \
    X(LOAD) X(STORE) X(EXCHANGE) X(CAS) X(ADD) X(SUB) \
    X(MUL) X(AND) X(OR) X(XOR) X(NAND) X(SMIN) \
    X(SMAX) X(UMIN) X(UMAX) X(INC) X(DEC)

typedef enum {
#define X(name) ATOMIC_##name,
    IR_ATOMIC_OPS(X)
#undef X
} AtomicOp;

/* BROADCAST gives a as the thread whose index in the scope is b (I32) has it. */
typedef enum { COLLECT_REDUCE, COLLECT_INCLUSIVE, COLLECT_EXCLUSIVE, COLLECT_BROADCAST } Collect;

/* X(function of the C library, operand count) */
#define IR_MATH_FUNCTIONS(X) \
    X(fabs, 1) X(floor, 1) X(ceil, 1) X(trunc, 1) X(round, 1) X(rint, 1) X(sqrt, 1) X(cbrt, 1) X(exp, 1) \
    X(exp2, 1) X(exp10, 1) X(expm1, 1) X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1) \
    X(logb, 1) X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(sinh, 1) \
    X(cosh, 1) X(tanh, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1) X(erf, 1) X(erfc, 1) \
    X(tgamma, 1) X(lgamma, 1) X(fmin, 2) X(fmax, 2) X(fdim, 2) X(fmod, 2) X(remainder, 2) \
    X(copysign, 2) X(pow, 2) X(atan2, 2) X(hypot, 2) X(nextafter, 2) X(fma, 3)

typedef enum {
#define X(name, operands) MATH_##name,
    IR_MATH_FUNCTIONS(X)
#undef X
} MathFunction;
