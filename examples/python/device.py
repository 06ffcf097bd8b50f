#!/usr/bin/env python3
"""A model of a RoCEv2 device that knows only WRITE, on jrxe's frame link. docs/hardware.md walks through it.

    device.py SOCKET          serve WRITEs
    device.py SOCKET COUNT    send so many WRITEs of 4 KiB, and exit
"""
import contextlib
import os
import socket
import struct
import sys
import zlib

MAC, IP = bytes.fromhex("020000000002"), socket.inet_aton("192.0.2.2")
PEER_MAC, PEER_IP = bytes.fromhex("0200c0000201"), socket.inet_aton("192.0.2.1")
QPN, PEER_QPN, RKEY, ADDRESS, MEMORY_BYTES, MTU = 0x11, 0x11, 0x100, 0x10000, 0x10000, 1024

FIRST, MIDDLE, LAST, ONLY, ACKNOWLEDGE = 0x06, 0x07, 0x08, 0x0A, 0x11
ACK, NAK_SEQUENCE, NAK_INVALID, NAK_ACCESS = 0x1F, 0x60, 0x61, 0x62
PSN_MASK = 0xFFFFFF


def icrc(packet: bytes) -> bytes:
    """Takes a packet from its IP header to its pad. The fields that routers may change count as ones."""
    masked = bytearray(packet)
    for index in (1, 8, 10, 11, 26, 27, 32):
        masked[index] = 0xFF
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


def ip_checksum(header: bytes) -> bytes:
    total = sum(struct.unpack("!10H", header))
    total = (total & 0xFFFF) + (total >> 16)
    return struct.pack("!H", ~(total + (total >> 16)) & 0xFFFF)


class Link:
    """The Ethernet, IP and UDP headers, the BTH and the ICRC."""

    def __init__(self, path: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(path)
        self.input = self.socket.makefile("rb")

    def send(self, opcode: int, psn: int, headers: bytes, payload: bytes = b"", ack_request: bool = False) -> None:
        pad = -len(payload) % 4
        bth = struct.pack("!BBHII", opcode, pad << 4, 0xFFFF, PEER_QPN, ack_request << 31 | psn & PSN_MASK)
        body = bth + headers + payload + bytes(pad)
        udp = struct.pack("!4H", 0xC000, 4791, 8 + len(body) + 4, 0)
        ip = struct.pack("!BBHHHBBH", 0x45, 0, 28 + len(body) + 4, 0, 0x4000, 64, 17, 0) + IP + PEER_IP
        packet = ip[:10] + ip_checksum(ip) + ip[12:] + udp + body
        frame = PEER_MAC + MAC + b"\x08\x00" + packet + icrc(packet)
        self.socket.sendall(struct.pack("!I", len(frame)) + frame)

    def receive(self) -> tuple[int, int, bool, bytes]:
        """Returns the opcode, the PSN, AckReq and the rest of the next good packet."""
        while len(length := self.input.read(4)) == 4:
            frame = self.input.read(int.from_bytes(length, "big"))
            packet = frame[14:14 + int.from_bytes(frame[16:18], "big")]
            if frame[12:14] != b"\x08\x00" or len(packet) < 44 or icrc(packet[:-4]) != packet[-4:]:
                continue
            opcode, flags, pkey, qpn, psn = struct.unpack("!BBHII", packet[28:40])
            if opcode < 0x20 and flags & 0x0F == 0 and pkey == 0xFFFF and qpn & 0xFFFFFF == QPN:
                return opcode, psn & PSN_MASK, psn >> 31 == 1, packet[40:-4 - (flags >> 4 & 3)]
        raise ConnectionResetError("jrxe has closed the socket.")


class Responder:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.memory = bytearray(MEMORY_BYTES)
        self.expected_psn = self.msn = self.offset = self.remaining = 0
        self.has_sent_nak = self.has_failed = False

    def respond(self, syndrome: int, psn: int) -> None:
        self.link.send(ACKNOWLEDGE, psn, struct.pack("!I", syndrome << 24 | self.msn & PSN_MASK))

    def on_request(self, opcode: int, psn: int, ack_request: bool, rest: bytes) -> None:
        ahead = (psn - self.expected_psn) & PSN_MASK
        if self.has_failed:
            return
        if ahead > PSN_MASK // 2:
            self.respond(ACK, self.expected_psn - 1)
        elif ahead > 0:
            if not self.has_sent_nak:
                self.respond(NAK_SEQUENCE, self.expected_psn)
            self.has_sent_nak = True
        else:
            syndrome = self.execute(opcode, rest)
            self.has_sent_nak, self.has_failed = False, syndrome != ACK
            self.expected_psn = (psn + 1) & PSN_MASK
            if ack_request or self.has_failed:
                self.respond(syndrome, psn)

    def execute(self, opcode: int, rest: bytes) -> int:
        starts, ends = opcode in (FIRST, ONLY), opcode in (LAST, ONLY)
        if opcode not in (FIRST, MIDDLE, LAST, ONLY) or starts == (self.remaining > 0) or starts and len(rest) < 16:
            return NAK_INVALID
        if starts:
            address, rkey, self.remaining = struct.unpack("!QII", rest[:16])
            self.offset, rest = address - ADDRESS, rest[16:]
            if self.remaining > 0 and (rkey != RKEY or not 0 <= self.offset <= MEMORY_BYTES - self.remaining):
                return NAK_ACCESS
        if len(rest) != min(self.remaining, MTU) or ends != (self.remaining <= MTU):
            return NAK_INVALID
        self.memory[self.offset:self.offset + len(rest)] = rest
        self.offset += len(rest)
        self.remaining -= len(rest)
        self.msn += ends
        return ACK


def serve(link: Link) -> None:
    responder = Responder(link)
    while True:
        request = link.receive()
        # A file of this name stands in for a reset line.
        if os.path.exists("reset"):
            os.remove("reset")
            responder = Responder(link)
        responder.on_request(*request)


def send_writes(link: Link, count: int) -> None:
    data = bytes(range(256)) * (MTU // 256)
    for message in range(count):
        reth = struct.pack("!QII", ADDRESS + message * 4 * MTU % MEMORY_BYTES, RKEY, 4 * MTU)
        for index, opcode in enumerate((FIRST, MIDDLE, MIDDLE, LAST)):
            link.send(opcode, 4 * message + index, reth if opcode == FIRST else b"", data, opcode == LAST)
        opcode, psn, _, aeth = link.receive()
        if opcode != ACKNOWLEDGE or aeth[0] > ACK or psn != 4 * message + 3:
            sys.exit(f"WRITE {message} got opcode {opcode:#x}, PSN {psn} and syndrome {aeth[0]:#x}.")
    print(f"{count} WRITEs were acknowledged.")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        with contextlib.suppress(ConnectionResetError, BrokenPipeError):
            serve(Link(sys.argv[1]))
    elif len(sys.argv) == 3:
        send_writes(Link(sys.argv[1]), int(sys.argv[2]))
    else:
        sys.exit(__doc__)
