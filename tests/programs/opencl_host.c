/* An ordinary OpenCL program, for `gridproof capture` to record. Each argument names a launch to make. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 100, GROUP = 32, PADDED = 128 };

static const char SOURCE[] = "#include \"factor.h\"\n"
                             "kernel void scale(global int *out, global const int *in, int n)\n"
                             "{ int i = get_global_id(0); if (i < n) out[i] = FACTOR * in[i] + OFFSET; }\n"
                             "kernel void shift(global int *out, global const int *in, int n)\n"
                             "{ int i = get_global_id(0); if (i + 1 < n) out[i] = in[i + 1]; }\n"
                             "kernel void stage(global int *out, local int *tile, int2 range)\n"
                             "{ tile[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "  if (get_global_id(0) < range.y) out[get_global_id(0)] = tile[0]; }\n";

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(1);
    }
}

static void launch(cl_context context, cl_command_queue queue, cl_program program, const char *what)
{
    cl_int status, count = strstr(what, "overrun") ? COUNT + 1 : COUNT;
    const char *stated = strstr(what, "count=");
    if (stated)
        count = (cl_int)strtol(stated + strlen("count="), nullptr, 10);
    cl_int2 range = {{0, COUNT}};
    cl_mem_flags out_flags = strstr(what, "read-only") ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_mem_flags in_flags = strstr(what, "write-only") ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
    cl_mem out = clCreateBuffer(context, out_flags, COUNT * sizeof(int), nullptr, &status);
    cl_mem in =
        strstr(what, "in-place") ? out : clCreateBuffer(context, in_flags, COUNT * sizeof(int), nullptr, &status);
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(what, ","), what);
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&out));
    if (strcmp(name, "stage") == 0) {
        check(clSetKernelArg(kernel, 1, GROUP * sizeof(int), nullptr));
        check(clSetKernelArg(kernel, 2, sizeof range, &range));
    } else {
        check(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&in));
        check(clSetKernelArg(kernel, 2, sizeof count, &count));
    }
    size_t global = PADDED, local = GROUP;
    for (int repeat = 0; repeat < 3; repeat++)
        check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, strstr(what, "any-group") ? nullptr : &local,
                                     0, nullptr, nullptr));
    check(clFinish(queue));
    clReleaseKernel(kernel);
}

int main(int count, char **words)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    const char *source = SOURCE;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
    check(clBuildProgram(program, 1, &device, "-I include -D OFFSET=1 -cl-mad-enable", nullptr, nullptr));
    for (int i = 1; i < count; i++)
        launch(context, queue, program, words[i]);
    puts("done");
    return 0;
}
