/** C as Java sees it: the functions, structs and constants of the headers, raw memory, and descriptors. */
@NullMarked
package io.jrxe.abi.c;

import org.jspecify.annotations.NullMarked;
