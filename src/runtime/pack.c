/* The exports for kernel packs. */
#include "graph/array.h"

#ifdef CUDAVEC_WITH_CUDA
#include "cuda/pack.h"
#define WITH_CUDA(call) (call)
#else
#define WITH_CUDA(call) fail(CV_UNSUPPORTED, "this build has no CUDA back end")
#endif

cv_status cv_pack_path(const char **path) {
    call_begin(__func__);
    if (require(path, "path"))
        WITH_CUDA(pack_locate(path));
    return call_end();
}

cv_status cv_pack_collect(cv_collection kernels) {
    call_begin(__func__);
    if ((unsigned)kernels > CV_COLLECT_ALL)
        fail(CV_INVALID_ARGUMENT, "kernels is %d, which is not a cv_collection", (int)kernels);
    else
        WITH_CUDA(collection_choose(kernels));
    return call_end();
}

cv_status cv_pack_add(const char *path) {
    call_begin(__func__);
    if (require(path, "path"))
        WITH_CUDA(collection_add_file(path));
    return call_end();
}

cv_status cv_pack_write(int64_t *kernels, const char *path, const char *architectures) {
    call_begin(__func__);
    if (require(kernels, "kernels") && require(path, "path") &&
        require(architectures, "architectures"))
        WITH_CUDA(pack_write(kernels, path, architectures));
    return call_end();
}
