package io.jrxe.config;

final class Placeholder {}
