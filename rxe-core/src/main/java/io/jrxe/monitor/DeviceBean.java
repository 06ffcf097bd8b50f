package io.jrxe.monitor;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;
import org.jspecify.annotations.Nullable;

/** A device in JMX, read-only: an attribute for each counter, and a table with a row of them for each QP. */
final class DeviceBean implements DynamicMBean {
    private static final String LINK = "link";
    private static final String GIDS = "gids";
    private static final String QUEUE_PAIRS = "queue_pairs";
    private static final String QP_NUMBER = "qp_number";

    private final JmxDevice device;
    private final TabularType tableType;

    DeviceBean(JmxDevice device) throws OpenDataException {
        this.device = device;

        String[] columns = Stream.concat(Stream.of(QP_NUMBER), counterNames()).toArray(String[]::new);
        OpenType<?>[] types = new OpenType<?>[columns.length];
        Arrays.fill(types, SimpleType.LONG);
        var rowType = new CompositeType("QueuePair", "The counters of a queue pair", columns, columns, types);
        this.tableType = new TabularType("QueuePairs", "Counters by queue pair", rowType, new String[] {QP_NUMBER});
    }

    private static Stream<String> counterNames() {
        return Stream.of(Counter.values()).map(Counter::key);
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        Stream<MBeanAttributeInfo> fixed = Stream.of(
                attribute(LINK, String.class, "The link in use"),
                attribute(GIDS, String[].class, "The GID table"),
                attribute(QUEUE_PAIRS, TabularData.class, tableType.getDescription()));
        MBeanAttributeInfo[] all = Stream.concat(
                        fixed, counterNames().map(name -> attribute(name, Long.class, "A counter")))
                .toArray(MBeanAttributeInfo[]::new);
        return new MBeanInfo(DeviceBean.class.getName(), "A RoCEv2 device", all, null, null, null);
    }

    private static MBeanAttributeInfo attribute(String name, Class<?> type, String description) {
        return new MBeanAttributeInfo(name, type.getName(), description, true, false, false);
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
        Object value = valueOf(name, device.runtime().counters());
        if (value == null) {
            throw new AttributeNotFoundException(name);
        }
        return value;
    }

    /** The counters come from one snapshot. */
    @Override
    public AttributeList getAttributes(String[] names) {
        Map<String, Long> counters = device.runtime().counters();
        var found = new AttributeList();
        for (String name : names) {
            Object value = valueOf(name, counters);
            if (value != null) {
                found.add(new Attribute(name, value));
            }
        }
        return found;
    }

    private @Nullable Object valueOf(String name, Map<String, Long> counters) {
        return switch (name) {
            case LINK -> device.link();
            case GIDS -> device.gids().get().stream().map(Gid::toString).toArray(String[]::new);
            case QUEUE_PAIRS -> queuePairs();
            default -> counters.get(name);
        };
    }

    private TabularData queuePairs() {
        var table = new TabularDataSupport(tableType);
        device.runtime().qpCounters().forEach((number, counters) -> {
            Map<String, Long> row = new HashMap<>(counters);
            row.put(QP_NUMBER, (long) number);
            try {
                table.put(new CompositeDataSupport(tableType.getRowType(), row));
            } catch (OpenDataException e) {
                throw new IllegalStateException("A QP's counters differ from the device's", e);
            }
        });
        return table;
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException(attribute.getName() + " is read-only");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(operation));
    }
}
