package android.hardware;

/** As gpu/testing's stand-in for Android makes and reads it. */
public final class HardwareBuffer {
  private final long address;

  private HardwareBuffer(long address) {
    this.address = address;
  }

  public boolean isClosed() {
    return address == 0;
  }
}
