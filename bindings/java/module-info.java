/** GPU arrays that fuse, with gradients and compiled functions. */
module cudavec {
    exports cudavec;
}
