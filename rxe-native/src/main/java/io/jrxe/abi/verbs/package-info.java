/** libibverbs. Each {@code Ibv} class translates between the C struct of that name and the Java verbs API. */
@NullMarked
package io.jrxe.abi.verbs;

import org.jspecify.annotations.NullMarked;
