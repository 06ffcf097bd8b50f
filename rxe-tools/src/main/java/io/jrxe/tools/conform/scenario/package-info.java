/** The scenarios of {@code jrxe conform}, and the steps that they are written in. */
@NullMarked
package io.jrxe.tools.conform.scenario;

import org.jspecify.annotations.NullMarked;
