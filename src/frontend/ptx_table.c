/* What PTX instructions mean, after the PTX ISA. */
#include <string.h>

#include "frontend/ptx.h"

#define WIDE_PRODUCT "(is_signed(a) ? s64(signed(a)) * signed(b) : s64(unsigned(a)) * s64(unsigned(b)))"
#define CARRY "like(load_like(k, u32(0)), a)"
#define COMPARE(name, test)                                              \
    {"setp." name, "dtt", "t := " test "; p := !t; t"},                  \
        {"setp.and." name, "dttp", "t := " test "; p := !t & c; t & c"}, \
        {"setp.or." name, "dttp", "t := " test "; p := !t | c; t | c"}
#define ATOMIC(name, op) \
    {"atom." name, "dmt", "atomic(" #op ", r, s, a, b)"}, {"red." name, "mt", "atomic(" #op ", r, s, a, b)"}
#define SHUFFLE(mode)                                                                               \
    {"shfl." #mode, "dtwww", "j := ptx_lane_" #mode "(b, c); p := j >= 32; shuffle(d, a, j & 31)"}, \
        {"shfl." #mode, "dtww", "j := ptx_lane_" #mode "(b, c); p := j >= 32; shuffle(UNMASKED, a, j & 31)"}
#define VOTE(name, formula)                           \
    {"vote." name, "dpw", "m := b; " formula},        \
    {                                                 \
        "vote." name, "dp", "m := UNMASKED; " formula \
    }
#define REDUCE(name, op) {"redux." name, "dtw", "warp_reduce(" #op ", b, a)"}
#define BLOCK_BARRIER "barrier(GROUP, EVERYTHING)"
#define BARRIERS(name)                                                                                             \
    {name ".arrive", "ww", "named_barrier(a, b, 1)"},                                                              \
        {name ".red.popc", "dwp", BLOCK_BARRIER "; collect(GROUP, REDUCE, ADD, u32(b))"},                          \
        {name ".red.and", "dwp", BLOCK_BARRIER "; collect(GROUP, REDUCE, AND, u32(b))"},                           \
        {name ".red.or", "dwp", BLOCK_BARRIER "; collect(GROUP, REDUCE, OR, u32(b))"}, {name, "w", BLOCK_BARRIER}, \
        {name, "ww", "named_barrier(a, b, 0)"}
#define FIELD "b := b & 0xff; c := c & 0xff; "
/* The low `count` bits of a number as wide as a. */
#define ONES(count) "(" count " >= bits(a) ? like(-1, a) : (like(1, a) << (" count " & bits(a) - 1)) - 1)"
#define MINTERM(bit, x, y, z) "(d & " #bit " ? " x " & " y " & " z " : 0)"

static const PtxRow ROWS[] = {
    {"mov", "dt", "a"},
    {"cvta", "do", "a"},
    {"cvta.to", "do", "a"},
    {"selp", "dttp", "c ? a : b"},
    {"add", "dtt", "a + b"},
    {"sub", "dtt", "a - b"},
    {"add.sat.s32", "dtt", "add_sat(a, b)"},
    {"sub.sat.s32", "dtt", "sub_sat(a, b)"},
    {"add.cc", "dtt", "store(k, u32(unsigned(a + b) < unsigned(a))); a + b"},
    {"addc", "dtt", "a + b + " CARRY},
    {"addc.cc", "dtt", "c := " CARRY "; x := unsigned(a + b); store(k, u32(x < unsigned(a) | x + c < x)); x + c"},
    {"sub.cc", "dtt", "store(k, u32(unsigned(a) < unsigned(b))); a - b"},
    {"subc", "dtt", "a - b - " CARRY},
    {"subc.cc", "dtt", "c := " CARRY "; x := unsigned(a - b); store(k, u32(unsigned(a) < unsigned(b) | x < c)); x - c"},
    {"mul", "dtt", "a * b"},
    {"mul.lo", "dtt", "a * b"},
    {"mul.hi", "dtt", "mulhi(a, b)"},
    {"mul.wide", "dtt", WIDE_PRODUCT},
    {"mad", "dttt", "fma(a, b, c)"},
    {"mad.lo", "dttt", "a * b + c"},
    {"mad.hi", "dttt", "mulhi(a, b) + c"},
    {"mad.wide", "dtto", WIDE_PRODUCT " + s64(c)"},
    {"mul24.lo", "dtt", "low24(a) * low24(b)"},
    {"mad24.lo", "dttt", "low24(a) * low24(b) + c"},
    {"sad", "dttt", "absolute_difference(a, b) + c"},
    {"div", "dtt", "a / b"},
    {"rem", "dtt", "a % b"},
    {"abs", "dt", "abs(a)"},
    {"neg", "dt", "-a"},
    {"min", "dtt", "min(a, b)"},
    {"max", "dtt", "max(a, b)"},
    {"and", "dtt", "a & b"},
    {"or", "dtt", "a | b"},
    {"xor", "dtt", "a ^ b"},
    {"not", "dt", "~a"},
    {"cnot", "dt", "a == 0"},
    {"lop3", "dtttw",
     MINTERM(1, "~a", "~b", "~c") "|" MINTERM(2, "~a", "~b", "c") "|" MINTERM(4, "~a", "b", "~c") "|" //
     MINTERM(8, "~a", "b", "c") "|" MINTERM(16, "a", "~b", "~c") "|" MINTERM(32, "a", "~b", "c") "|"  //
     MINTERM(64, "a", "b", "~c") "|" MINTERM(128, "a", "b", "c")},
    {"shl", "dtw", "b >= bits(a) ? 0 : a << b"},
    {"shr", "dtw", "b >= bits(a) ? (a < 0 ? -1 : 0) : a >> b"},
    {"shf.l.wrap", "dttw", "funnel_left(b, a, c)"},
    {"shf.r.wrap", "dttw", "funnel_right(b, a, c)"},
    {"shf.l.clamp", "dttw", "pair(b, a) << min(c, 32) >> 32"},
    {"shf.r.clamp", "dttw", "pair(b, a) >> min(c, 32)"},
    {"popc", "dt", "popcount(a)"},
    {"clz", "dt", "clz(a)"},
    {"brev", "dt", "bitreverse(a)"},
    {"bfind", "dt", "bits(a) - 1 - clz(a < 0 ? ~a : a)"},
    {"bfe", "dtww",
     FIELD "x := b >= bits(a) ? (a < 0 ? -1 : 0) : a >> b; m := " ONES(
         "c") "; "
              "is_signed(a) & (x & (m ^ like(unsigned(m) >> 1, a))) != 0 ? x | ~m : x & m"},
    {"bfi", "dttww", "c := c & 0xff; d := d & 0xff; m := " ONES("d") " << c; c >= bits(a) ? b : b & ~m | a << c & m"},
    {"bmsk.clamp", "dtt", "a >= 32 ? 0 : " ONES("b") " << a"},
    {"prmt", "dttt", "permute(a, b, c)"},
    {"dp4a.s32", "dttt", "dot4(a, b, c)"},
    {"dp4a.u32", "dttt", "dot4(a, b, c)"},
    COMPARE("eq", "a == b"),
    COMPARE("ne", "a != b & a == a & b == b"),
    COMPARE("neu", "a != b"),
    COMPARE("lt", "a < b"),
    COMPARE("le", "a <= b"),
    COMPARE("gt", "a > b"),
    COMPARE("ge", "a >= b"),
    COMPARE("lo", "a < b"),
    COMPARE("ls", "a <= b"),
    COMPARE("hi", "a > b"),
    COMPARE("hs", "a >= b"),

    {"fma", "dttt", "fma(a, b, c)"},
    {"rcp", "dt", "1 / a"},
    {"sqrt", "dt", "sqrt(a)"},
    {"rsqrt", "dt", "1 / sqrt(a)"},
    {"ex2", "dt", "exp2(a)"},
    {"lg2", "dt", "log2(a)"},
    {"sin", "dt", "sin(a)"},
    {"cos", "dt", "cos(a)"},
    {"tanh", "dt", "tanh(a)"},
    {"cvt", "dt", "a"},
    {"cvt.rni", "dt", "rint(a)"},
    {"cvt.rzi", "dt", "trunc(a)"},
    {"cvt.rmi", "dt", "floor(a)"},
    {"cvt.rpi", "dt", "ceil(a)"},

    {"ld.relaxed", "dm", "atomic(LOAD, r, s, a)"},
    {"ld.acquire", "dm", "atomic(LOAD, r, s, a)"},
    {"st.relaxed", "mt", "atomic(STORE, r, s, a, b)"},
    {"st.release", "mt", "atomic(STORE, r, s, a, b)"},
    {"ld", "dm", "load(a)"},
    {"ldu", "dm", "load(a)"},
    {"st", "mt", "store(a, b)"},
    ATOMIC("add", ADD),
    ATOMIC("and", AND),
    ATOMIC("or", OR),
    ATOMIC("xor", XOR),
    ATOMIC("min", MIN),
    ATOMIC("max", MAX),
    ATOMIC("inc", INC),
    ATOMIC("dec", DEC),
    ATOMIC("exch", EXCHANGE),
    {"atom.cas", "dmtt", "atomic(CAS, r, s, a, b, c)"},
    {"prefetch", "m", "0"},
    {"prefetchu", "m", "0"},
    {"membar", "", "fence(ACQ_REL, s, EVERYTHING)"},
    {"fence.acquire", "", "fence(ACQUIRE, s, EVERYTHING)"},
    {"fence.release", "", "fence(RELEASE, s, EVERYTHING)"},
    {"fence", "", "fence(ACQ_REL, s, EVERYTHING)"},

    {"cp.async", "mmw", "async_copy(a, b, c, c)"},
    {"cp.async", "mmwo", "async_copy(a, b, c, bits(d) == 1 ? (d ? 0 : c) : d)"},
    {"cp.async.commit_group", "", "async_commit"},
    {"cp.async.wait_group", "w", "async_wait(a)"},
    {"cp.async.wait_all", "", "async_commit; async_wait(0)"},

    {"bar.warp", "w", "warp_sync(a)"},
    BARRIERS("bar"),
    BARRIERS("barrier"),
    SHUFFLE(idx),
    SHUFFLE(up),
    SHUFFLE(down),
    SHUFFLE(bfly),
    VOTE("ballot", "ballot(m, a)"),
    VOTE("all", "ballot(m, !a) == 0"),
    VOTE("any", "ballot(m, a) != 0"),
    VOTE("uni", "ballot(m, a) == 0 | ballot(m, !a) == 0"),
    {"match.any", "dtw", "match(b, a)"},
    {"match.all", "dtw", "p := match(b, a) == ballot(b, 1); p ? b : 0"},
    REDUCE("add", ADD),
    REDUCE("min", MIN),
    REDUCE("max", MAX),
    REDUCE("and", AND),
    REDUCE("or", OR),
    REDUCE("xor", XOR),
    {"activemask", "d", "active_mask"},

    {"nanosleep", "w", "0"},
    {"pragma", "", "0"},
    {"trap", "", "stop"},
    {"brkpt", "", "stop"},
    {"exit", "", "exit"},
};

/* Modifiers that change nothing, or that ptx.c reads for any row. Orders and scopes only reach the formulas that use
 * them, since the rows of `ld` and `st` that name one come first. */
static const char COMMON_MODIFIERS[] = "global shared shared::cta local const weak volatile nc ca cg cs lu cv wb wt L1 "
                                       "L2 L1::* L2::* v2 v4 v8 sync aligned "
                                       "rn approx full ftz noftz relaxed acquire release acq_rel sc cta gpu gl sys";

static const PtxType TYPES[] = {
    {"pred", TYPE_I1, true, false},    {"b8 u8", TYPE_I8, true, false},
    {"s8", TYPE_I8, false, false},     {"b16 u16", TYPE_I16, true, false},
    {"s16", TYPE_I16, false, false},   {"b32 u32", TYPE_I32, true, false},
    {"s32", TYPE_I32, false, false},   {"b64 u64", TYPE_I64, true, false},
    {"s64", TYPE_I64, false, false},   {"f16", TYPE_F16, false, false},
    {"bf16", TYPE_BF16, false, false}, {"f32", TYPE_F32, false, false},
    {"f64", TYPE_F64, false, false},   {"f16x2 bf16x2 tf32", TYPE_I32, true, true},
    {"f32x2", TYPE_I64, true, true},   {"e4m3x2 e5m2x2 e2m1x2 e2m3x2 e3m2x2 ue8m0x2", TYPE_I16, true, true},
};

static const struct {
    const char *names, *formula;
} SPECIAL_REGISTERS[] = {
#define COORDINATE(name, function) {name ".x", function "(0)"}, {name ".y", function "(1)"}, {name ".z", function "(2)"}
    COORDINATE("%tid", "local_id"),
    COORDINATE("%ntid", "local_size"),
    COORDINATE("%ctaid", "group_id"),
    COORDINATE("%nctaid", "num_groups"),
    {"%laneid", "lane"},
    {"%lanemask_eq", "u32(1) << lane"},
    {"%lanemask_lt", "(u32(1) << lane) - 1"},
    {"%lanemask_le", "(u32(2) << lane) - 1"},
    {"%lanemask_ge", "-(u32(1) << lane)"},
    {"%lanemask_gt", "-(u32(2) << lane)"},
    {"WARP_SZ", "u32(32)"},
    {"%clock %clock_hi %clock64 %globaltimer* %smid %warpid", "any"},
    {"%nsmid %nwarpid %gridid %envreg* %dynamic_smem_size %total_smem_size %reserved_smem_offset_*", "opaque"},
};

const PtxType *ptx_find_type(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (words_match(TYPES[i].name, word))
            return &TYPES[i];
    return nullptr;
}

const char *ptx_special_register(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(SPECIAL_REGISTERS); i++)
        if (words_match(SPECIAL_REGISTERS[i].names, name))
            return SPECIAL_REGISTERS[i].formula;
    return nullptr;
}

bool ptx_has_word(const PtxStatement *statement, const char *patterns)
{
    VEC_EACH (word, statement->words)
        if (words_match(patterns, *word))
            return true;
    return false;
}

static bool row_matches(const PtxRow *row, const PtxStatement *statement)
{
    char wanted[48];
    snprintf(wanted, sizeof wanted, "%s", row->opcode);
    size_t name_length = strcspn(wanted, ".");
    if (strlen(statement->words.items[0]) != name_length ||
        strncmp(wanted, statement->words.items[0], name_length) != 0)
        return false;
    for (char *dot = strrchr(wanted, '.'); dot; dot = strrchr(wanted, '.')) {
        *dot = ' ';
        char word[sizeof wanted];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(dot + 1, " "), dot + 1);
        if (!ptx_has_word(statement, word))
            return false;
    }
    /* A row that names a type is for no other. */
    const PtxType *only = ptx_find_type(strrchr(wanted, ' ') ? strrchr(wanted, ' ') + 1 : "");
    VEC_EACH (word, statement->words) {
        const PtxType *type = ptx_find_type(*word);
        if (type ? only && type != only : !words_match(wanted, *word) && !words_match(COMMON_MODIFIERS, *word))
            return false;
    }
    return strlen(row->operands) + ptx_has_word(statement, "L2::cache_hint") == statement->operands.count;
}

const PtxRow *ptx_find_row(const PtxStatement *statement)
{
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        if (row_matches(&ROWS[i], statement))
            return &ROWS[i];
    return nullptr;
}
