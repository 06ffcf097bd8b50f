package io.jrxe.link.capture;

final class Placeholder {}
