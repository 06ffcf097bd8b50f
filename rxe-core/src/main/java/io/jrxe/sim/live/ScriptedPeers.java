package io.jrxe.sim.live;

import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.script.PeerWire;
import io.jrxe.verbs.Mtu;
import java.lang.reflect.Constructor;

/** Makes a scripted peer on any wire. Its constructor is not public, since that would export {@link PeerWire}. */
public final class ScriptedPeers {
    private ScriptedPeers() {}

    public static ScriptedPeer on(PeerWire wire, Mtu mtu) {
        try {
            Constructor<ScriptedPeer> constructor =
                    ScriptedPeer.class.getDeclaredConstructor(PeerWire.class, Mtu.class);
            constructor.setAccessible(true);
            return constructor.newInstance(wire, mtu);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("ScriptedPeer has lost its constructor.", e);
        }
    }
}
