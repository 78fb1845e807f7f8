// expect: unknown
// output: cooperative matrix
#version 450
#extension GL_NV_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 32) in;
layout(binding = 0) buffer Out { float result[]; };

void main()
{
    fcoopmatNV<32, gl_ScopeSubgroup, 16, 16> tile = fcoopmatNV<32, gl_ScopeSubgroup, 16, 16>(0.0);
    tile[1] = (tile + tile)[0];
    coopMatStoreNV(tile, result, 0, 16, false);
}
