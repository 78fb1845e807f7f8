// Each kind of built-in has a model, on scalars and on vectors.
// args: --local_size=1 --num_groups=1 -cl-std=CL2.0
// expect: verified
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define MATH(T, I, x, i)                                                                                             \
    x = mad(x, x, x) + mix(x, x, x) + step(x, x) + smoothstep(x, x, x) + sign(x) + degrees(x) + radians(x) +         \
        pown(x, i) + powr(x, x) + rootn(x, i) + maxmag(x, x) + minmag(x, x) + sinpi(x) + cospi(x) + tanpi(x) +       \
        asinpi(x) + acospi(x) + atanpi(x) + atan2pi(x, x) + rsqrt(x) + clamp(x, x, x) + ldexp(x, i) + fma(x, x, x) + \
        sincos(x, &x) + fract(x, &x) + modf(x, &x) + frexp(x, &i) + remquo(x, x, &i) + lgamma_r(x, &i) +             \
        normalize(x) + dot(x, x) + length(x) + distance(x, x) +                                                      \
        select(x, x, isgreater(x, x) & isnormal(x) & isordered(x, x) & isunordered(x, x) & isfinite(x) ? (I)1 : (I)0);

kernel void arithmetic(global float *f, global double3 *d, global half2 *h, global int *i, global int3 *j, global int2 *k)
{
    MATH(float, int, f[0], i[0])
    MATH(double3, long3, d[0], j[0])
    MATH(half2, short2, h[0], k[0])
    f[1] = native_sin(f[0]) + half_recip(f[0]) + native_divide(f[0], 2) + nan(1u) + convert_float_rtz(i[0]);
    vstorea_half3_rtz(vloada_half3(1, (global half *)h), 2, (global half *)h);
    vstore16(vload16(0, f), 1, f);
    printf("%d%% %5.2v3lf %s\n", i[0], d[0], "done");
}

kernel void together(global int *out, global atomic_int *a, global atomic_flag *flag, local int2 *staged, int n)
{
    int t = get_global_linear_id() + get_work_dim() + get_local_id(n), expected = 0;
    event_t events[2] = {async_work_group_copy(staged, (global int2 *)out, 2, 0),
                         async_work_group_strided_copy(staged + 2, (global int2 *)out, 2, 2, 0)};
    wait_group_events(2, events);
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    atomic_store(a, work_group_scan_exclusive_max(t) + work_group_broadcast(t, 0, 0) + work_group_all(t));
    atomic_compare_exchange_strong(a, &expected, sub_group_reduce_min(t) + sub_group_broadcast(t, 0));
    if (!atomic_flag_test_and_set(flag))
        atomic_flag_clear(flag);
    out[0] = atomic_load(a) + get_sub_group_id() + get_sub_group_size() + get_num_sub_groups() + atomic_cmpxchg(out + 1, 1, 2);
}

kernel void images(read_only image3d_t in, write_only image2d_t out, read_write image1d_t both, sampler_t sampler)
{
    write_imagef(out, get_image_dim(in).xy, read_imagef(in, sampler, (float4)1) + read_imagef(in, (int4)0));
    write_imagei(both, 0, read_imagei(both, 0) + get_image_width(both) + get_image_channel_order(in));
}
