package weft.runtime;

import java.time.Duration;

/** A queue of one stream's packets. Thread-safe. It can be read after its graph is closed. */
public final class Poller implements AutoCloseable {
  /** What happens at a poller's limit. */
  public enum WhenFull {
    /** The graph's inputs wait. Packets that are already in the graph still arrive. */
    BLOCK,
    DROP_OLDEST,
    /** The run fails. */
    FAIL
  }

  private final Handle handle;
  private final Failures failures;

  Poller(long pointer, Failures failures) {
    handle = new Handle("Poller", pointer, Native::pollerFree);
    this.failures = failures;
  }

  /** Without a limit, the queue grows to 1 GiB or 1,000,000 packets, and then the run fails. */
  public void setLimit(int packets, WhenFull whenFull) {
    handle.run(poller -> Native.pollerSetLimit(poller, packets, whenFull.ordinal()));
  }

  /**
   * Waits for a packet, which you close. Once the queue is empty, gives null if the stream has
   * ended, and throws if the run has failed.
   */
  public Packet next() {
    return next(Graph.FOREVER);
  }

  /** The same, with a timeout as for {@link Graph}. */
  public Packet next(Duration timeout) {
    try {
      long packet = handle.get(poller -> Native.pollerNext(poller, Native.microseconds(timeout)));
      return packet == 0 ? null : Packet.owning(packet);
    } catch (WeftException e) {
      throw failures.explain(e);
    }
  }

  /** Drops what is queued. It does not wake a thread that waits here; closing the graph does. */
  @Override
  public void close() {
    handle.close();
  }
}
