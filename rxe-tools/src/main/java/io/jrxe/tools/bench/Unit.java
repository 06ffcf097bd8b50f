package io.jrxe.tools.bench;

/** What a figure is counted in. */
enum Unit {
    GIGABITS("Gb/s"),
    MICROSECONDS("us"),
    MILLION_MESSAGES("M msg/s"),
    BYTES_PER_MESSAGE("B/msg"),
    KILOBYTES("kB"),
    MILLISECONDS("ms"),
    PERCENT("%");

    private final String symbol;

    Unit(String symbol) {
        this.symbol = symbol;
    }

    String symbol() {
        return symbol;
    }
}
