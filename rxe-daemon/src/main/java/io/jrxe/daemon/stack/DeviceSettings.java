package io.jrxe.daemon.stack;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The settings of a device, of which at most one of the last two is set. Processes share a device if these are equal. */
public record DeviceSettings(
        StackSettings stack,
        @Nullable InetAddress address,
        @Nullable String interfaceName) {}
