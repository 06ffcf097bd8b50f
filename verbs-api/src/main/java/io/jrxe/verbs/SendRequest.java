package io.jrxe.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A send work request ({@code struct ibv_send_wr}). It starts as an unsignalled SEND of no bytes. Methods such as
 * {@link #write} only choose the operation: nothing is sent until {@link QueuePair#postSend}.
 *
 * {@snippet :
 * qp.postSend(new SendRequest().write(remote).add(region.slice(0, 64)).signaled(true));
 * }
 */
public final class SendRequest extends WorkRequest<SendRequest> {
    private static final int MAX_INLINE_STORAGE = 1 << 16;
    private static final MemorySegment NO_BYTES = MemorySegment.ofArray(new byte[0]);

    private Operation operation = Operation.SEND;
    private boolean signaled;
    private boolean solicited;
    private boolean fenced;
    private long remoteAddress;
    private int key;
    private long operand;
    private long compare;
    private boolean hasImmediate;
    private int immediate;
    private boolean invalidates;
    private boolean wholeRegion;
    private Set<Access> access = Set.of();
    private @Nullable MemoryWindow window;
    private @Nullable AddressHandle addressHandle;
    private int remoteQpNumber;
    private int qKey;
    private MemorySegment inline = NO_BYTES;
    private int inlineLength;

    /** Creates an unsignalled SEND of no bytes. */
    public SendRequest() {}

    @Override
    SendRequest self() {
        return this;
    }

    @Override
    public SendRequest clear() {
        signaled = solicited = fenced = hasImmediate = false;
        addressHandle = null;
        inlineLength = 0;
        return super.clear().send();
    }

    /** Makes this a SEND, which delivers the buffers to the peer's next receive. */
    public SendRequest send() {
        return setOperation(Operation.SEND, 0, 0);
    }

    /** Makes this a SEND that also invalidates the peer's type 2 window with this rkey. RC only. */
    public SendRequest sendAndInvalidate(int remoteKey) {
        setOperation(Operation.SEND, 0, remoteKey).invalidates = true;
        return this;
    }

    /** Makes this an RDMA WRITE of the buffers to the peer's memory. The last byte becomes visible last. */
    public SendRequest write(long remoteAddress, int remoteKey) {
        return setOperation(Operation.WRITE, remoteAddress, remoteKey);
    }

    /** Makes this an RDMA WRITE of the buffers to the start of {@code target}. */
    public SendRequest write(RemoteRegion target) {
        return write(target.address(), target.key());
    }

    /** Makes this an RDMA READ from the peer's memory into the buffers. RC only. */
    public SendRequest read(long remoteAddress, int remoteKey) {
        return setOperation(Operation.READ, remoteAddress, remoteKey);
    }

    /** Makes this an RDMA READ from the start of {@code source} into the buffers. */
    public SendRequest read(RemoteRegion source) {
        return read(source.address(), source.key());
    }

    /**
     * Makes this an atomic compare-and-swap, which replaces an aligned remote 64-bit value if it equals
     * {@code expected}. The request needs an 8-byte buffer, which receives the original value. RC only.
     */
    public SendRequest compareAndSwap(long remoteAddress, int remoteKey, long expected, long replacement) {
        setOperation(Operation.COMPARE_AND_SWAP, remoteAddress, remoteKey).operand = replacement;
        compare = expected;
        return this;
    }

    /**
     * Makes this an atomic fetch-and-add on an aligned remote 64-bit value. The request needs an 8-byte buffer, which
     * receives the original value. RC only.
     */
    public SendRequest fetchAndAdd(long remoteAddress, int remoteKey, long addend) {
        setOperation(Operation.FETCH_AND_ADD, remoteAddress, remoteKey).operand = addend;
        return this;
    }

    /** Makes this an ATOMIC WRITE of {@code value}, in this host's byte order, to an aligned address. RC only. */
    public SendRequest atomicWrite(long remoteAddress, int remoteKey, long value) {
        setOperation(Operation.ATOMIC_WRITE, remoteAddress, remoteKey).operand = value;
        return this;
    }

    /**
     * Makes this a FLUSH of earlier WRITEs to a remote range. RC only.
     *
     * @param placement {@link Access#FLUSH_GLOBAL}, {@link Access#FLUSH_PERSISTENT} or both
     */
    public SendRequest flush(long remoteAddress, int remoteKey, long length, Set<Access> placement) {
        Objects.requireNonNull(placement, "placement");
        setOperation(Operation.FLUSH, remoteAddress, remoteKey).operand = length;
        access = placement;
        return this;
    }

    /** Makes this a FLUSH of earlier WRITEs to the whole remote region with this rkey. */
    public SendRequest flushRegion(int remoteKey, Set<Access> placement) {
        flush(0, remoteKey, 0, placement).wholeRegion = true;
        return this;
    }

    /**
     * Makes this a bind of a memory window to the request's single buffer. With no buffer, it unbinds a type 1 window.
     * RC and UC only.
     *
     * @param newKey the window's new rkey. Only its low byte can be chosen; see {@link MemoryWindow#nextKey}
     */
    public SendRequest bindWindow(MemoryWindow target, int newKey, Set<Access> rights) {
        Objects.requireNonNull(target, "target");
        Objects.requireNonNull(rights, "rights");
        setOperation(Operation.BIND_WINDOW, 0, newKey).window = target;
        access = rights;
        return this;
    }

    /**
     * Makes this a local invalidate of the type 2 window with this rkey. It runs once all earlier requests have
     * finished. RC and UC only.
     */
    public SendRequest invalidate(int windowKey) {
        return setOperation(Operation.LOCAL_INVALIDATE, 0, windowKey);
    }

    private SendRequest setOperation(Operation newOperation, long address, int newKey) {
        operation = newOperation;
        remoteAddress = address;
        key = newKey;
        invalidates = wholeRegion = false;
        window = null;
        access = Set.of();
        return this;
    }

    /** Sets the destination of a UD send. If the Q_Key's top bit is set, the sending QP's own Q_Key is used. */
    public SendRequest to(AddressHandle handle, int qpNumber, int remoteQKey) {
        remoteQpNumber = Arguments.inRange("A QP number", qpNumber, 0, Arguments.MAX_24_BITS);
        addressHandle = handle;
        qKey = remoteQKey;
        return this;
    }

    /** Appends a copy of {@code bytes} to the inline data of a SEND or WRITE. An inline request has no buffers. */
    public SendRequest addInline(byte[] bytes) {
        return addInline(MemorySegment.ofArray(bytes), 0, bytes.length);
    }

    /** Appends a copy of any memory, registered or not, to the inline data. */
    public SendRequest addInline(MemorySegment source, long offset, long length) {
        int total = (int) Arguments.inRange("The length of inline data", inlineLength + length, 0, MAX_INLINE_STORAGE);
        if (total > inline.byteSize()) {
            inline = MemorySegment.ofArray(new byte[Math.max(total, 2 * inlineLength)])
                    .copyFrom(inline);
        }
        MemorySegment.copy(source, offset, inline, inlineLength, length);
        inlineLength = total;
        return this;
    }

    /** Returns the length of the inline data. */
    public int inlineLength() {
        return inlineLength;
    }

    /** Copies the inline data to the start of {@code target}. */
    public void copyInlineTo(MemorySegment target) {
        MemorySegment.copy(inline, 0, target, 0, inlineLength);
    }

    /**
     * Sets four bytes of immediate data on a SEND or WRITE. The peer reads them from its receive completion, so a WRITE
     * with immediate data consumes a receive.
     */
    public SendRequest immediate(int value) {
        hasImmediate = true;
        immediate = value;
        return this;
    }

    /** Returns the immediate data. */
    public int immediate() {
        return immediate;
    }

    /** Tells whether the request has immediate data. */
    public boolean hasImmediate() {
        return hasImmediate;
    }

    /** Sets whether the request generates a completion when it succeeds. A failure always generates one. */
    public SendRequest signaled(boolean value) {
        signaled = value;
        return this;
    }

    /** Tells whether the request generates a completion when it succeeds. */
    public boolean signaled() {
        return signaled;
    }

    /** Sets whether the message wakes a receiver that is armed for solicited completions only. */
    public SendRequest solicited(boolean value) {
        solicited = value;
        return this;
    }

    /** Tells whether the message is solicited. */
    public boolean solicited() {
        return solicited;
    }

    /**
     * Sets whether the request waits until all earlier READs and atomics have finished. Without a fence, a READ may
     * return the data of a later WRITE.
     */
    public SendRequest fenced(boolean value) {
        fenced = value;
        return this;
    }

    /** Tells whether the request is fenced. */
    public boolean fenced() {
        return fenced;
    }

    /** Returns the operation. */
    public Operation operation() {
        return operation;
    }

    /** Returns the address in the peer's memory. */
    public long remoteAddress() {
        return remoteAddress;
    }

    /** Returns the key that the operation uses, sets or invalidates. */
    public int key() {
        return key;
    }

    /** Returns the value to swap in, add or write, or the length to flush. */
    public long operand() {
        return operand;
    }

    /** Returns the value that a compare-and-swap expects. */
    public long expected() {
        return compare;
    }

    /** Tells whether this SEND invalidates {@link #key()}. */
    public boolean invalidates() {
        return invalidates;
    }

    /** Tells whether this FLUSH covers its whole region. */
    public boolean flushesRegion() {
        return wholeRegion;
    }

    /** Returns the access rights of a bind, or the placement type of a FLUSH. */
    public Set<Access> access() {
        return access;
    }

    /** Returns the window to bind. */
    public @Nullable MemoryWindow window() {
        return window;
    }

    /** Returns the address handle of a UD send. */
    public @Nullable AddressHandle addressHandle() {
        return addressHandle;
    }

    /** Returns the destination QP number of a UD send. */
    public int remoteQpNumber() {
        return remoteQpNumber;
    }

    /** Returns the Q_Key of a UD send. */
    public int qKey() {
        return qKey;
    }

    @Override
    public String toString() {
        var text = new StringJoiner(", ").add(describe(operation.name(), inlineLength));
        if (remoteAddress != 0 || key != 0) {
            text.add("at 0x%x with key 0x%x".formatted(remoteAddress, key));
        }
        if (hasImmediate) {
            text.add("immediate 0x%x".formatted(immediate));
        }
        return text.add(signaled ? "signalled" : "unsignalled").toString();
    }
}
