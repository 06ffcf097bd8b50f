/** Generates the C wrappers and compiles the libraries. Maven runs it; nothing does at run time. */
@NullMarked
package io.jrxe.abi.build;

import org.jspecify.annotations.NullMarked;
