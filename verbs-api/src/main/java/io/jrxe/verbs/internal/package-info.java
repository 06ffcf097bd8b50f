/** What jrxe's devices offer its endpoints beyond the verbs. This is no API, and it may change in any release. */
@NullMarked
package io.jrxe.verbs.internal;

import org.jspecify.annotations.NullMarked;
