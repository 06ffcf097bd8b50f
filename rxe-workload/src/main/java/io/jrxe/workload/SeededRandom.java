package io.jrxe.workload;

import io.jrxe.verbs.EventChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The source of every random choice that the workload makes. */
final class SeededRandom {
    private final SplittableRandom generator;

    SeededRandom(long seed) {
        generator = new SplittableRandom(seed);
    }

    boolean oneIn(int times) {
        return generator.nextInt(times) == 0;
    }

    /** Both ends are included. */
    int between(int min, int max) {
        return generator.nextInt(min, max + 1);
    }

    long nextLong() {
        return generator.nextLong();
    }

    int pick(int... choices) {
        return choices[generator.nextInt(choices.length)];
    }

    <T> T pick(T[] choices) {
        return choices[generator.nextInt(choices.length)];
    }

    <T> T pick(List<T> choices) {
        return choices.get(generator.nextInt(choices.size()));
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, generator);
        return copy;
    }

    <E extends Enum<E>> Set<E> subsetOf(Class<E> type) {
        Set<E> subset = EnumSet.allOf(type);
        subset.removeIf(_ -> oneIn(2));
        return subset;
    }

    /** Mostly the given value, and otherwise one that is at or beyond the edge of most ranges. */
    int orOutOfRange(int value) {
        return oneIn(6) ? pick(0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 24) : value;
    }

    /** Negative, zero, or about two round trips. */
    Duration shortTimeout() {
        return Duration.ofNanos(pick(-1, 0, 20_000));
    }

    /** Takes an event in any of a channel's three ways. */
    <E> @Nullable E takeFrom(EventChannel<E> channel) {
        return switch (between(0, 2)) {
            case 0 -> channel.poll();
            case 1 -> channel.poll(shortTimeout());
            default -> channel.take(shortTimeout());
        };
    }

    byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        generator.nextBytes(bytes);
        return bytes;
    }

    /** Mostly just before the wrap, or before the half-way point at which signed arithmetic wraps. */
    int psn() {
        return oneIn(4) ? between(0, 0xFF_FFFF) : pick(0xFF_FFFF, 0xFF_FFFF, 0x7F_FFFF) - between(0, pick(3, 40));
    }

    /** Mostly short, and often within a byte of a whole number of packets. */
    int messageBytes(int mtuBytes, int maxBytes) {
        int bytes = switch (between(0, 9)) {
            case 0 -> 0;
            case 1, 2, 3 -> between(1, 100);
            case 4, 5, 6 -> between(1, 4) * mtuBytes + between(-1, 1);
            case 7, 8 -> between(1, 8 * mtuBytes);
            default -> between(0, maxBytes);
        };
        return Math.min(bytes, maxBytes);
    }
}
