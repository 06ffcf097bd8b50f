package io.jrxe.cm;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What the connection manager needs to know about its device.
 *
 * @param gids the GID table as it is now
 * @param mtu the largest MTU of an entry of that table
 */
public record LocalDevice(long guid, int maxReadDepth, Supplier<List<Gid>> gids, Function<Gid, Mtu> mtu) {}
