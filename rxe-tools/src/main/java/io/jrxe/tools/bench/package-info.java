/**
 * {@code jrxe bench}. A {@code BenchSuite} lists trials and targets. Each trial runs once a round, in processes of its
 * own, and gives a sample of some figures. Targets compare the figures' medians.
 */
@NullMarked
package io.jrxe.tools.bench;

import org.jspecify.annotations.NullMarked;
