// args: --blockDim=[4,4] --gridDim=1
// expect: verified
texture<uchar4, 2, cudaReadModeNormalizedFloat> picture;
surface<void, 2> canvas;

__global__ void paint(cudaTextureObject_t gain, cudaSurfaceObject_t copy)
{
    float4 colour = tex2D(picture, threadIdx.x, threadIdx.y);
    surf2Dwrite(colour.x * tex1Dfetch<float>(gain, threadIdx.x), canvas, threadIdx.x * 4, threadIdx.y);
    surf2Dwrite(threadIdx.x + 1, copy, threadIdx.x * 4, threadIdx.y);
}
