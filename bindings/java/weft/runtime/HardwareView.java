package weft.runtime;

/** Lends a hardware buffer, which you may only read. Thread-safe. */
public final class HardwareView implements AutoCloseable {
  private final Handle handle;

  HardwareView(long pointer) {
    handle = new Handle("HardwareView", pointer, Native::hardwareViewFree);
  }

  /**
   * A new {@code android.hardware.HardwareBuffer}, which you close. Holding it does not stop Weft
   * from reusing the memory once this view is closed and its done fence is signalled.
   */
  public Object buffer() {
    return handle.get(Native::hardwareViewBuffer);
  }

  /** Wait for this fence before you read, and close it. Later calls give -1. */
  public synchronized int takeReadyFence() {
    return handle.get(Native::hardwareViewTakeReady);
  }

  /**
   * For reading that outlasts the view: Weft reuses the buffer only after this fence. Weft closes
   * the fence, even if the call throws.
   */
  public void setDoneFence(int done) {
    try {
      handle.run(view -> Native.hardwareViewSetDone(view, done));
    } finally {
      Native.fenceClose(done);
    }
  }

  @Override
  public void close() {
    handle.close();
  }
}
