/** Settings and fault plans. */
@NullMarked
package io.jrxe.config;

import org.jspecify.annotations.NullMarked;
