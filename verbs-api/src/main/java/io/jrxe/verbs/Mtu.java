package io.jrxe.verbs;

/** The path MTU: the maximum payload of one packet. Both ends of a connection must use the same value. */
public enum Mtu {
    MTU_256,
    MTU_512,
    MTU_1024,
    MTU_2048,
    MTU_4096;

    /** Returns the size in bytes. */
    public int bytes() {
        return 256 << ordinal();
    }

    /** Returns the InfiniBand code, 1 to 5. */
    public int code() {
        return ordinal() + 1;
    }

    /** Returns the MTU with this InfiniBand code. */
    public static Mtu ofCode(int code) {
        return values()[Arguments.inRange("An MTU code", code, 1, 5) - 1];
    }

    /** Returns the MTU of exactly this size. */
    public static Mtu ofBytes(int bytes) {
        for (Mtu mtu : values()) {
            if (mtu.bytes() == bytes) {
                return mtu;
            }
        }
        throw new IllegalArgumentException("An MTU must be 256, 512, 1024, 2048 or 4096, but is " + bytes + ".");
    }
}
