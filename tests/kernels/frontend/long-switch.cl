// args: --local_size=64 --num_groups=1
// expect: verified
// So many cases are tested by halves. Each value, negative ones too, must still reach its own case.
#define CASE(i) case i: seen = i; break;
#define FOUR(i) CASE(i) CASE(i + 3) CASE(i + 1) CASE(i + 2)
#define SIXTEEN(i) FOUR(i) FOUR(i + 4) FOUR(i + 8) FOUR(i + 12)
#define MANY(i) SIXTEEN(i) SIXTEEN(i + 16) SIXTEEN(i + 32) SIXTEEN(i + 48)

__kernel void k(__global int *out, int n)
{
    int t = get_local_id(0), seen;
    switch (n) {
    MANY(100) MANY(-70) MANY(0)
    case 77: out[t] = t;
    default: seen = 1000;
    }
    __assert(seen == ((n >= 100 && n < 164) || (n >= -70 && n < -6) || (n >= 0 && n < 64) ? n : 1000));
}
