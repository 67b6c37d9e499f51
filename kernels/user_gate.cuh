/* Lets a user's kernel be called by another, which first looks whether a check has failed. It is
 * included before the user's source, whose kernels become plain functions, and again after it. */
#undef __global__
#undef __launch_bounds__
#undef __maxnreg__
#undef __cluster_dims__
#undef __grid_constant__
/* This would change what the grid counts, so it is left for the compiler to refuse. */
#undef __block_size__

#ifndef CUDAVEC_GATE
#define CUDAVEC_GATE

#define __global__ __device__ __forceinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __cluster_dims__(...)
#define __grid_constant__

template <class Kernel, int PLACE> struct cudavec_parameter;
template <class First, class... Others> struct cudavec_parameter<void(First, Others...), 0> {
    typedef First cudavec_type;
};
template <class First, class... Others, int PLACE>
struct cudavec_parameter<void(First, Others...), PLACE>
    : cudavec_parameter<void(Others...), PLACE - 1> {};

#else

/* NVRTC cannot save and restore a macro. */
#ifdef __CUDACC_VER_MAJOR__
#define __global__ __attribute__((global))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))
#endif

#endif
