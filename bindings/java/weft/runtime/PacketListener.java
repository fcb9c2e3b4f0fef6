package weft.runtime;

/** Gets a stream's packets in order and one at a time, on the graph's threads. */
@FunctionalInterface
public interface PacketListener {
  /**
   * The packet is closed when this returns: {@link Packet#retain} keeps it. Anything thrown ends
   * the run, and is the cause of the WeftException that reports so. A listener may feed and close
   * its graph, but its waits on that graph fail.
   */
  void onPacket(Packet packet) throws Exception;
}
