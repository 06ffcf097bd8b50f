package io.jrxe.tools.capture;

/** A place in a capture as Wireshark shows it: the frame's number, and the time since the first frame. */
public record FrameTime(long frame, long nanos) {}
