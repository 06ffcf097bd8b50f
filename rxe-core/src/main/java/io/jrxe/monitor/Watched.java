package io.jrxe.monitor;

import io.jrxe.config.LinkKind;
import io.jrxe.verbs.Device;
import java.util.Map;
import java.util.function.Supplier;

/** What JMX shows of a device. The counters of QPs are by QP number. */
record Watched(Device device, Supplier<Map<Integer, Map<String, Long>>> qpCounters, LinkKind link) {}
