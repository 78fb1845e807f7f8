/* Sets of a group's threads, and the registers that hold one value for each. A lane is a thread's linear local id. */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#define SIMD_CLONES __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define SIMD_CLONES
#endif
#ifdef __clang__
#define INDEPENDENT_ITERATIONS
#else
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif
#define ALWAYS_INLINE [[gnu::always_inline]] static inline

/* Work is done a pack of lanes at a time. */
enum { PACK = 32, MAX_LANES = 1 << 22, NOBODY = MAX_LANES };
typedef uint32_t Mask;
constexpr uint32_t FULL_MASK = UINT32_MAX;

typedef struct {
    Mask *packs;
    uint32_t first, end; /* the packs outside this range are zero */
    uint32_t count;
} Lanes;

#define EACH_PACK(pack, lanes)                                            \
    for (uint32_t pack = (lanes)->first; (pack) < (lanes)->end; (pack)++) \
        if ((lanes)->packs[pack])

#define EACH_BIT(bit, mask)                                                                            \
    for (Mask bit##_rest = (mask), bit; bit##_rest && ((bit) = (Mask)__builtin_ctz(bit##_rest), true); \
         bit##_rest &= bit##_rest - 1)

/* `break` leaves only the current pack. */
#define EACH_LANE(lane, lanes)                                                                      \
    for (uint32_t lane##_pack = (lanes)->first; lane##_pack < (lanes)->end; lane##_pack++)          \
        for (Mask lane##_rest = (lanes)->packs[lane##_pack], lane;                                  \
             lane##_rest && ((lane) = lane##_pack * PACK + (Mask)__builtin_ctz(lane##_rest), true); \
             lane##_rest &= lane##_rest - 1)

static inline bool lanes_has(const Lanes *lanes, uint32_t lane)
{
    return (lanes->packs[lane / PACK] >> (lane % PACK)) & 1;
}

static inline uint32_t lanes_first(const Lanes *lanes)
{
    EACH_LANE (lane, lanes)
        return lane;
    return NOBODY;
}

static inline void lanes_add_pack(Lanes *lanes, uint32_t pack, Mask mask)
{
    if (!mask)
        return;
    if (lanes->first == lanes->end)
        lanes->first = lanes->end = pack;
    if (pack < lanes->first)
        lanes->first = pack;
    if (pack >= lanes->end)
        lanes->end = pack + 1;
    lanes->count += (uint32_t)__builtin_popcount(mask & ~lanes->packs[pack]);
    lanes->packs[pack] |= mask;
}

static inline void lanes_remove_pack(Lanes *lanes, uint32_t pack, Mask mask)
{
    lanes->count -= (uint32_t)__builtin_popcount(mask & lanes->packs[pack]);
    lanes->packs[pack] &= ~mask;
}

static inline void lanes_add(Lanes *lanes, uint32_t lane)
{
    lanes_add_pack(lanes, lane / PACK, (Mask)1 << (lane % PACK));
}

static inline void lanes_remove(Lanes *lanes, uint32_t lane)
{
    lanes_remove_pack(lanes, lane / PACK, (Mask)1 << (lane % PACK));
}

static inline void lanes_clear(Lanes *lanes)
{
    memset(lanes->packs + lanes->first, 0, (lanes->end - lanes->first) * sizeof(Mask));
    lanes->first = lanes->end = lanes->count = 0;
}

/* What is doubtful about a value. Above these bits is the index of a Suspicion, or 0. */
typedef uint32_t Tag;
enum {
    TAG_MADE_UP = 1, /* we chose it, and the real one may differ. In a proof: unknown */
    TAG_UNDEF = 2,   /* it may be anything, so it equals nothing */
    TAG_FLAGS = 3,
    TAG_SUSPICION_SHIFT = 2,
};

static inline Tag tag_join(Tag a, Tag b)
{
    return (a > b ? a : b) | ((a | b) & TAG_FLAGS);
}

typedef struct {
    uint64_t bits;
    Tag tag;
} Value;

typedef struct {
    uint64_t *bits;
    Tag *tags;      /* meaningful only if `tagged` */
    uint32_t wrap;  /* a uniform register is one pack long, and lanes wrap round it */
    uint32_t width; /* in lanes */
    bool tagged;
} Register;

static inline const uint64_t *register_pack(const Register *reg, uint32_t pack)
{
    return reg->bits + ((pack * PACK) & reg->wrap);
}

static inline Value register_get(const Register *reg, uint32_t lane)
{
    return (Value){reg->bits[lane & reg->wrap], reg->tagged ? reg->tags[lane & reg->wrap] : 0};
}

static inline void register_start_tags(Register *reg)
{
    if (!reg->tagged)
        memset(reg->tags, 0, reg->width * sizeof(Tag));
    reg->tagged = true;
}

static inline void register_set(Register *reg, uint32_t lane, Value value)
{
    reg->bits[lane] = value.bits;
    if (value.tag)
        register_start_tags(reg);
    if (reg->tagged)
        reg->tags[lane] = value.tag;
}

static inline void register_make_up(Register *reg, uint32_t lane)
{
    register_start_tags(reg);
    reg->tags[lane] |= TAG_MADE_UP;
}
