/* Sums that are added as if the exponent had no upper limit. float_template.h includes this.
 *
 * A finite sum never overflowed, so it is right as it is, and only another is added again. That may
 * be done for any part of a sum, and gives the same bits. An unbounded number is then a pair: `re`
 * is its value, or an infinity if that does not fit; and where `re` is not finite, `im` is the
 * value times the square of SHRINKING, which brings any sum of products within range. */

SCALAR T OWN(add_guarded)(T a, T b) { return a + b; }

SCALAR COMPLEX OWN(unbounded)(T x) {
    const COMPLEX pair = {x, x};
    return pair;
}

/* A product overflows only if neither factor is so small that it loses by being shrunken. */
SCALAR COMPLEX OWN(unbounded_product)(T a, T b) {
    const T plain = a * b, shrunken = (a * SHRINKING) * (b * SHRINKING);
    const COMPLEX pair = {plain, OWN(isfinite)(shrunken) ? shrunken : plain};
    return pair;
}

/* Two numbers overflow only if one is so large that the other loses nothing by being shrunken. */
SCALAR COMPLEX OWN(add_unbounded)(COMPLEX a, COMPLEX b) {
    const T plain = a.re + b.re;
    const T first = a.re * SHRINKING * SHRINKING, second = b.re * SHRINKING * SHRINKING;
    const T shrunken = (OWN(isfinite)(a.re) ? first : a.im) + (OWN(isfinite)(b.re) ? second : b.im);
    const T restored = shrunken * (1 / SHRINKING) * (1 / SHRINKING);
    const COMPLEX sum = {OWN(isfinite)(plain) ? plain : restored, shrunken};
    return sum;
}

/* An infinity stays if `again` has lost it, as a product with what has underflowed does. */
SCALAR T OWN(rescued)(T plain, T again) {
    return (OWN(isfinite)(plain) | (again != again)) ? plain : again;
}
