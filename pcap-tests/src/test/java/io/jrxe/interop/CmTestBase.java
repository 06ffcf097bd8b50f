package io.jrxe.interop;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What the tests on jrxe's CM API share. A subclass is run once on each link. */
@ParameterizedClass(name = "{0}")
@EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "KERNEL")
abstract class CmTestBase {
    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @Parameter
    RdmaStack jrxe;

    CmChannel channel;

    @BeforeEach
    void openDevice() {
        channel = jrxe.openDevice(lab, HostNamespace.IP).createCmChannel();
    }

    CmId resolved(PortSpace space, int guestPort) {
        CmId id = channel.createId(space);
        id.resolve(new InetSocketAddress(InetAddress.ofLiteral(Guest.IP), guestPort));
        return id;
    }

    CmId bound(PortSpace space, int port) {
        CmId id = channel.createId(space);
        id.bind(new InetSocketAddress(InetAddress.ofLiteral(HostNamespace.IP), port));
        return id;
    }

    int listen(PortSpace space, int port) {
        bound(space, port).listen(8);
        return port;
    }

    CmEvent next(CmEvent.Type type) {
        return channel.take(Await.TIMEOUT).expect(type);
    }
}
