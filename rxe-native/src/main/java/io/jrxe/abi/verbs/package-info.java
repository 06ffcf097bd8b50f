/** libibverbs: one class for each kind of handle, which translates between its C structs and the verbs API. */
@NullMarked
package io.jrxe.abi.verbs;

import org.jspecify.annotations.NullMarked;
