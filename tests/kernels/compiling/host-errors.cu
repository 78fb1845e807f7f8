// args: --blockDim=64 --gridDim=1
// expect: defect
// output: fill<int, 2>
// output: fill<float, 3>
// output: fill<short, 5>
// output: fill<char, 6>
// output: fill<long, 7>
// output: code that does not compile, and that no kernel reaches, was left out
// output: host code only: imaging/core.hpp, imaging/io.hpp
#include <imaging/core.hpp>
#include <imaging/io.hpp>
#include <vector>

IMAGING_REGISTER(fill, "a filter")

template <class T, int N> __global__ void fill(T *out, int n)
{
    out[threadIdx.x / N] = threadIdx.x + n; // finding: race
}

using namespace imaging;

struct Filter : imaging::Base {
    imaging_handle_t handle = nullptr;
    imaging::Ptr<imaging::Pool> pool;
    Filter() : handle(imaging_open()) {}
    void run() override { handle->go(); }
};

#define LAUNCH(T, N) \
    fill<T, N><<<1, 64, 0, picture.stream()>>>(picture.pixels<T>(), n);

imaging::Status apply(const imaging::Picture &picture, std::vector<imaging::Size> sizes)
{
    const int n = picture.rows * picture.columns;
    imaging::Timer timer("apply");
    for (auto &size : picture.levels())
        if (size.empty())
            continue;
        else
            imaging_log(size);
    switch (picture.depth()) {
    case 1: LAUNCH(int, 2) break;
    case IMAGING_FLOAT: LAUNCH(float, 3) break;
    }
    fill<short, 5><<<imaging::blocks(n), 64>>>(picture.as<short, 1>(), n);
    IMAGING_CHECK(fill<char, 6><<<1, 64>>>(picture.bytes(), n));
    try {
        imaging::each(picture, [&](int level) { fill<long, 7><<<1, 64>>>(nullptr, level); });
    } catch (const imaging::Error &error) {
        return error.status();
    }
    return imaging::ok();
}
