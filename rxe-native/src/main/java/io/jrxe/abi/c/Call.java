package io.jrxe.abi.c;

import static io.jrxe.abi.c.Call.Fails.WITH_ERRNO;
import static io.jrxe.abi.c.Call.Fails.WITH_MINUS_ERRNO;
import static io.jrxe.abi.c.Call.Fails.WITH_MINUS_ONE;
import static io.jrxe.abi.c.Call.Fails.WITH_ZERO;
import static io.jrxe.abi.c.Ibv.MUTEX_EXTRA;

import java.util.Locale;

/**
 * Every C function that Java implements. The build generates the C wrappers from this list.
 *
 * <p>Each constant gives the function's entry point, its return value on failure, and a letter for each parameter:
 * {@code p} a pointer or other 64 bits, {@code z} a size, {@code i} an int, {@code u} 32 unsigned bits, {@code x} 32
 * bits of flags or key, and {@code b} a byte.
 */
public enum Call {
    IBV_GET_DEVICE_LIST(verbs("1.1"), WITH_ZERO, "p"),
    IBV_FREE_DEVICE_LIST(verbs("1.1"), WITH_ZERO, "p"),
    IBV_GET_DEVICE_NAME(verbs("1.1"), WITH_ZERO, "p"),
    IBV_GET_DEVICE_GUID(verbs("1.1"), WITH_ZERO, "p"),
    IBV_OPEN_DEVICE(verbs("1.1"), WITH_ZERO, "p"),
    IBV_CLOSE_DEVICE(verbs("1.1"), WITH_MINUS_ONE, "p"),
    IBV_GET_ASYNC_EVENT(verbs("1.1"), WITH_MINUS_ONE, "pp"),
    IBV_ACK_ASYNC_EVENT(verbs("1.1"), WITH_ZERO, "p"),

    IBV_QUERY_DEVICE(verbs("1.1"), WITH_ERRNO, "pp"),
    IBV_QUERY_DEVICE_EX(extended(216), WITH_ERRNO, "pppz"),
    IBV_QUERY_PORT(verbs("1.1"), WITH_ERRNO, "pbp"),
    IBV_QUERY_GID(verbs("1.1"), WITH_MINUS_ONE, "pbip"),
    IBV_QUERY_GID_TYPE(verbs("PRIVATE_34"), WITH_MINUS_ONE, "pbip"),
    _IBV_QUERY_GID_EX(verbs("1.11"), WITH_ERRNO, "puipxz"),
    _IBV_QUERY_GID_TABLE(verbs("1.11"), WITH_MINUS_ERRNO, "ppzxz"),
    IBV_QUERY_PKEY(verbs("1.1"), WITH_MINUS_ONE, "pbip"),
    IBV_GET_PKEY_INDEX(verbs("1.5"), WITH_MINUS_ONE, "pbx"),

    IBV_ALLOC_PD(verbs("1.1"), WITH_ZERO, "p"),
    IBV_DEALLOC_PD(verbs("1.1"), WITH_ERRNO, "p"),
    IBV_REG_MR(verbs("1.1"), WITH_ZERO, "ppzx"),
    IBV_REG_MR_IOVA(verbs("1.7"), WITH_ZERO, "ppzpx"),
    IBV_REG_MR_IOVA2(verbs("1.8"), WITH_ZERO, "ppzpx"),
    IBV_REREG_MR(verbs("1.1"), WITH_MINUS_ONE, "pxppzx"),
    IBV_DEREG_MR(verbs("1.1"), WITH_ERRNO, "p"),
    IBV_ALLOC_MW(ops(64), WITH_ZERO, "pi"),
    IBV_DEALLOC_MW(ops(80), WITH_ERRNO, "p"),
    IBV_CREATE_AH(verbs("1.1"), WITH_ZERO, "pp"),
    IBV_INIT_AH_FROM_WC(verbs("1.1"), WITH_MINUS_ONE, "pbppp"),
    IBV_CREATE_AH_FROM_WC(verbs("1.1"), WITH_ZERO, "pppb"),
    IBV_DESTROY_AH(verbs("1.1"), WITH_ERRNO, "p"),

    IBV_CREATE_COMP_CHANNEL(verbs("1.0"), WITH_ZERO, "p"),
    IBV_DESTROY_COMP_CHANNEL(verbs("1.0"), WITH_ERRNO, "p"),
    IBV_CREATE_CQ(verbs("1.1"), WITH_ZERO, "pippi"),
    IBV_CREATE_CQ_EX(extended(200), WITH_ZERO, "pp"),
    IBV_RESIZE_CQ(verbs("1.1"), WITH_ERRNO, "pi"),
    IBV_DESTROY_CQ(verbs("1.1"), WITH_ERRNO, "p"),
    IBV_GET_CQ_EVENT(verbs("1.1"), WITH_MINUS_ONE, "ppp"),
    IBV_ACK_CQ_EVENTS(verbs("1.1"), WITH_ZERO, "pu"),

    IBV_CREATE_SRQ(verbs("1.1"), WITH_ZERO, "pp"),
    IBV_MODIFY_SRQ(verbs("1.1"), WITH_ERRNO, "ppx"),
    IBV_QUERY_SRQ(verbs("1.1"), WITH_ERRNO, "pp"),
    IBV_DESTROY_SRQ(verbs("1.1"), WITH_ERRNO, "p"),
    IBV_CREATE_QP(verbs("1.1"), WITH_ZERO, "pp"),
    IBV_CREATE_QP_EX(extended(264), WITH_ZERO, "pp"),
    IBV_QP_TO_QP_EX(verbs("1.6"), WITH_ZERO, "p"),
    IBV_MODIFY_QP(verbs("1.1"), WITH_ERRNO, "ppx"),
    IBV_QUERY_QP(verbs("1.1"), WITH_ERRNO, "ppxp"),
    IBV_QUERY_QP_DATA_IN_ORDER(verbs("1.14"), WITH_ZERO, "pix"),
    IBV_DESTROY_QP(verbs("1.1"), WITH_ERRNO, "p"),
    IBV_ATTACH_MCAST(verbs("1.1"), WITH_ERRNO, "pp"),
    IBV_DETACH_MCAST(verbs("1.1"), WITH_ERRNO, "pp"),

    IBV_BIND_MW(ops(72), WITH_ERRNO, "ppp"),
    IBV_POLL_CQ(ops(96), WITH_MINUS_ERRNO, "pip"),
    IBV_REQ_NOTIFY_CQ(ops(104), WITH_ERRNO, "pi"),
    IBV_POST_SRQ_RECV(ops(168), WITH_ERRNO, "ppp"),
    IBV_POST_SEND(ops(208), WITH_ERRNO, "ppp"),
    IBV_POST_RECV(ops(216), WITH_ERRNO, "ppp"),

    IBV_WR_ATOMIC_CMP_SWP(qpEx(184), WITH_ZERO, "pxppp"),
    IBV_WR_ATOMIC_FETCH_ADD(qpEx(192), WITH_ZERO, "pxpp"),
    IBV_WR_BIND_MW(qpEx(200), WITH_ZERO, "ppxp"),
    IBV_WR_LOCAL_INV(qpEx(208), WITH_ZERO, "px"),
    IBV_WR_RDMA_READ(qpEx(216), WITH_ZERO, "pxp"),
    IBV_WR_RDMA_WRITE(qpEx(224), WITH_ZERO, "pxp"),
    IBV_WR_RDMA_WRITE_IMM(qpEx(232), WITH_ZERO, "pxpx"),
    IBV_WR_SEND(qpEx(240), WITH_ZERO, "p"),
    IBV_WR_SEND_IMM(qpEx(248), WITH_ZERO, "px"),
    IBV_WR_SEND_INV(qpEx(256), WITH_ZERO, "px"),
    IBV_WR_SEND_TSO(qpEx(264), WITH_ZERO, "p"),
    IBV_WR_SET_UD_ADDR(qpEx(272), WITH_ZERO, "ppxx"),
    IBV_WR_SET_XRC_SRQN(qpEx(280), WITH_ZERO, "p"),
    IBV_WR_SET_INLINE_DATA(qpEx(288), WITH_ZERO, "ppz"),
    IBV_WR_SET_INLINE_DATA_LIST(qpEx(296), WITH_ZERO, "pzp"),
    IBV_WR_SET_SGE(qpEx(304), WITH_ZERO, "pxpu"),
    IBV_WR_SET_SGE_LIST(qpEx(312), WITH_ZERO, "pzp"),
    IBV_WR_START(qpEx(320), WITH_ZERO, "p"),
    IBV_WR_COMPLETE(qpEx(328), WITH_ERRNO, "p"),
    IBV_WR_ABORT(qpEx(336), WITH_ZERO, "p"),
    IBV_WR_ATOMIC_WRITE(qpEx(344), WITH_ZERO, "pxpp"),
    IBV_WR_FLUSH(qpEx(352), WITH_ZERO, "pxpzbb"),

    IBV_START_POLL(cqEx(144), WITH_ERRNO, "pp"),
    IBV_NEXT_POLL(cqEx(152), WITH_ERRNO, "p"),
    IBV_END_POLL(cqEx(160), WITH_ZERO, "p"),
    IBV_WC_READ_OPCODE(cqEx(168), WITH_ZERO, "p"),
    IBV_WC_READ_VENDOR_ERR(cqEx(176), WITH_ZERO, "p"),
    IBV_WC_READ_BYTE_LEN(cqEx(184), WITH_ZERO, "p"),
    IBV_WC_READ_IMM_DATA(cqEx(192), WITH_ZERO, "p"),
    IBV_WC_READ_QP_NUM(cqEx(200), WITH_ZERO, "p"),
    IBV_WC_READ_SRC_QP(cqEx(208), WITH_ZERO, "p"),
    IBV_WC_READ_WC_FLAGS(cqEx(216), WITH_ZERO, "p"),
    IBV_WC_READ_SLID(cqEx(224), WITH_ZERO, "p"),
    IBV_WC_READ_SL(cqEx(232), WITH_ZERO, "p"),
    IBV_WC_READ_DLID_PATH_BITS(cqEx(240), WITH_ZERO, "p"),

    RDMA_GET_DEVICES(cm("1.0"), WITH_ZERO, "p"),
    RDMA_FREE_DEVICES(cm("1.0"), WITH_ZERO, "p"),
    RDMA_CREATE_EVENT_CHANNEL(cm("1.0"), WITH_ZERO, ""),
    RDMA_DESTROY_EVENT_CHANNEL(cm("1.0"), WITH_ZERO, "p"),
    RDMA_GET_CM_EVENT(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_ACK_CM_EVENT(cm("1.0"), WITH_MINUS_ONE, "p"),
    RDMA_CREATE_ID(cm("1.0"), WITH_MINUS_ONE, "pppx"),
    RDMA_DESTROY_ID(cm("1.0"), WITH_MINUS_ONE, "p"),
    RDMA_MIGRATE_ID(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_SET_OPTION(cm("1.0"), WITH_MINUS_ONE, "piipz"),
    RDMA_GET_SRC_PORT(cm("1.0"), WITH_ZERO, "p"),
    RDMA_GET_DST_PORT(cm("1.0"), WITH_ZERO, "p"),
    RDMA_BIND_ADDR(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_RESOLVE_ADDR(cm("1.0"), WITH_MINUS_ONE, "pppi"),
    RDMA_RESOLVE_ROUTE(cm("1.0"), WITH_MINUS_ONE, "pi"),
    RDMA_LISTEN(cm("1.0"), WITH_MINUS_ONE, "pi"),
    RDMA_CONNECT(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_ACCEPT(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_REJECT(cm("1.0"), WITH_MINUS_ONE, "ppb"),
    RDMA_REJECT_ECE(cm("1.3"), WITH_MINUS_ONE, "ppb"),
    RDMA_ESTABLISH(cm("1.2"), WITH_MINUS_ONE, "p"),
    RDMA_NOTIFY(cm("1.0"), WITH_MINUS_ONE, "pi"),
    RDMA_DISCONNECT(cm("1.0"), WITH_MINUS_ONE, "p"),
    RDMA_JOIN_MULTICAST(cm("1.0"), WITH_MINUS_ONE, "ppp"),
    RDMA_JOIN_MULTICAST_EX(cm("1.1"), WITH_MINUS_ONE, "ppp"),
    RDMA_LEAVE_MULTICAST(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_INIT_QP_ATTR(cm("1.2"), WITH_MINUS_ONE, "ppp"),
    RDMA_CREATE_QP(cm("1.0"), WITH_MINUS_ONE, "ppp"),
    RDMA_CREATE_QP_EX(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_DESTROY_QP(cm("1.0"), WITH_ZERO, "p"),
    RDMA_CREATE_SRQ(cm("1.0"), WITH_MINUS_ONE, "ppp"),
    RDMA_CREATE_SRQ_EX(cm("1.0"), WITH_MINUS_ONE, "pp"),
    RDMA_DESTROY_SRQ(cm("1.0"), WITH_ZERO, "p"),
    RDMA_GETADDRINFO(cm("1.0"), WITH_MINUS_ONE, "pppp"),
    RDMA_FREEADDRINFO(cm("1.0"), WITH_ZERO, "p"),
    RDMA_CREATE_EP(cm("1.0"), WITH_MINUS_ONE, "pppp"),
    RDMA_DESTROY_EP(cm("1.0"), WITH_ZERO, "p"),
    RDMA_GET_REQUEST(cm("1.0"), WITH_MINUS_ONE, "pp"),

    JRXE_SHUTDOWN(new Internal(), WITH_ZERO, "");

    /** What a function returns when it fails, besides setting errno. {@code WITH_ZERO} also covers NULL and void. */
    public enum Fails {
        WITH_ZERO,
        WITH_ERRNO,
        WITH_MINUS_ONE,
        WITH_MINUS_ERRNO
    }

    /** The structs that hold function pointers, through which the headers' inline functions call. */
    public enum Table {
        IBV_CONTEXT,
        VERBS_CONTEXT,
        IBV_QP_EX,
        IBV_CQ_EX;

        /** Points the struct's members at their wrappers. */
        public void fill(long struct) {
            for (Call call : BY_ORDINAL) {
                if (call.entry instanceof Slot slot && slot.table == this) {
                    Field.LONG.set(struct + slot.offset, Field.LONG.get(wrappers + (long) call.ordinal() * Long.BYTES));
                }
            }
        }
    }

    /** A function's entry point: an exported symbol, or a function pointer in a struct. */
    public sealed interface Entry {}

    public record Symbol(String version) implements Entry {}

    public record Slot(Table table, int offset) implements Entry {}

    record Internal() implements Entry {}

    private static final Call[] BY_ORDINAL = values();
    private static volatile long wrappers;

    @SuppressWarnings("ImmutableEnumChecker") // Every kind of entry is a record of immutable values.
    private final Entry entry;

    private final Fails fails;
    private final String parameters;

    Call(Entry entry, Fails fails, String parameters) {
        this.entry = entry;
        this.fails = fails;
        this.parameters = parameters;
    }

    public static Call of(long frame) {
        return BY_ORDINAL[CallFrame.CALL.get(frame)];
    }

    /** Sets the address of {@code jrxe_wrappers}, the C array of wrapper functions by ordinal. */
    public static void setWrapperTable(long address) {
        wrappers = address;
    }

    public String cName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Entry entry() {
        return entry;
    }

    public Fails fails() {
        return fails;
    }

    public String parameters() {
        return parameters;
    }

    public boolean isIn(Table table) {
        return entry instanceof Slot slot && slot.table == table;
    }

    /** Tells whether programs make this call for every message. */
    public boolean isDataPath() {
        return entry instanceof Slot || this == IBV_GET_CQ_EVENT || this == IBV_ACK_CQ_EVENTS;
    }

    boolean isEmptyPoll(long result) {
        return this == IBV_POLL_CQ ? result == 0 : this == IBV_START_POLL && result == C.ENOENT;
    }

    private static Entry verbs(String version) {
        return new Symbol("IBVERBS_".concat(version));
    }

    private static Entry cm(String version) {
        return new Symbol("RDMACM_".concat(version));
    }

    private static Entry ops(int offset) {
        return new Slot(Table.IBV_CONTEXT, offset);
    }

    private static Entry extended(int offset) {
        return new Slot(Table.VERBS_CONTEXT, offset);
    }

    private static Entry qpEx(int offset) {
        return new Slot(Table.IBV_QP_EX, offset + MUTEX_EXTRA);
    }

    private static Entry cqEx(int offset) {
        return new Slot(Table.IBV_CQ_EX, offset + MUTEX_EXTRA);
    }
}
