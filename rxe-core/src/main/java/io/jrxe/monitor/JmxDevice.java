package io.jrxe.monitor;

import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.Gid;
import java.util.List;
import java.util.function.Supplier;

/** A device as JMX shows it. Any thread may ask for its GIDs. */
public record JmxDevice(String name, long guid, String link, Supplier<List<Gid>> gids, DeviceRuntime runtime) {}
