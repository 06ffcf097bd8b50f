/** Unpacks the libraries, and gives the environment in which programs load them. */
@NullMarked
package io.jrxe.abi.launch;

import org.jspecify.annotations.NullMarked;
