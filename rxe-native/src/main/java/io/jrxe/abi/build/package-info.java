/** Generates the C wrappers and compiles the libraries. It is used only during the Maven build. */
@NullMarked
package io.jrxe.abi.build;

import org.jspecify.annotations.NullMarked;
