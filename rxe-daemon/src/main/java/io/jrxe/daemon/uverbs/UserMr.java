package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.Quota;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.memory.ProcessBacking;
import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.Mr;
import io.jrxe.verbs.Access;
import java.util.Set;

/** An MR. Its memory is that of the process which registered it, which need not be the one that opened the file. */
final class UserMr extends UserObject {
    /** A backing, with its claims on its process and on the file's quota. */
    static final class Memory {
        final ProcessBacking backing;
        private final Client process;
        private final Quota quota;
        private int countedFiles;

        Memory(Client process, Quota quota, long start, long length, boolean onDemand) {
            this.backing = process.registrations().register(start, length, onDemand);
            this.process = process;
            this.quota = quota;
            process.retain();
        }

        /** Throws unless the memory can be registered at this address with these rights. */
        void prepareFor(long address, Set<Access> rights) {
            if (rights.contains(Access.FLUSH_PERSISTENT)) {
                quota.checkRoom(Limit.PERSISTENT_FILES);
                backing.openFilesForSync();
                quota.add(Limit.PERSISTENT_FILES, backing.openFiles() - countedFiles);
                countedFiles = backing.openFiles();
            }
            Mr.checkUsable(backing, address, AccessFlags.of(rights));
        }

        void release() {
            quota.add(Limit.PERSISTENT_FILES, -countedFiles);
            backing.close();
            process.release();
        }
    }

    final Mr region;
    UserPd pd;
    Memory memory;
    long iova;
    int accessBits;

    UserMr(int handle, Mr region, UserPd pd, Memory memory, long iova, int accessBits) {
        super(handle, 0);
        this.region = region;
        this.pd = pd;
        this.memory = memory;
        this.iova = iova;
        this.accessBits = accessBits;
    }

    @Override
    Mr object() {
        return region;
    }

    Resource asResource() {
        return new Resource.Region(region.number(), memory.process, pd.pd.number(), region.key(), region.length());
    }

    @Override
    void onDestroyed() {
        memory.release();
    }
}
