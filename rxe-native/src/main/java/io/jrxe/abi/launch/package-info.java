/** Unpacks the libraries, and provides the environment variables that make programs load them. */
@NullMarked
package io.jrxe.abi.launch;

import org.jspecify.annotations.NullMarked;
