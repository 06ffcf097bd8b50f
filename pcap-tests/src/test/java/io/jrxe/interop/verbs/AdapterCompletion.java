package io.jrxe.interop.verbs;

import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import java.util.OptionalInt;

/** A work completion from either device. Only jrxe gives a description of the cause. */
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
