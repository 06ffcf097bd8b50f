package io.jrxe.interop.lab;

import java.util.Locale;

/** The two ways in which a jrxe device can reach its sockets. */
public enum Link {
    NETTY,
    LINUX;

    public String setting() {
        return name().toLowerCase(Locale.ROOT);
    }
}
