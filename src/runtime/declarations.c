#include "cudavec/runtime.h"

const char *cv_declarations(void) {
    static const char text[] = {
#include "declarations.inc"
    };
    return text;
}
