/* Describes the parameters of the kernel CUDAVEC_KERNEL, so that the host can check its arguments.
 * This follows a user's source, so it includes nothing and keeps its names in a namespace. The
 * numbers are those of src/core/user.h and of cv_dtype. */
namespace cudavec_signatures {

enum { by_value, reads, writes, most_parameters = 64 };

template <class Type> struct element {
    enum { dtype = -1 };
};
#define CUDAVEC_ELEMENT(Type, number)  \
    template <> struct element<Type> { \
        enum { dtype = (number) };     \
    };
CUDAVEC_ELEMENT(bool, 0)
CUDAVEC_ELEMENT(signed char, 1)
CUDAVEC_ELEMENT(short, 2)
CUDAVEC_ELEMENT(int, 3)
CUDAVEC_ELEMENT(long, sizeof(long) == 4 ? 3 : 4)
CUDAVEC_ELEMENT(long long, 4)
CUDAVEC_ELEMENT(unsigned char, 5)
CUDAVEC_ELEMENT(unsigned short, 6)
CUDAVEC_ELEMENT(unsigned, 7)
CUDAVEC_ELEMENT(unsigned long, sizeof(long) == 4 ? 7 : 8)
CUDAVEC_ELEMENT(unsigned long long, 8)
CUDAVEC_ELEMENT(float, 11)
CUDAVEC_ELEMENT(double, 12)

template <class Type> struct parameter : element<Type> {
    enum { form = by_value };
};
template <class Type> struct parameter<const Type *> : element<Type> {
    enum { form = reads };
};
template <class Type> struct parameter<Type *> : element<Type> {
    enum { form = writes };
};

template <class Kernel> struct signature;
template <class... Types> struct signature<void(Types...)> {
    static_assert(sizeof...(Types) <= most_parameters, "a kernel has at most 64 parameters");
    static __device__ void describe(int *words) {
        *words++ = sizeof...(Types);
        ((*words++ = parameter<Types>::form, *words++ = parameter<Types>::dtype), ...);
    }
};

} // namespace cudavec_signatures

extern "C" __global__ void cudavec_signature(int *cudavec_words) {
    cudavec_signatures::signature<decltype(CUDAVEC_KERNEL)>::describe(cudavec_words);
}
