package weft.runtime;

/** A hardware buffer that you may read. Use it from one thread at a time. */
public final class HardwareView implements AutoCloseable {
  private final Handle handle;

  HardwareView(long pointer) {
    handle = new Handle("HardwareView", pointer, Native::hardwareViewFree);
  }

  /** A new {@code android.hardware.HardwareBuffer}, which you close. */
  public Object buffer() {
    return handle.get(Native::hardwareViewBuffer);
  }

  /** Your reading must come after this fence. Later calls give -1. */
  public int takeReadyFence() {
    return handle.get(Native::hardwareViewTakeReady);
  }

  /** For reading that outlasts the view: Weft reuses the buffer only after this fence. */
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
