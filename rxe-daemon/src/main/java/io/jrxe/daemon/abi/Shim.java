package io.jrxe.daemon.abi;

/** The messages of the shim's {@code protocol.h}, which explains them. */
public final class Shim {
    @CEnum("JRXE_")
    public enum Operation {
        HELLO,
        SYSFS,
        OPEN,
        WRITE,
        READ,
        IOCTL,
        UNMAP,
        EXIT,
        PING,
        STATUS,
        STOP
    }

    @CEnum("JRXE_")
    public enum Kind {
        NO_FILE,
        UVERBS,
        UCMA,
        COMPLETION_EVENTS,
        ASYNC_EVENTS,
        NETLINK
    }

    @CEnum("JRXE_")
    public enum Question {
        NO_QUESTION,
        WHICH_FILE,
        IS_READABLE,
        IS_WRITABLE
    }

    @CEnum("JRXE_DOORBELL_")
    public enum Doorbell {
        WAITS,
        READY,
        RUNG
    }

    public static final int JRXE_PASSES_MEMORY = 1;
    public static final int JRXE_PASSES_MAPS = 2;
    public static final int JRXE_PASSES_LOG = 4;
    public static final int JRXE_DOORBELLS_OFFSET = 4096;
    public static final int JRXE_DOORBELLS = 32_768;
    public static final int JRXE_HEADER_BYTES = 65_536;
    public static final int JRXE_TEXT_BYTES = 4096;
    public static final int JRXE_LOST = 4095;
    public static final int JRXE_LISTENER = 3;

    private Shim() {}

    @CStruct("jrxe_request")
    public static final class Request {
        public static final int BYTES = 40;
        public static final Field OPERATION = new Field("operation", 0, 4);
        public static final Field QUESTION = new Field("question", 4, 4);
        public static final Field FILE = new Field("file", 8, 8);
        public static final Field ADDRESS = new Field("address", 16, 8);
        public static final Field LENGTH = new Field("length", 24, 8);
        public static final Field ANSWER = new Field("answer", 32, 8);
    }

    @CStruct("jrxe_reply")
    public static final class Reply {
        public static final int BYTES = 72;
        public static final Field RESULT = new Field("result", 0, 8);
        public static final Field QUESTION = new Field("question", 8, 4);
        public static final Field KIND = new Field("kind", 12, 4);
        public static final Field FILE = new Field("file", 16, 8);
        public static final Field ADDRESS = new Field("address", 24, 8);
        public static final Field LENGTH = new Field("length", 32, 8);
        public static final Field TOKENS = new Field("tokens", 40, 32);
    }

    @CStruct("jrxe_tokens")
    public static final class Tokens {
        public static final int BYTES = 16;
        public static final Field FILE = new Field("file", 0, 8);
        public static final Field COUNT = new Field("count", 8, 8);
    }
}
