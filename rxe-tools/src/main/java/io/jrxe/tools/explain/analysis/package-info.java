/**
 * Tracks the connections of a capture and gives each a verdict. Every data structure here is bounded, whatever the
 * input.
 */
@NullMarked
package io.jrxe.tools.explain.analysis;

import org.jspecify.annotations.NullMarked;
