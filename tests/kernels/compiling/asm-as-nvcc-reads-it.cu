// expect: verified
#define READ_LANE(lane) asm("mov.u32 %0, %laneid;" : "=r"(lane))

__global__ void count(unsigned *out)
{
    unsigned lane, thread;
    READ_LANE(lane);
    asm volatile("{ .reg .u32 copy;\n"
                 "mov.u32 copy, %tid.x; mov.u32 %0, copy; }"
                 : "=r"(thread));
    asm("st.u32 [%0], %1;" ::"l"(out + lane) "r"(thread));
    __assert(lane == thread);
}

void run(unsigned *out) { count<<<1, 32>>>(out); }
