// Runs the kernels of tests/recorded/operations.cu on a GPU, and prints tests/recorded/operations.txt.
//     nvcc -arch=native -o record bench/gpu/record_operations.cu && ./record
#include <algorithm>
#include <cstdio>

#include "../../tests/recorded/operations.cu"

constexpr int ROWS = 40, THREADS = 64;

static bool record(const char *name, void (*kernel)(Word *))
{
    static Word words[ROWS][THREADS];
    Word *out;
    cudaMalloc(&out, sizeof words);
    cudaMemset(out, 0, sizeof words);
    kernel<<<1, THREADS>>>(out);
    if (cudaMemcpy(words, out, sizeof words, cudaMemcpyDeviceToHost) != cudaSuccess)
        return false;
    for (int row = 0; row < ROWS; row++) {
        if (std::count(words[row], words[row] + THREADS, 0) == THREADS)
            continue;
        printf("%s %d", name, row);
        for (Word word : words[row])
            printf(" %llx", word);
        printf("\n");
    }
    return true;
}

#define RECORD(kernel) record(#kernel, kernel)

int main()
{
    return !(RECORD(shuffles) && RECORD(partial_masks) && RECORD(votes) && RECORD(reductions) && RECORD(atomics) &&
             RECORD(contended_atomics));
}
