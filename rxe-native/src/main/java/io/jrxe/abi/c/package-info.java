/** The C interface: the functions, structs and constants of the headers, raw memory, and file descriptors. */
@NullMarked
package io.jrxe.abi.c;

import org.jspecify.annotations.NullMarked;
