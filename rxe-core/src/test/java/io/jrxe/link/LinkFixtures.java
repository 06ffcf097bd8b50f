package io.jrxe.link;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The link fixtures of one test, on a UDP port of its own. */
public final class LinkFixtures implements AfterEachCallback {
    public final int udpPort = LinkFixture.freeUdpPort();

    private final List<LinkFixture> opened = new ArrayList<>();

    public LinkFixture open(LinkKind link) {
        return open(link, UnaryOperator.identity());
    }

    public LinkFixture open(LinkKind link, UnaryOperator<Settings.Builder> more) {
        opened.add(new LinkFixture(more.apply(Settings.builder().link(link).port(udpPort))));
        return opened.getLast();
    }

    public LinkFixture open(LinkKind link, String address) {
        return open(link, settings -> settings.address(InetAddress.ofLiteral(address)));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        opened.forEach(LinkFixture::close);
    }
}
