package io.jrxe.abi.c;

import io.jrxe.abi.c.Field.Be16;
import io.jrxe.abi.c.Field.Embedded;
import io.jrxe.abi.c.Field.I32;
import io.jrxe.abi.c.Field.I64;
import io.jrxe.abi.c.Field.U16;

/** The structs of the C library, named as in {@link Ibv}. */
public final class Posix {
    private Posix() {}

    public interface SockaddrIn {
        int BYTES = 16;
        U16 SIN_FAMILY = new U16(0);
        Be16 SIN_PORT = new Be16(2);
        Embedded SIN_ADDR = new Embedded(4, 4);
    }

    public interface SockaddrIn6 {
        int BYTES = 28;
        U16 SIN6_FAMILY = new U16(0);
        Be16 SIN6_PORT = new Be16(2);
        Embedded SIN6_ADDR = new Embedded(8, 16);
        I32 SIN6_SCOPE_ID = new I32(24);
    }

    public interface Addrinfo {
        int BYTES = 48;
        I32 AI_FLAGS = new I32(0);
        I32 AI_FAMILY = new I32(4);
        I32 AI_SOCKTYPE = new I32(8);
        I64 AI_ADDR = new I64(24);
    }
}
