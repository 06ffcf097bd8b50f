package io.jrxe.memory;

import io.jrxe.verbs.WorkRequest;

/** The scatter/gather list of a work request. Keys are looked up on each use, so a closed region is never touched. */
public final class SgList {

    private static final int WORDS = 3;

    private long[] words = new long[WORDS];
    private int count;
    private long totalBytes;

    /** Takes a request's buffers, less the empty ones, whose keys mean nothing. */
    public void copyFrom(WorkRequest<?> request) {
        start(request.entryCount());
        for (int i = 0; i < request.entryCount(); i++) {
            add(request.entryAddress(i), request.entryLength(i), request.entryKey(i));
        }
    }

    public void copyFrom(SgList other) {
        start(other.count);
        for (int i = 0; i < other.count; i++) {
            add(other.address(i), other.bytes(i), other.key(i));
        }
    }

    private void start(int entries) {
        if (words.length < entries * WORDS) {
            words = new long[entries * WORDS];
        }
        count = 0;
        totalBytes = 0;
    }

    private void add(long address, long bytes, int key) {
        if (bytes > 0) {
            words[count * WORDS] = address;
            words[count * WORDS + 1] = bytes;
            words[count * WORDS + 2] = key;
            count++;
            totalBytes += bytes;
        }
    }

    public long totalBytes() {
        return totalBytes;
    }

    int size() {
        return count;
    }

    long address(int entry) {
        return words[entry * WORDS];
    }

    long bytes(int entry) {
        return words[entry * WORDS + 1];
    }

    int key(int entry) {
        return (int) words[entry * WORDS + 2];
    }
}
