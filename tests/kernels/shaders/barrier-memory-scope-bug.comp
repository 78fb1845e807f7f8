// args: --sub-group-size=32
// expect: defect
// A barrier orders memory only as far as its memory scope.
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Scratch { uint scratch[]; };
layout(binding = 1) writeonly buffer Out { uint result[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    scratch[i] = i + 7; // finding: race
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    result[i] = scratch[gl_WorkGroupID.x * 64 + 63 - gl_LocalInvocationID.x]; // finding: race
}
