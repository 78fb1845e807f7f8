// expect: verified
cbuffer Settings { uint count; };

void check(uint index)
{
    __requires(index < 64);
}

[numthreads(64, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    __requires(count < 10);
    __assert(count + t < 74);
    check(t);
}
