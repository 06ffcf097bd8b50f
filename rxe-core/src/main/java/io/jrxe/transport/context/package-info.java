/** What the requester and the responder of one QP share: its attributes, its CQs and its diagnostics. */
@NullMarked
package io.jrxe.transport.context;

import org.jspecify.annotations.NullMarked;
