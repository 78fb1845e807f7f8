#version 450
// args: --num_groups=1
// expect: verified
#define CASE(i) case i: seen = i; break;
#define FOUR(i) CASE(i) CASE(i + 3) CASE(i + 1) CASE(i + 2)
#define SIXTEEN(i) FOUR(i) FOUR(i + 4) FOUR(i + 8) FOUR(i + 12)
#define MANY(i) SIXTEEN(i) SIXTEEN(i + 16) SIXTEEN(i + 32) SIXTEEN(i + 48)
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { int n; };

void main()
{
    int seen;
    switch (n) {
    MANY(100) MANY(-70)
    default: seen = 1000;
    }
    __assert(seen == ((n >= 100 && n < 164) || (n >= -70 && n < -6) ? n : 1000));
}
