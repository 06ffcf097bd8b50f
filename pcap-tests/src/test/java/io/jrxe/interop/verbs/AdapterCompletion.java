package io.jrxe.interop.verbs;

import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import java.util.OptionalInt;

/** A work completion from either device. The cause is in words where the device has any. */
record AdapterCompletion(
        long id,
        CompletionStatus status,
        Operation operation,
        long length,
        int qpNumber,
        int sourceQpNumber,
        OptionalInt immediate,
        OptionalInt invalidatedKey,
        String cause) {}
