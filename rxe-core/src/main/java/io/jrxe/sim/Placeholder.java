package io.jrxe.sim;

final class Placeholder {}
