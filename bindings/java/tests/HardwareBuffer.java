package android.hardware;

/** As gpu/testing's stand-in for Android makes and reads it. */
public final class HardwareBuffer implements AutoCloseable {
  private long address;

  private HardwareBuffer(long address) {
    this.address = address;
  }

  public boolean isClosed() {
    return address == 0;
  }

  @Override
  public void close() {
    address = 0;
  }
}
