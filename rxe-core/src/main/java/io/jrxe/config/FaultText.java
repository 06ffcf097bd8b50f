package io.jrxe.config;

import io.jrxe.config.FaultRule.Action;
import io.jrxe.config.FaultRule.Traffic;
import io.jrxe.verbs.Gid;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The text form of a fault plan. */
final class FaultText {
    private static final String FORMS = """
            The valid forms, with commas between them:
              loss=1%  burst=4  duplicate=1%  reorder=1%  corrupt=1%  ecn=1%  delay=2ms  jitter=500us  seed=7
              partition=1s..3s  partition=1s..  fail=create:nth=3  fail=post:nth=3
              port=down  port=up  fail=qp  fail=qp:qp=0x11  fail=device, each perhaps with :at=2s
              drop=PACKETS  corrupt=PACKETS  ecn=PACKETS  delay=PACKETS:by=5ms
              duplicate=PACKETS  duplicate=PACKETS:by=5ms  reorder=PACKETS  reorder=PACKETS:by=3
            PACKETS is a class, then any of :from=10.0.0.1 :to=[fd00::2] :qp=0x11 :psn=9 :nth=3 :nth=3..5 :nth=3..
            The classes:\s""";

    private static final Pattern QUANTITY = Pattern.compile("([0-9]{1,12}(?:\\.[0-9]{1,400})?|\\.[0-9]{1,400})(.*)");
    private static final Pattern COLON_OUTSIDE_BRACKETS = Pattern.compile(":(?![0-9a-f:.]{0,45}])");
    private static final Pattern BARE_IPV6 = Pattern.compile(":(from|to)=[0-9a-f]{0,4}:[0-9a-f]{0,4}:");
    private static final List<String> UNITS = List.of("ns", "us", "ms", "s");

    private final FaultPlan.Builder plan = FaultPlan.builder();
    private final Set<String> given = new HashSet<>();

    private FaultText() {}

    static FaultPlan parse(String text) {
        if (text.isBlank() || text.strip().equalsIgnoreCase("none")) {
            return FaultPlan.none();
        }
        FaultText reader = new FaultText();
        String[] items = text.split(",", -1);
        for (int i = 0; i < items.length; i++) {
            String item = items[i].strip();
            try {
                reader.readItem(item.toLowerCase(Locale.ROOT));
            } catch (IllegalArgumentException e) {
                String classes =
                        Stream.of(Traffic.values()).map(FaultText::name).collect(Collectors.joining(" "));
                throw new IllegalArgumentException("Item %d of the fault plan, \"%s\", is wrong. %s\n%s%s"
                        .formatted(i + 1, item, e.getMessage(), FORMS, classes));
            }
        }
        return reader.plan.build();
    }

    private void readItem(String item) {
        String[] parts = pair(item);
        String name = parts[0];
        String value = parts[1];
        boolean namesPackets = Character.isLetter(value.charAt(0));
        Optional<Action> action = named(Action.values(), name);
        if (action.isPresent() && (namesPackets || action.get() == Action.DROP)) {
            plan.rule(rule(action.get(), value));
        } else if (name.equals("partition")) {
            readPartition(value);
        } else if (name.equals("port") || (name.equals("fail") && value.matches("(qp|device)(:.*)?"))) {
            plan.event(event(name, value));
        } else if (name.equals("fail")) {
            readFailure(value);
        } else {
            readSetting(name, value);
        }
    }

    private void readSetting(String name, String value) {
        switch (name) {
            case "loss" -> plan.loss(share(value));
            case "burst" -> plan.burst(smallNumber(value));
            case "duplicate" -> plan.duplicate(share(value));
            case "reorder" -> plan.reorder(share(value));
            case "corrupt" -> plan.corrupt(share(value));
            case "ecn" -> plan.ecn(share(value));
            case "delay" -> plan.delay(time(value));
            case "jitter" -> plan.jitter(time(value));
            case "seed" -> plan.seed(number(value));
            default -> throw new IllegalArgumentException("There is no fault called \"" + name + "\".");
        }
        if (!given.add(name)) {
            throw new IllegalArgumentException("An earlier item sets " + name + " too.");
        }
    }

    private void readPartition(String value) {
        String[] ends = value.split("\\.\\.", -1);
        if (ends.length != 2) {
            throw new IllegalArgumentException("A partition needs a start, two dots and perhaps an end.");
        } else if (ends[1].isEmpty()) {
            plan.partition(time(ends[0]));
        } else {
            plan.partition(time(ends[0]), time(ends[1]));
        }
    }

    private void readFailure(String value) {
        String[] parts = value.split(":nth=", -1);
        switch (parts.length == 2 ? parts[0] : "") {
            case "create" -> plan.failCreate(number(parts[1]));
            case "post" -> plan.failPost(number(parts[1]));
            default -> throw new IllegalArgumentException("What fails is create:nth=N, post:nth=N, qp or device.");
        }
    }

    private static FaultEvent event(String name, String value) {
        String[] parts = value.split(":", -1);
        Map<String, String> options = optionsOf(parts);
        String qp = parts[0].equals("qp") ? options.remove("qp") : null;
        String time = options.remove("at");
        FaultEvent event = switch (name + "=" + parts[0]) {
            case "port=down" -> FaultEvent.portDown();
            case "port=up" -> FaultEvent.portUp();
            case "fail=qp" -> qp == null ? FaultEvent.failEveryQp() : FaultEvent.failQp(smallNumber(qp));
            case "fail=device" -> FaultEvent.failDevice();
            default -> throw new IllegalArgumentException("A port goes down or up.");
        };
        if (!options.isEmpty()) {
            throw new IllegalArgumentException(
                    "It has no option \"" + options.keySet().iterator().next() + "\".");
        }
        return time == null ? event : event.at(time(time));
    }

    /** Reads all the parts but the first. */
    private static Map<String, String> optionsOf(String[] parts) {
        Map<String, String> options = new LinkedHashMap<>();
        for (int i = 1; i < parts.length; i++) {
            String[] option = pair(parts[i]);
            if (options.put(option[0], option[1]) != null) {
                throw new IllegalArgumentException("It has " + option[0] + " twice.");
            }
        }
        return options;
    }

    private static FaultRule rule(Action action, String value) {
        if (BARE_IPV6.matcher(value).find()) {
            throw new IllegalArgumentException("An IPv6 address needs brackets.");
        }
        String[] parts = COLON_OUTSIDE_BRACKETS.split(value, -1);
        Traffic traffic = named(Traffic.values(), parts[0])
                .orElseThrow(() -> new IllegalArgumentException("\"" + parts[0] + "\" is not a class of packets."));
        Map<String, String> options = optionsOf(parts);
        String by = options.remove("by");
        boolean takesNoAmount = action == Action.DROP || action == Action.CORRUPT || action == Action.ECN;
        if (by == null ? action == Action.DELAY : takesNoAmount) {
            throw new IllegalArgumentException(
                    "A delay needs :by=TIME, and a drop, a corruption or a mark takes none.");
        }
        FaultRule rule = switch (action) {
            case DROP -> FaultRule.drop(traffic);
            case CORRUPT -> FaultRule.corrupt(traffic);
            case ECN -> FaultRule.ecn(traffic);
            case DELAY -> FaultRule.delay(traffic, time(Objects.requireNonNull(by)));
            case DUPLICATE -> FaultRule.duplicate(traffic, by == null ? Duration.ZERO : time(by));
            case REORDER -> FaultRule.reorder(traffic, by == null ? 1 : smallNumber(by));
        };
        for (Map.Entry<String, String> option : options.entrySet()) {
            rule = narrow(rule, option.getKey(), option.getValue());
        }
        return rule;
    }

    private static FaultRule narrow(FaultRule rule, String option, String value) {
        return switch (option) {
            case "from" -> rule.from(address(value));
            case "to" -> rule.to(address(value));
            case "qp" -> rule.toQp(smallNumber(value));
            case "psn" -> rule.psn(smallNumber(value));
            case "nth" -> {
                String[] ends = value.split("\\.\\.", 2);
                yield ends.length == 1
                        ? rule.nth(number(value))
                        : rule.nth(number(ends[0]), ends[1].isEmpty() ? Long.MAX_VALUE : number(ends[1]));
            }
            default -> throw new IllegalArgumentException("A rule has no option \"" + option + "\".");
        };
    }

    private static String[] pair(String text) {
        int equals = text.indexOf('=');
        if (equals < 1 || text.substring(equals + 1).isBlank()) {
            throw new IllegalArgumentException("\"" + text + "\" is not of the form NAME=VALUE.");
        }
        return new String[] {
            text.substring(0, equals).strip(), text.substring(equals + 1).strip()
        };
    }

    private static Gid address(String text) {
        try {
            return Gid.of(InetAddress.ofLiteral(text));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("\"" + text + "\" is not an IPv4 address, or IPv6 in brackets.", e);
        }
    }

    private static long number(String text) {
        try {
            return text.startsWith("0x") ? Long.parseLong(text.substring(2), 16) : Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("\"" + text + "\" is not a whole number.", e);
        }
    }

    private static int smallNumber(String text) {
        long value = number(text);
        if (value != (int) value) {
            throw new IllegalArgumentException(text + " is out of range.");
        }
        return (int) value;
    }

    /** A bare number is refused, because "loss=1" could as well mean one packet in a hundred as all of them. */
    private static double share(String text) {
        Matcher quantity = QUANTITY.matcher(text);
        if (text.equals("0")) {
            return 0;
        }
        if (!quantity.matches() || !quantity.group(2).equals("%") || Double.parseDouble(quantity.group(1)) > 100) {
            throw new IllegalArgumentException("\"" + text + "\" is not a percentage from 0% to 100%.");
        }
        return new BigDecimal(quantity.group(1)).movePointLeft(2).doubleValue();
    }

    static Duration time(String text) {
        Matcher quantity = QUANTITY.matcher(text);
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        if (!quantity.matches() || !UNITS.contains(quantity.group(2))) {
            throw new IllegalArgumentException("\"" + text + "\" is not a time in ns, us, ms or s.");
        }
        BigDecimal nanos = new BigDecimal(quantity.group(1)).movePointRight(3 * UNITS.indexOf(quantity.group(2)));
        return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
    }

    static String format(Gid address) {
        return address.isIpv4() ? address.toString() : "[" + address + "]";
    }

    static String format(double share) {
        return BigDecimal.valueOf(share).movePointRight(2).stripTrailingZeros().toPlainString() + "%";
    }

    static String format(Duration time) {
        long amount = time.toNanos();
        int unit = 0;
        for (; unit < UNITS.size() - 1 && amount % 1000 == 0; unit++) {
            amount /= 1000;
        }
        return amount + UNITS.get(unit);
    }

    static String name(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static <E extends Enum<E>> Optional<E> named(E[] constants, String name) {
        return Stream.of(constants)
                .filter(constant -> name(constant).equals(name))
                .findAny();
    }
}
