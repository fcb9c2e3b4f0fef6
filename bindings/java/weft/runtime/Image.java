package weft.runtime;

import java.nio.ByteBuffer;

/**
 * A picture on the CPU or a GPU, top row first. Immutable and thread-safe. {@link GlContext} makes
 * them of textures.
 */
public final class Image implements AutoCloseable {
  final Handle handle;

  Image(Handle handle) {
    this.handle = handle;
  }

  static Image owning(long pointer) {
    return new Image(new Handle("Image", pointer, Native::imageFree));
  }

  /** As {@link Tensor#wrap}. The last row need not be padded. */
  public static Image wrap(ByteBuffer buffer, PixelFormat format, ElementType type, int width,
      int height, int rowStride, Runnable onRelease) {
    ByteBuffer memory = Buffers.toLend(buffer, type, onRelease);
    return Image.owning(Native.imageWrap(Native.numberOf(format), Native.numberOf(type), width,
        height, memory, rowStride, Callbacks.release(onRelease)));
  }

  /** As {@link #wrap}, but over a copy, so the buffer is yours again at once. */
  public static Image copyOf(ByteBuffer buffer, PixelFormat format, ElementType type, int width,
      int height, int rowStride) {
    return Image.owning(Native.imageCopy(Native.numberOf(format), Native.numberOf(type), width,
        height, Buffers.toRead(buffer, type), rowStride));
  }

  /**
   * An image over a camera's planes, such as those of Android's YUV_420_888. It reads as RGB, but
   * only the pixels that are needed are ever converted. Otherwise as {@link #wrap}.
   */
  public static Image wrapYuv(YuvPlane y, YuvPlane u, YuvPlane v, int width, int height,
      YuvColors colors, Runnable onRelease) {
    return Image.owning(
        Native.imageWrapYuv(width, height, Buffers.toLend(y.buffer, ElementType.UINT8, onRelease),
            Buffers.toLend(u.buffer, ElementType.UINT8, onRelease),
            Buffers.toLend(v.buffer, ElementType.UINT8, onRelease), YuvPlane.stridesOf(y, u, v),
            colors.ordinal(), Callbacks.release(onRelease)));
  }

  /** As {@link #wrapYuv}, but over a copy, so the buffers are yours again at once. */
  public static Image copyOfYuv(
      YuvPlane y, YuvPlane u, YuvPlane v, int width, int height, YuvColors colors) {
    return Image.owning(Native.imageCopyYuv(width, height,
        Buffers.toRead(y.buffer, ElementType.UINT8), Buffers.toRead(u.buffer, ElementType.UINT8),
        Buffers.toRead(v.buffer, ElementType.UINT8), YuvPlane.stridesOf(y, u, v),
        colors.ordinal()));
  }

  public int width() {
    return handle.get(Native::imageSize)[0];
  }

  public int height() {
    return handle.get(Native::imageSize)[1];
  }

  public PixelFormat format() {
    return Native.constantOf(PixelFormat.values(), handle.get(Native::imageFormatAndType)[0]);
  }

  public ElementType type() {
    return Native.constantOf(ElementType.values(), handle.get(Native::imageFormatAndType)[1]);
  }

  /** As {@link Tensor#data}, but the rows start {@link #rowStride} bytes apart. */
  public ByteBuffer pixels() {
    return Loans.lend(handle, Native::imagePixels);
  }

  /** Of {@link #pixels}. Waits for a download if they are on a GPU. */
  public int rowStride() {
    return handle.get(Native::imageRowStride);
  }

  /** Puts the rows, with no padding, into {@code destination}, and advances its position. */
  public void copyTo(ByteBuffer destination) {
    int height = height();
    int rowBytes = width() * format().channels() * type().bytes();
    int rowStride = rowStride();
    Buffers.requireRoom(destination, type(), (long) rowBytes * height);
    handle.run(image -> {
      ByteBuffer memory = Native.imagePixels(image);
      for (int y = 0; y < height; ++y) {
        memory.limit(y * rowStride + rowBytes).position(y * rowStride);
        destination.put(memory);
      }
    });
  }

  /** Another object on the same pixels, which you close. It outlasts this one. */
  public Image retain() {
    return owning(handle.get(Native::imageClone));
  }

  @Override
  public void close() {
    handle.close();
  }
}
