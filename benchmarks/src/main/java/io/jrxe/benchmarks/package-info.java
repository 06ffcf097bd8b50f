/** JMH benchmarks of the parts that run for every packet. */
@NullMarked
package io.jrxe.benchmarks;

import org.jspecify.annotations.NullMarked;
