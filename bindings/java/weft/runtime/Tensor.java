package weft.runtime;

import java.nio.ByteBuffer;

/** Elements of one type, in up to eight dimensions, on the CPU or a GPU. Immutable, thread-safe. */
public final class Tensor implements AutoCloseable {
  final Handle handle;

  Tensor(Handle handle) {
    this.handle = handle;
  }

  static Tensor owning(long pointer) {
    return new Tensor(new Handle("Tensor", pointer, Native::tensorFree));
  }

  /**
   * A tensor over the buffer's remaining bytes, which are row-major and in native order. A direct
   * buffer is not copied. Weft only reads it, and you must leave it unchanged until onRelease.
   *
   * @param rowStride the bytes from one index of axis 0 to the next, or 0 for no padding
   * @param onRelease runs once, on any thread, when Weft is done with the buffer, and also if this
   *     call throws a WeftException. Of Weft's methods it may call only close(). May be null.
   */
  public static Tensor wrap(
      ByteBuffer buffer, ElementType type, long[] shape, int rowStride, Runnable onRelease) {
    ByteBuffer memory = Buffers.toLend(buffer, type, onRelease);
    Runnable release = Callbacks.release(onRelease);
    return Tensor.owning(
        Native.tensorWrap(Native.numberOf(type), shape, memory, rowStride, release));
  }

  /** As {@link #wrap}, but over a copy, so the buffer is yours again at once. */
  public static Tensor copyOf(ByteBuffer buffer, ElementType type, long[] shape, int rowStride) {
    ByteBuffer memory = Buffers.toRead(buffer, type);
    return Tensor.owning(Native.tensorCopy(Native.numberOf(type), shape, memory, rowStride));
  }

  public ElementType type() {
    return Native.constantOf(ElementType.values(), handle.get(Native::tensorType));
  }

  public long[] shape() {
    return handle.get(Native::tensorShape);
  }

  /**
   * The elements, row-major, unpadded and in native order, as a read-only buffer on Weft's memory.
   * Waits for a download if they are on a GPU.
   *
   * <p>The buffer stays valid after close(), so the memory is freed, and any onRelease of it runs,
   * only once the buffer has been garbage-collected. {@link #copyTo} leaves no such garbage.
   */
  public ByteBuffer data() {
    return Loans.lend(handle, Native::tensorData);
  }

  /** Puts what {@link #data} would hold into {@code destination}, and advances its position. */
  public void copyTo(ByteBuffer destination) {
    handle.run(tensor -> {
      ByteBuffer memory = Native.tensorData(tensor);
      Buffers.requireRoom(destination, type(), memory.remaining());
      destination.put(memory);
    });
  }

  @Override
  public void close() {
    handle.close();
  }
}
