/** Reads a capture as a stream, from the file's format down to single RoCEv2 packets. */
@NullMarked
package io.jrxe.tools.capture;

import org.jspecify.annotations.NullMarked;
