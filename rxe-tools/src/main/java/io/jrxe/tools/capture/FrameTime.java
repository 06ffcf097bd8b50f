package io.jrxe.tools.capture;

/** A frame's number and its time since the first frame, as Wireshark shows them. */
public record FrameTime(long frame, long nanos) {}
