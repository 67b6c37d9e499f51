/* The calls of `cudavec selftest`. */
#ifndef CUDAVEC_LOADER_KNOWN_ANSWERS_H
#define CUDAVEC_LOADER_KNOWN_ANSWERS_H

typedef struct known_answer {
    const char *function;
    const char *arguments; /* as for `cudavec call`, between single spaces */
    /* "PARAMETER=[VALUES]", "error=TEXT" for a part of an error's text, or "" for a call
     * that only has to succeed. */
    const char *expected;
    double tolerance; /* relative; with 0 the values are exact */
} known_answer;

/* Ends with a NULL function. */
extern const known_answer known_answers[];

#endif
