package io.jrxe.daemon.abi;

/** The structs and constants of {@code rdma_user_ioctl_cmds.h} and {@code ib_user_ioctl_cmds.h}. */
public final class Ioctl {
    public static final int UVERBS_OBJECT_MR = 7;
    public static final int UVERBS_METHOD_ADVISE_MR = 2;
    public static final int UVERBS_ATTR_ADVISE_MR_PD_HANDLE = 0;
    public static final int UVERBS_ATTR_ADVISE_MR_ADVICE = 1;
    public static final int UVERBS_ATTR_ADVISE_MR_SGE_LIST = 3;
    public static final int IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_WRITE = 1;
    public static final int IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT = 2;

    private Ioctl() {}

    @CStruct("ib_uverbs_ioctl_hdr")
    public static final class Header {
        public static final int BYTES = 24;
        public static final Field OBJECT_ID = new Field("object_id", 2, 2);
        public static final Field METHOD_ID = new Field("method_id", 4, 2);
        public static final Field NUM_ATTRS = new Field("num_attrs", 6, 2);
    }

    @CStruct("ib_uverbs_attr")
    public static final class Attribute {
        public static final int BYTES = 16;
        public static final Field ATTR_ID = new Field("attr_id", 0, 2);
        public static final Field LEN = new Field("len", 2, 2);
        public static final Field DATA = new Field("data", 8, 8);
    }
}
