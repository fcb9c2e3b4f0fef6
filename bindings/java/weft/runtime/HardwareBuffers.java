package weft.runtime;

/**
 * Shares Android's hardware buffers with graphs and tasks. Each {@code buffer} is an {@code
 * android.hardware.HardwareBuffer}. A fence is the descriptor of a sync file, or -1 if the work is
 * over. Weft closes each fence that you pass, even if the call throws. Thread-safe.
 */
public final class HardwareBuffers implements AutoCloseable {
  private final Handle handle;

  private HardwareBuffers(long pointer) {
    handle = new Handle("HardwareBuffers", pointer, Native::hardwareBuffersFree);
  }

  /**
   * Serves the GPU that the options have now, so pass those that the graphs are made with. Throws
   * UNIMPLEMENTED on systems other than Android.
   */
  public static HardwareBuffers create(GraphOptions options) {
    return new HardwareBuffers(options.make(Native::hardwareBuffersNew));
  }

  /**
   * An image over a buffer of RGBA_8888, RGBX_8888 or YCBCR_420_888. Weft reads it after the fence
   * {@code ready}. You may close your buffer at once, but must leave its pixels unchanged until
   * onRelease, which is as for {@link Tensor#wrap}.
   */
  public Image wrapImage(Object buffer, YuvColors colors, int ready, Runnable onRelease) {
    try {
      Runnable release = Callbacks.release(onRelease);
      return Image.owning(handle.get(
          buffers -> Native.hardwareWrapImage(buffers, buffer, colors.ordinal(), ready, release)));
    } finally {
      Native.fenceClose(ready);
    }
  }

  /** The same, for a BLOB. */
  public Tensor wrapTensor(
      Object buffer, ElementType type, long[] shape, int ready, Runnable onRelease) {
    try {
      Runnable release = Callbacks.release(onRelease);
      int number = Native.numberOf(type);
      return Tensor.owning(handle.get(
          buffers -> Native.hardwareWrapTensor(buffers, buffer, number, shape, ready, release)));
    } finally {
      Native.fenceClose(ready);
    }
  }

  /**
   * Lends an image of UINT8 as RGBA_8888. Channels keep their order, and missing ones are 255. An
   * image from {@link #wrapImage} may lend the wrapped buffer itself.
   */
  public HardwareView viewOf(Image image) {
    return new HardwareView(handle.get(
        buffers -> image.handle.get(pixels -> Native.hardwareViewOfImage(pixels, buffers))));
  }

  /** Lends a tensor as a BLOB, which may be larger than the tensor. */
  public HardwareView viewOf(Tensor tensor) {
    return new HardwareView(handle.get(
        buffers -> tensor.handle.get(elements -> Native.hardwareViewOfTensor(elements, buffers))));
  }

  @Override
  public void close() {
    handle.close();
  }
}
