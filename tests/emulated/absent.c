/* Built under the names of the vendors' libraries, so that the real ones are never opened. The
 * library takes a file that lacks their functions for a missing one. */
const char cudavec_absent[] = "the emulator has no such library";
