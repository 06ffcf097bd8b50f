/** Follows the connections of a capture and judges each. Every structure here has a bound, whatever the input. */
@NullMarked
package io.jrxe.tools.explain.analysis;

import org.jspecify.annotations.NullMarked;
