package weft.runtime;

/** What a graph gave for one timestamp. Thread-safe. */
public final class Outputs implements AutoCloseable {
  private final Handle handle;

  Outputs(long pointer) {
    handle = new Handle("Outputs", pointer, Native::mapFree);
  }

  /**
   * The packet of one of the graph's output streams; an empty one if there was nothing. It is
   * closed with this object: {@link Packet#retain} keeps it.
   */
  public Packet get(String stream) {
    return new Packet(
        handle.newPart("Packet", map -> Native.mapGet(map, stream), Native::packetFree));
  }

  @Override
  public void close() {
    handle.close();
  }
}
