// args: --num_groups=2
// expect: verified
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Stats { uint total; } stats;

void main()
{
    atomicAdd(stats.total, 1, gl_ScopeDevice, 0, 0);
}
